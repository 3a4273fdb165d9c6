//! What an object waits on. The root of a problem is the stuck object that waits on no other.

use std::collections::BTreeSet;

use super::{MOST_USERS, waits_for_dependents};
use crate::case::Case;
use crate::drain;
use crate::view::detail::{ATTACHMENT, Detail};
use crate::view::{AnyObject, Node, Phase, Pod, Resource};

/// Beyond this many, objects that all wait on one another are taken to have a root somewhere.
const MOST_VISITED: usize = 1000;

impl Case<'_> {
    /// Whether a member of the family is no root because it waits on another object.
    pub fn is_waiting(self) -> bool {
        let pods = self.family.pods().filter(|_| self.index.has_attachments()).map(AnyObject::Pod);
        self.family.head().into_iter().chain(pods).any(|member| is_waiting(self, member))
    }
}

/// Where objects wait only on one another, the one with the least UID is the root, so that there is one.
pub(crate) fn is_waiting<'a>(case: Case<'a>, object: AnyObject<'a>) -> bool {
    let (mut unvisited, mut visited, mut leads_back) = (holders(case, object), BTreeSet::new(), false);
    while let Some(holder) = unvisited.pop() {
        if holder.uid() == object.uid() {
            leads_back = true;
        } else if visited.insert(holder.uid()) {
            let further = holders(case, holder);
            if further.is_empty() || visited.len() > MOST_VISITED {
                return true;
            }
            unvisited.extend(further);
        }
    }
    visited.first().is_some_and(|least| !leads_back || *least < object.uid())
}

/// Some of the objects that it waits on directly. One that is not judged would never be reported, so it is left out.
pub(crate) fn holders<'a>(case: Case<'a>, object: AnyObject<'a>) -> Vec<AnyObject<'a>> {
    every_holder(case, object).filter(|holder| !is_excluded(case, *holder)).take(MOST_USERS).collect()
}

/// Sparing an object must not take away what protects it.
pub(crate) fn excluded_holder<'a>(case: Case<'a>, object: AnyObject<'a>) -> Option<AnyObject<'a>> {
    every_holder(case, object).find(|holder| is_excluded(case, *holder))
}

fn is_excluded<'a>(case: Case<'a>, object: AnyObject<'a>) -> bool {
    case.of(object).exclusion(object.metadata()).is_some()
}

fn every_holder<'a>(case: Case<'a>, object: AnyObject<'a>) -> impl Iterator<Item = AnyObject<'a>> {
    let dependents = waits_for_dependents(object).then(|| case.index.owned_by(object.uid())).into_iter().flatten();
    let by_kind = match object {
        AnyObject::Pod(pod) => Box::new(attachments(case, pod)),
        AnyObject::Other(resource) if resource.is_suspect() => of_resource(case, resource),
        _ => Box::new(std::iter::empty()),
    };
    let all = dependents.filter(|dependent| dependent.metadata().is_deleting()).chain(by_kind);
    all.filter(move |holder| holder.uid() != object.uid())
}

fn of_resource<'a>(case: Case<'a>, resource: &'a Resource) -> Box<dyn Iterator<Item = AnyObject<'a>> + 'a> {
    let (index, metadata) = (case.index, &resource.metadata);
    let is_deleting = |object: &AnyObject<'a>| object.metadata().is_deleting();
    match &resource.detail {
        // A Pod or Job that the Namespace's deletion has not reached is a finding too.
        Detail::Namespace { .. } => {
            Box::new(index.members_in(&metadata.name).filter(move |it| is_deleting(it) || it.is_pod_or_job()))
        }
        Detail::Definition(definition) => {
            Box::new(index.others_of_kind(&definition.defines.kind).map(AnyObject::Other).filter(is_deleting))
        }
        Detail::Volume(volume) => {
            let claim = index.object(&volume.claim_uid).filter(is_deleting);
            Box::new(index.attachments_of(&metadata.name).map(AnyObject::Other).chain(claim))
        }
        Detail::Machine { node } => Box::new(on_node(case, node)),
        _ if resource.is("Node") => Box::new(on_node(case, &metadata.name)),
        _ if resource.is("PersistentVolumeClaim") => {
            let users = || case.context.storage.users(metadata).map(|uid| index.pod(uid));
            let is_leaving = |pod: &Pod| pod.metadata.is_deleting() || pod.is_finished();
            let is_in_use = users().any(|pod| pod.is_none_or(|pod| pod.is_on_node() && !is_leaving(pod)));
            let leaving = users().flatten().filter(|pod| !is_in_use && is_leaving(pod)).take(MOST_USERS);
            Box::new(Vec::from_iter(leaving.map(AnyObject::Pod)).into_iter())
        }
        _ => Box::new(std::iter::empty()),
    }
}

/// Those that keep a starting Pod from its volumes: one that fails on its own Node, or one that another does not let go.
fn attachments<'a>(case: Case<'a>, pod: &'a Pod) -> impl Iterator<Item = AnyObject<'a>> {
    let is_starting = pod.status.phase == Phase::Pending && pod.is_on_node() && !pod.metadata.is_deleting();
    let claims = (is_starting && case.index.has_attachments()).then(|| case.context.storage.claims_of(pod));
    let volumes = claims.into_iter().flatten().filter_map(|claim| claim.spec.volume_name.as_deref());
    let is_in_the_way = move |resource: &&Resource| {
        matches!(&resource.detail, Detail::Attachment(it) if it.node == pod.spec.node_name)
            || case.context.warning(&pod.metadata.uid, &["FailedAttachVolume", "FailedMount"]).is_some()
    };
    volumes.flat_map(move |volume| case.index.attachments_of(volume)).filter(is_in_the_way).map(AnyObject::Other)
}

fn on_node<'a>(case: Case<'a>, name: &'a str) -> impl Iterator<Item = AnyObject<'a>> {
    let node = case.context.node(name);
    let pods = case.index.pods_on(name).filter(move |pod| node.is_some_and(|node| holds_up_drain(case, pod, node)));
    let is_detaching = move |resource: &&Resource| {
        resource.metadata.is_deleting() && matches!(&resource.detail, Detail::Attachment(it) if it.node == name)
    };
    pods.map(AnyObject::Pod).chain(case.index.others_of_kind(ATTACHMENT).filter(is_detaching).map(AnyObject::Other))
}

pub(super) fn holds_up_drain<'a>(case: Case<'a>, pod: &'a Pod, node: &Node) -> bool {
    let is_leaving = pod.metadata.is_deleting() && pod.is_drained() && !pod.is_finished();
    node.is_unschedulable() && (is_leaving || drain::protection(case, pod, node).is_some())
}
