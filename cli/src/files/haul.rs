//! Gathers what all the files hold, and makes one cluster of it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;
use unstick_cluster::scan::Snapshot;
use unstick_core::context::{Coverage, InitRuns};
use unstick_core::criteria::Scope;
use unstick_core::finding::BlindSpot;
use unstick_core::time::Time;
use unstick_core::unjudged::{Unjudged, is_unready};
use unstick_core::view::{ApiResource, Binding, Kind, Meta, MutatingPolicies, Object, Policy};

use super::clock::Clock;
use super::healthy_pods::{HealthyPods, Identity};
use super::kinds::{self, AnyKind};
use super::others::Others;
use super::{Contents, Dump, SAVE_WITH, bundle, redaction};
use crate::census::Census;

pub struct Haul<'a> {
    pub contents: Contents,
    pub clock: Clock,
    census: Census,
    mutating_policies: MutatingPolicies,
    /// The user named the file that is being read, so all of it was meant to be judged.
    pub is_named_file: bool,
    pub is_abridged: bool,
    scope: &'a Scope,
    sought: Option<&'a str>,
    objects: Vec<Object>,
    outlined: HealthyPods,
    /// The kinds of which an object, or an empty list, was seen.
    kinds: HashSet<Kind>,
    has_readable_object: bool,
    /// The kinds of which objects are missing: the first reason, and how many more there are.
    gaps: BTreeMap<AnyKind, (String, usize)>,
    version: Option<String>,
    others: Others,
    init_runs: InitRuns,
}

fn resource_version(metadata: &Meta) -> Option<u64> {
    metadata.resource_version.parse().ok()
}

impl<'a> Haul<'a> {
    pub fn new(scope: &'a Scope, sought: Option<&'a str>, census: Census) -> Self {
        Self {
            contents: Contents::default(),
            clock: Clock::new(),
            census,
            mutating_policies: MutatingPolicies::default(),
            is_named_file: false,
            is_abridged: false,
            scope,
            sought,
            objects: Vec::new(),
            outlined: HealthyPods::default(),
            kinds: HashSet::new(),
            has_readable_object: false,
            gaps: BTreeMap::new(),
            version: None,
            others: Others::default(),
            init_runs: InitRuns::default(),
        }
    }

    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    /// Drops the objects that came after there were this many.
    pub fn truncate(&mut self, count: usize) {
        self.objects.truncate(count);
    }

    /// `""` stands for the cluster as a whole.
    pub fn is_in_scope(&self, namespace: &str) -> bool {
        namespace.is_empty() || (self.scope.lists(namespace) && !self.scope.excludes(namespace))
    }

    pub fn note_list(&mut self, kind: Kind) {
        self.kinds.insert(kind);
    }

    pub fn note_version(&mut self, version: Option<String>) {
        self.version = self.version.take().or(version);
    }

    /// Objects of this kind are missing, so the absence of one proves nothing.
    pub fn note_gap(&mut self, kind: AnyKind, reason: &str) {
        let more = |(first, more): &mut (String, usize)| *more += usize::from(first != reason);
        self.gaps.entry(kind).and_modify(more).or_insert_with(|| (reason.to_owned(), 0));
    }

    pub fn add(&mut self, kind: &AnyKind, value: Value) {
        self.clock.note_object(&value);
        if self.sought.is_some_and(|name| value["metadata"]["name"] == name) {
            self.census.sought_whole.push((kind.to_string(), value.clone()));
        }
        match kind {
            AnyKind::Read(kind) => self.add_read(*kind, value),
            AnyKind::Other(kind) => self.add_other(kind, value),
        }
    }

    fn add_read(&mut self, kind: Kind, mut value: Value) {
        self.kinds.insert(kind);
        if kind == Kind::Node {
            self.clock.note_node(&value);
        }
        self.is_abridged |= redaction::is_abridged(kind, &value);
        let object = match redaction::repair(kind, &mut value)
            .or_else(|| kinds::lacks_status(kind, &value).filter(|_| kind == Kind::Pod))
        {
            Some(field) => Object::unreadable(kind, &value, field.to_owned()),
            None => Object::from_value(kind, &value),
        };
        self.has_readable_object |= !matches!(object, Object::Unreadable(_));
        let is_wanted = |name: &str| self.census.healthy_pods.is_some() || self.sought == Some(name);
        match object {
            Object::Pod(pod) if !pod.matters() && !is_unready(&pod) && !is_wanted(&pod.metadata.name) => {
                self.census.note_namespace(&pod.metadata.namespace);
                self.init_runs.put(&pod);
                self.outlined.add(&pod);
            }
            object => self.objects.push(object),
        }
    }

    fn add_other(&mut self, kind: &str, object: Value) {
        if kind == "ClusterOperator.config.openshift.io" {
            self.note_version(bundle::version_in(&object));
        }
        self.census.note_namespace(object["metadata"]["namespace"].as_str().unwrap_or_default());
        let policy = (kind == "MutatingAdmissionPolicy").then(|| Policy::deserialize(&object).ok()).flatten();
        let binding = (kind == "MutatingAdmissionPolicyBinding").then(|| Binding::deserialize(&object).ok()).flatten();
        if self.others.add(kind, object) {
            self.mutating_policies.policies.extend(policy);
            self.mutating_policies.bindings.extend(binding);
        }
    }

    pub fn into_dump(mut self, now: Option<Time>) -> Result<Dump> {
        if !self.has_readable_object
            && let Some(Object::Unreadable(first)) = self.objects.first()
        {
            bail!("{}; save it again with: {SAVE_WITH}", first.blind_spot());
        }
        if redaction::hides_node_names(&self.objects) {
            self.kinds.remove(&Kind::Node);
        }
        redaction::reunite(&mut self.objects);
        self.keep_newest_copies();

        let mut snapshot = Snapshot::default();
        snapshot.index.context.kubernetes_version = self.version;
        snapshot.index.context.is_abridged = self.is_abridged;
        snapshot.index.context.gates.set_mutating_policies(Some(self.mutating_policies));
        let owner_kinds = [Kind::Job, Kind::CronJob].into_iter().filter(|kind| self.kinds.contains(kind));
        let owner_kinds: Vec<Arc<ApiResource>> = owner_kinds.map(Into::into).collect();
        for kind in covered(self.kinds) {
            if !self.gaps.contains_key(&AnyKind::Read(kind)) {
                snapshot.index.context.set_coverage(kind, Coverage::Dump);
            }
        }
        for (kind, (first, more)) in self.gaps {
            let reason = if more == 0 { first } else { format!("{first} (and {more} more)") };
            snapshot.blind_spots.push(BlindSpot { kind: kind.to_string(), object: None, reason });
        }
        snapshot.index.context.init_runs = self.init_runs;
        let mut healthy_pods = Vec::new();
        for object in self.objects {
            self.census.see(&object, self.scope, self.sought);
            healthy_pods.extend(if let Object::Pod(pod) = &object {
                (!pod.is_judged()).then(|| pod.clone())
            } else {
                None
            });
            snapshot.put(object, self.sought);
        }
        for resource in self.others.iter() {
            self.census.count(&resource.api.kind, self.scope.takes(&resource.metadata).into());
            if self.sought == Some(&resource.metadata.name) {
                self.census.sought.push(Unjudged::of_resource(resource));
                snapshot.namesakes.push(resource.reference());
            }
        }
        self.outlined.keep_newest_copies();
        self.census.count("Pod", self.outlined.count_in(self.scope));
        let mut inventory = self.others.into_inventory();
        snapshot.index.add_watched_to(&mut inventory.listed);
        inventory.listed.kinds.extend(owner_kinds.into_iter().map(|api| (api.kind.clone(), api)));
        snapshot.index.put_inventory(inventory, healthy_pods.into_iter().chain(self.outlined.pods()));

        let (now, time_source) = self.clock.choose(now);
        let contents = Contents { time_source, newest_timestamp: self.clock.newest(), ..self.contents };
        Ok(Dump { snapshot, now, contents, census: self.census })
    }

    /// Where files overlap, the newer copy of an object wins, whatever their order.
    fn keep_newest_copies(&mut self) {
        fn identity(object: &Object) -> (Kind, [&str; 3]) {
            let Meta { namespace, name, uid, .. } = object.metadata();
            (object.kind(), [namespace, name, uid])
        }
        let age = |object: &Object| {
            let (metadata, is_readable) = (object.metadata(), !matches!(object, Object::Unreadable(_)));
            (resource_version(metadata), is_readable, metadata.is_deleting())
        };
        let objects = &mut self.objects;
        // Of two that are alike, the later in the input wins.
        objects.reverse();
        objects.sort_by(|a, b| identity(a).cmp(&identity(b)).then_with(|| age(b).cmp(&age(a))));
        objects.dedup_by(|a, b| identity(a) == identity(b));

        // A Pod that was waiting in one file can be running in a later one.
        let mut outdated = HashSet::new();
        for Identity { namespace, name, uid, resource_version: newer } in self.outlined.identities() {
            let uid = uid.as_str();
            let sought_uid = if redaction::is_stand_in(uid) { "" } else { uid };
            let find = |uid| objects.partition_point(|object| identity(object) < (Kind::Pod, [namespace, name, uid]));
            let is_older_copy = |at: &usize| {
                let Some(Object::Pod(copy)) = objects.get(*at) else { return false };
                let copy = &copy.metadata;
                (copy.namespace == namespace && copy.name == name)
                    && (copy.uid == uid || sought_uid.is_empty() || redaction::is_stand_in(&copy.uid))
                    && resource_version(copy).is_some_and(|version| version < newer)
            };
            let first = find("");
            if objects.get(first).is_some_and(|object| object.metadata().name == name) {
                outdated.extend([first, find(sought_uid)].into_iter().filter(is_older_copy));
            }
        }
        let mut places = 0..;
        objects.retain(|_| places.next().is_some_and(|at| !outdated.contains(&at)));
        // The index knows a Node or a Namespace by its name alone, and keeps the last that it is given.
        objects.sort_by_cached_key(|object| resource_version(object.metadata()));
    }
}

/// A file does not say which kinds were asked for. People often bring one Job or one Pod, so an
/// absent one counts as gone, while any other kind must appear before its absence means anything.
fn covered(mut kinds: HashSet<Kind>) -> HashSet<Kind> {
    if Kind::ADMISSION.iter().any(|kind| kinds.contains(kind)) {
        kinds.extend(Kind::ADMISSION);
    }
    kinds.extend([Kind::Pod, Kind::Job, Kind::PersistentVolumeClaim]);
    kinds
}
