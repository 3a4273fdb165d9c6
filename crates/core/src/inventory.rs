//! The kinds that are not watched, as one round of lists found them. A cluster can have a thousand, so of most objects
//! nothing is kept but a hash of the UID.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use uuid::Uuid;

use crate::finding::ObjectRef;
use crate::time::Time;
use crate::view::{ApiResource, Event, Meta, OwnerRef, Pod, Resource, is_custom_group};

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Inventory {
    pub listed: Listed,
    /// Those that may be stuck, and those that bear on one.
    pub resources: Vec<Resource>,
    /// Normal events of the same.
    pub events: Vec<Event>,
}

/// What was seen to exist, and so what an absence proves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listed {
    /// When the first list began. `None` for files, and where nothing was listed.
    pub began: Option<Time>,
    /// By name, the kinds that were listed in full. For files, those of which an object was seen.
    pub kinds: HashMap<String, Arc<ApiResource>>,
    /// The kinds that are served, and were not listed.
    pub unlisted: BTreeMap<String, (Arc<ApiResource>, Unlisted)>,
    /// The API versions whose kinds could not be discovered, such as `metrics.k8s.io/v1beta1`.
    pub failed_apis: BTreeSet<String>,
    /// Whether the API server said which groups it has.
    pub has_groups: bool,
    pub uids: Uids,
    /// By kind and finalizer, the first object that holds it and is not being deleted.
    pub finalizer_samples: BTreeMap<(String, String), Resource>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unlisted {
    /// On purpose: a Secret, or a kind outside the scope.
    Skipped,
    Forbidden,
    ConversionFailed,
    Failed,
}

impl Listed {
    /// Whether an object of this kind would have been seen. One of a custom kind that is no longer served is gone.
    pub fn covers(&self, kind: &str) -> bool {
        let group = kind.split_once('.').map_or("", |(_, group)| group);
        let is_undiscovered = self.failed_apis.iter().any(|api| api.split('/').next() == Some(group));
        let has_vanished =
            self.has_groups && is_custom_group(group) && !is_undiscovered && !self.unlisted.contains_key(kind);
        self.began.is_some() && (self.kinds.contains_key(kind) || has_vanished)
    }

    /// Whether a list has failed in a way that may pass. An owner can be of any kind.
    pub fn has_failures(&self) -> bool {
        self.unlisted.values().any(|(_, why)| *why == Unlisted::Failed)
    }

    /// Whether the garbage collector should have deleted it. An owner is older than what it owns, so the lists have
    /// every owner of an object that is older than they are.
    pub fn is_orphan(&self, object: &Meta) -> bool {
        let is_older = self.began.is_none_or(|began| object.creation_timestamp.is_some_and(|time| time < began));
        // It never resolves a namespaced owner of an object that is in no namespace.
        let was_listed = |api: &Arc<ApiResource>| !api.is_namespaced || !object.namespace.is_empty();
        let is_gone =
            |owner: &OwnerRef| self.lacks(owner) && self.kinds.get(&owner.kind_with_group()).is_some_and(was_listed);
        !object.is_deleting()
            && is_older
            && !object.owner_references.is_empty()
            && object.owner_references.iter().all(is_gone)
    }

    /// A file can mask a UID.
    pub(crate) fn lacks(&self, owner: &OwnerRef) -> bool {
        Uuid::try_parse(&owner.uid).is_ok() && !self.uids.has(Uids::hash(&owner.uid))
    }
}

/// Hashes of UIDs, at eight bytes each.
#[derive(Clone, Debug, Default)]
pub struct Uids(Vec<u64>);

impl Uids {
    pub fn hash(uid: &str) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(uid)
    }

    pub fn add(&mut self, hashes: impl IntoIterator<Item = u64>) {
        let hashes = Vec::from_iter(hashes);
        if self.0.is_empty() {
            self.0 = hashes
        } else {
            self.0.extend(hashes)
        }
        self.0.sort_unstable();
        self.0.dedup();
        self.0.shrink_to_fit();
    }

    pub fn has(&self, hash: u64) -> bool {
        self.0.binary_search(&hash).is_ok()
    }
}

/// What else must be read for the objects that may be stuck.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Interest {
    /// The Nodes that may be being drained, and whether each is being deleted.
    pub unschedulable_nodes: BTreeMap<String, bool>,
    /// The namespaces in which a healthy Pod may hold something up, or may have lost its owner.
    pub pod_namespaces: BTreeSet<String>,
    /// Hashes of the UIDs of objects that wait for the garbage collector to deal with their dependents.
    pub deleted_owners: HashSet<u64>,
    /// By namespace, the UIDs of objects that a queue may hold.
    pub queued: BTreeMap<String, HashSet<String>>,
    /// By namespace, the UIDs of objects whose Normal events could show progress.
    pub in_progress: BTreeMap<String, HashSet<String>>,
    /// Those whose Pods have been refused, or are long in their init containers.
    pub workloads: BTreeSet<ObjectRef>,
    /// The namespace and name of each Service that a webhook fails closed on.
    pub webhook_services: BTreeSet<(String, String)>,
    deleted_claims: HashSet<(String, String)>,
}

impl Interest {
    /// Takes in an object of any kind that is being deleted.
    pub fn note_deleted(&mut self, kind: &str, object: &Meta) {
        let Meta { namespace, name, uid, .. } = object;
        let is_claim = kind == "PersistentVolumeClaim";
        if object.names_propagation() {
            self.deleted_owners.insert(Uids::hash(uid));
        }
        if is_claim {
            self.deleted_claims.insert((namespace.clone(), name.clone()));
        }
        // The Pods of a Job are all watched.
        if (is_claim || object.names_propagation()) && !namespace.is_empty() && kind != "Job" {
            self.pod_namespaces.insert(namespace.clone());
        }
        if !matches!(kind, "Pod" | "Job" | "Namespace") {
            // Events about an object with no namespace are kept in `default`.
            let namespace = if namespace.is_empty() { "default" } else { namespace };
            self.in_progress.entry(namespace.to_owned()).or_default().insert(uid.clone());
        }
    }

    pub fn wants(&self, object: &Meta, listed: &Listed) -> bool {
        let is_awaited = |owner: &OwnerRef| self.deleted_owners.contains(&Uids::hash(&owner.uid));
        object.owner_references.iter().any(is_awaited) || listed.is_orphan(object)
    }

    pub fn wants_pod(&self, pod: &Pod, listed: &Listed) -> bool {
        self.unschedulable_nodes.contains_key(&pod.spec.node_name)
            || self.wants(&pod.metadata, listed)
            || pod.claims().any(|name| self.deleted_claims.contains(&(pod.metadata.namespace.clone(), name)))
    }
}
