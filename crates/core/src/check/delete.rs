//! What would hang if an object were deleted, and the order that avoids it.

mod services;

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::json;

use super::cluster::{Cluster, Item};
use super::controllers::Controllers;
use super::draft::{Draft, Drafts, id_of, some};
use super::writes::{Admission, Write};
use super::{Forecast, drain, standing};
use crate::cause::{Cause, Confidence};
use crate::finding::{Finding, ObjectRef};
use crate::inventory::Unlisted;
use crate::risk::RiskKind;
use crate::view::detail::{API_SERVICE, DEFINITION, Detail};
use crate::view::{Pod, Resource, ServiceRef, is_custom_group};

/// What one delete takes with it.
struct Deletion<'c, 'a> {
    cluster: &'c Cluster<'a>,
    target: &'c Item<'a>,
    /// The target first.
    doomed: Vec<&'c Item<'a>>,
    uids: HashSet<&'a str>,
}

/// `None` if there is no such object.
pub fn delete(cluster: &Cluster<'_>, object: &ObjectRef) -> Option<Forecast> {
    let deletion = Deletion::of(cluster, cluster.objects.iter().find(|item| item.reference() == *object)?);
    let mut drafts = Drafts::default();
    let (mut admission, mut controllers) = (Admission::new(cluster, &mut drafts), Controllers::of(cluster));
    admission.probes_every_delete = true;
    drafts.needs(cluster, &["Pod"], "What Pods hold up");
    let lost = services::lost(&deletion, &controllers.workloads);
    let (goes, is_lost) = (|object: &ObjectRef| deletion.takes(object), |it: &ServiceRef| lost.contains(it));
    for item in &deletion.doomed {
        for obstacle in Write::all_of(item).iter().flat_map(|write| admission.obstacles(write, &is_lost)) {
            drafts.add(services::advise_on_webhook(obstacle.on(cluster, item.reference())));
        }
        for finalizer in deletion.finalizers_of(item) {
            let draft = controllers.on_delete(item, finalizer, &goes, &mut drafts);
            draft.into_iter().for_each(|draft| drafts.add(deletion.with_commands(draft, item, finalizer)));
        }
        let on_node = item.pod.and_then(|pod| drain::on_unready_node(cluster, pod));
        on_node.into_iter().chain(deletion.in_use(item)).for_each(|draft| drafts.add(draft));
    }
    let takes_workload = controllers.workloads.iter().any(|workload| goes(&workload.object));
    for item in cluster.objects.iter().filter(|item| takes_workload && !deletion.uids.contains(&*item.metadata.uid)) {
        let left = item.metadata.finalizers.iter().filter_map(|name| controllers.left_behind(item, name, &goes));
        left.for_each(|draft| drafts.add(draft));
    }
    services::left_without(&deletion, &lost, &mut drafts);
    deletion.add_what_content_needs(&mut drafts);
    // Karpenter and the like drain a Node before they let it go.
    if deletion.target.is("Node") && !deletion.target.metadata.finalizers.is_empty() {
        let pods = cluster.pods_by_node().remove(&*object.name).unwrap_or_default();
        drain::of_node(cluster, &object.name, &pods, &mut admission, &mut controllers, &mut drafts);
        drain::deadlocks(cluster, Some(&object.name), &mut drafts);
    }
    let stuck = cluster.findings.iter().filter(|finding| goes(&finding.object) && outlasts_delete(cluster, finding));
    stuck.for_each(|finding| drafts.add(Draft::already_stuck(finding)));
    deletion.describe(&mut drafts);
    Some(admission.finish(drafts, Some(format!("Check again, and then delete {object}"))))
}

/// A Pod that cannot start, for one, is freed by the delete.
pub(super) fn outlasts_delete(cluster: &Cluster<'_>, finding: &Finding) -> bool {
    cluster.index.object(&finding.object.uid).is_some_and(|object| object.metadata().is_deleting())
        || matches!(finding.cause, Cause::JobFinalizerLeaked | Cause::AdmissionBlocked)
}

impl<'c, 'a> Deletion<'c, 'a> {
    fn of(cluster: &'c Cluster<'a>, target: &'c Item<'a>) -> Self {
        let defined = target.resource.and_then(Resource::defines);
        let is_content = |item: &&Item<'_>| {
            (target.is("Namespace") && item.metadata.namespace == target.metadata.name)
                || defined.is_some_and(|api| item.is(&api.kind))
        };
        let mut doomed = Vec::from_iter([target].into_iter().chain(cluster.objects.iter().filter(is_content)));
        let mut uids: HashSet<&str> = doomed.iter().map(|item| item.metadata.uid.as_str()).collect();
        let mut dependents = HashMap::<&str, Vec<&Item<'_>>>::new();
        for item in &cluster.objects {
            item.metadata
                .owner_references
                .iter()
                .for_each(|owner| dependents.entry(&owner.uid).or_default().push(item));
        }
        let mut next = 0;
        while let Some(owner) = doomed.get(next).map(|item| item.metadata) {
            // The garbage collector keeps an object for as long as one owner is left.
            let owned = dependents.get(&*owner.uid).into_iter().flatten().filter(|_| !owner.holds("orphan"));
            for item in owned {
                let owners = &item.metadata.owner_references;
                if owners.iter().all(|owner| uids.contains(&*owner.uid)) && uids.insert(&item.metadata.uid) {
                    doomed.push(item);
                }
            }
            next += 1;
        }
        Self { cluster, target, doomed, uids }
    }

    fn takes(&self, object: &ObjectRef) -> bool {
        self.uids.contains(&*object.uid) || self.takes_namespace(&object.namespace)
    }

    fn takes_namespace(&self, name: &str) -> bool {
        self.target.is("Namespace") && self.target.metadata.name == name
    }

    fn finalizers_of(&self, item: &Item<'a>) -> impl Iterator<Item = &'a String> {
        let namespace = self.cluster.context.namespace(&item.metadata.name).filter(|_| item.is("Namespace"));
        item.metadata.finalizers.iter().chain(namespace.into_iter().flat_map(|it| &it.spec.finalizers))
    }

    /// Only for what the delete would take anyway.
    fn with_commands(&self, mut draft: Draft, item: &Item<'_>, finalizer: &str) -> Draft {
        let (kubectl, object) = (&self.cluster.context.kubectl, &item.reference());
        // An owner would only make it again.
        let can_go_first = item.metadata.owner_references.is_empty() && !item.metadata.names_propagation();
        // Its clean-up destroys something elsewhere, such as what an Argo CD Application has deployed.
        let needs_a_decision = self.cluster.context.finalizers.get(finalizer).is_some_and(|it| !it.to_keep.is_empty());
        if draft.risk.risk == RiskKind::ControllerDeletedFirst
            && can_go_first
            && !needs_a_decision
            && *object != self.target.reference()
        {
            let note = format!("starts its clean-up; only if {} is to go", self.target.reference())
                .replace(char::is_control, " ");
            let delete = kubectl.delete_at(&item.api, object, json!({}));
            draft.risk.advice.commands.extend(delete.map(|command| format!("{command}   # {note}")));
        }
        draft
    }

    fn in_use(&self, item: &Item<'a>) -> Option<Draft> {
        let (cluster, metadata) = (self.cluster, item.metadata);
        let (user, holder, culprit, cause) = match item.resource.map(|it| &it.detail) {
            Some(Detail::Volume(volume))
                if volume.phase == "Bound" && metadata.holds("kubernetes.io/pv-protection") =>
            {
                let claim = cluster.objects.iter().find(|it| it.metadata.uid == volume.claim_uid).map(Item::reference);
                let claim =
                    claim.unwrap_or(ObjectRef { kind: "its".into(), name: "claim".into(), ..ObjectRef::default() });
                (!self.takes(&claim)).then_some(())?;
                (claim.clone(), claim, "finalizer/kubernetes.io/pv-protection".to_owned(), Cause::ForeignFinalizer)
            }
            _ if metadata.holds("kubernetes.io/pvc-protection") && !self.takes_namespace(&metadata.namespace) => {
                let stays = |pod: &&Pod| !pod.metadata.is_deleting() && !self.takes(&pod.reference());
                let is_user = |pod: &&Pod| {
                    pod.metadata.namespace == metadata.namespace
                        && pod.is_on_node()
                        && pod.claims().any(|name| name == metadata.name)
                };
                let pod = cluster.pods().filter(is_user).filter(stays).min_by_key(|pod| pod.is_finished())?;
                let workload = pod.metadata.workload().unwrap_or_else(|| pod.reference());
                let cause = if pod.is_finished() { Cause::FinishedPodHoldsClaim } else { Cause::ClaimInUse };
                (pod.reference(), workload.clone(), id_of(&workload), cause)
            }
            _ => return None,
        };
        let draft = Draft::new(RiskKind::InUse, item.reference(), cause, Confidence::Likely, culprit);
        Some(
            draft
                .saw(&user, "", "uses it, and would stay")
                .says("user", user)
                .says("holder", holder)
                .describes(cluster, &item.reference()),
        )
    }

    /// A Namespace or a CRD goes only once its content has been listed and found empty.
    fn add_what_content_needs(&self, drafts: &mut Drafts) {
        let (cluster, target) = (self.cluster, self.target);
        let is_namespace = target.is("Namespace");
        if is_namespace {
            drafts.needs(cluster, &[API_SERVICE], "Whether every API answers discovery");
            standing::dead_apis(cluster).into_iter().for_each(|draft| drafts.add(draft.on(target.reference())));
        }
        for (api, mut draft) in standing::dead_converters(cluster) {
            let has_instance = self.doomed.iter().any(|item| item.is(&api.kind));
            let is_unlisted = cluster.context.listed.unlisted.contains_key(&api.kind);
            let is_own = target.is(DEFINITION) && draft.risk.object.name == target.metadata.name;
            if has_instance || (is_unlisted && (is_own || (is_namespace && api.is_namespaced))) {
                // Its objects could not be listed, and may all be elsewhere.
                draft.risk.confidence = if is_own { draft.risk.confidence } else { Confidence::Possible };
                drafts.add(draft.on(target.reference()));
            }
        }
    }

    fn describe(&self, drafts: &mut Drafts) {
        let mut counts = BTreeMap::<&str, usize>::new();
        self.doomed[1..].iter().for_each(|item| *counts.entry(&item.api.kind).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(kind, count)| (!kind.contains('.'), std::cmp::Reverse(*count)));
        if !counts.is_empty() {
            let kinds = counts.iter().map(|(kind, count)| format!("{count} {kind}"));
            drafts.notes.push(format!("The delete takes these with it: {}.", some(kinds)));
        }
        let listed = &self.cluster.context.listed;
        let defined = self.target.resource.and_then(Resource::defines);
        let may_hold_content = |kind: &str| match defined {
            Some(api) => api.kind == kind,
            None => self.target.is("Namespace") && listed.unlisted[kind].0.is_namespaced,
        };
        let unread =
            listed.unlisted.iter().filter(|(_, (_, why))| matches!(why, Unlisted::Forbidden | Unlisted::Failed));
        let unread = Vec::from_iter(unread.map(|(kind, _)| kind.as_str()).filter(|kind| may_hold_content(kind)));
        drafts.needs(self.cluster, &unread, "What the delete would take with it");
        if self.doomed.iter().any(|item| item.pod.is_some_and(Pod::is_on_node)) {
            drafts.needs(self.cluster, &["Node"], "Whether its Pods' Nodes are ready");
        }
        if listed.began.is_none() && (defined.is_some() || self.target.is("Namespace")) {
            drafts.not_judged.insert("Objects that the delete would take, and that are not in the files".to_owned());
        } else if self.target.is("Namespace") {
            drafts.not_judged.insert("Secrets, which are never listed, and a few built-in kinds".to_owned());
        }
        if self.doomed.iter().any(|item| is_custom_group(&item.api.group) && !item.metadata.finalizers.is_empty()) {
            drafts.not_judged.insert("Whether a controller that runs would succeed in its clean-up".to_owned());
        }
    }
}
