//! What every family of a cluster shares: Nodes, Namespaces, admission, and how far each list can be trusted.

mod events;
mod gates;
mod init_runs;
mod storage;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use self::events::Events;
use self::gates::Gates;
pub use self::init_runs::InitRuns;
use self::storage::Storage;
use crate::finalizers::Finalizers;
use crate::finding::BlindSpot;
use crate::inventory::{Listed, Unlisted};
use crate::kubectl::Kubectl;
use crate::time::{Time, shifted};
use crate::version::Version;
use crate::view::{Event, Kind, Labels, Meta, Namespace, Node, Object, Unreadable};

pub const TEAM_LABEL: &str = "team";

/// What the absence of an object from a kind's list proves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    /// Nothing: the list failed, is unfinished, or was never made.
    #[default]
    Unknown,
    /// The list came from a file, which does not say what was asked for.
    Dump,
    Complete,
}

/// The families whose diagnosis a change may alter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Those of the objects with these UIDs.
    Objects(Vec<String>),
    /// All in this namespace.
    Namespace(String),
    /// All that show a sign of being stuck.
    Cluster,
}

impl Reach {
    pub const NOTHING: Self = Self::Objects(Vec::new());
}

#[derive(Debug, Default)]
pub struct Context {
    pub kubernetes_version: Option<String>,
    pub kubectl: Kubectl,
    pub gates: Gates,
    pub storage: Storage,
    pub init_runs: InitRuns,
    pub finalizers: Finalizers,
    /// The Namespace label that names an object's team, if not [`TEAM_LABEL`].
    pub team_label: Option<String>,
    /// What the last inventory found of the kinds that are not watched.
    pub listed: Listed,
    /// Inventories follow one another, so a finding that rests on one can wait for the next.
    pub repeats_inventory: bool,
    /// A file has left out or masked a part of an object that a guard reads.
    pub is_abridged: bool,
    coverage: HashMap<Kind, Coverage>,
    awaited: BTreeSet<Kind>,
    unreadable: BTreeMap<Kind, BTreeMap<(String, String), BlindSpot>>,
    nodes: HashMap<String, Box<Node>>,
    /// When Nodes were seen to leave, over the last day. No object keeps that time.
    departures: HashMap<String, Time>,
    namespaces: HashMap<String, Box<Namespace>>,
    pub(crate) events: Events,
}

impl Context {
    pub(crate) fn version(&self) -> Option<Version> {
        self.kubernetes_version.as_ref()?.parse().ok()
    }

    pub fn coverage(&self, kind: Kind) -> Coverage {
        self.coverage.get(&kind).copied().unwrap_or_default()
    }

    /// As [`Self::coverage`], for a question that any one unreadable object could answer differently.
    pub fn coverage_of_all(&self, kind: Kind) -> Coverage {
        match self.unreadable.get(&kind) {
            Some(objects) if !objects.is_empty() => Coverage::Unknown,
            _ => self.coverage(kind),
        }
    }

    pub(crate) fn is_out_of_date(&self, kind: &str) -> bool {
        self.listed.began.is_some()
            && !self.listed.covers(kind)
            && kind.parse::<Kind>().is_err()
            && self.listed.unlisted.get(kind).is_none_or(|(_, why)| *why != Unlisted::Skipped)
    }

    pub fn set_coverage(&mut self, kind: Kind, coverage: Coverage) {
        self.coverage.insert(kind, coverage);
    }

    /// The kinds whose lists are on their way. No finding is made that one of them could change.
    pub fn set_awaited(&mut self, kinds: BTreeSet<Kind>) {
        self.awaited = kinds;
    }

    pub fn awaited(&self) -> &BTreeSet<Kind> {
        &self.awaited
    }

    pub fn unreadable(&self) -> impl Iterator<Item = &BlindSpot> {
        self.unreadable.values().flat_map(BTreeMap::values)
    }

    pub(crate) fn is_unreadable(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        let objects = self.unreadable.get(&kind).filter(|objects| !objects.is_empty());
        objects.is_some_and(|objects| match kind {
            Kind::Node => objects.keys().any(|(_, known)| known == name),
            _ => objects.contains_key(&(namespace.to_owned(), name.to_owned())),
        })
    }

    pub fn node(&self, name: &str) -> Option<&Node> {
        self.nodes.get(name).map(Box::as_ref)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values().map(Box::as_ref)
    }

    pub fn node_left_at(&self, name: &str) -> Option<Time> {
        self.departures.get(name).copied()
    }

    pub fn namespace(&self, name: &str) -> Option<&Namespace> {
        self.namespaces.get(name).map(Box::as_ref)
    }

    pub(crate) fn team_of(&self, namespace: &str) -> Option<String> {
        let team = self.namespace(namespace)?.metadata.labels.get(self.team_label.as_deref().unwrap_or(TEAM_LABEL));
        team.filter(|team| !team.is_empty()).map(str::to_owned)
    }

    pub(crate) fn namespaces(&self) -> impl Iterator<Item = &Namespace> {
        self.namespaces.values().map(Box::as_ref)
    }

    /// The object's latest warning that has one of these reasons.
    pub fn warning(&self, uid: &str, reasons: &[&str]) -> Option<&Event> {
        let with = |reason: &&str| self.events.warnings(uid).find(|event| event.reason == *reason);
        reasons.iter().filter_map(with).max_by_key(|event| event.last_seen())
    }

    /// Records whether an object of any kind could be read. Returns whether that has changed.
    pub(crate) fn note_unreadable(&mut self, kind: Kind, metadata: &Meta, unreadable: Option<&Unreadable>) -> bool {
        let objects = self.unreadable.entry(kind).or_default();
        let key = || (metadata.namespace.clone(), metadata.name.clone());
        match unreadable {
            Some(object) => objects.insert(key(), object.blind_spot()).is_none(),
            None => !objects.is_empty() && objects.remove(&key()).is_some(),
        }
    }

    pub(crate) fn put(&mut self, object: Object) -> Reach {
        match object {
            Object::Node(mut node) => {
                node.metadata.labels = Labels::default();
                let changed = self.node(&node.metadata.name).is_none_or(|old| {
                    (old.readiness(), old.is_unschedulable()) != (node.readiness(), node.is_unschedulable())
                });
                self.nodes.insert(node.metadata.name.clone(), node);
                if changed { Reach::Cluster } else { Reach::NOTHING }
            }
            Object::Namespace(mut namespace) => {
                namespace.metadata.resource_version.clear();
                let name = namespace.metadata.name.clone();
                let changed = self.namespace(&name) != Some(&namespace);
                self.namespaces.insert(name.clone(), namespace);
                if changed { Reach::Namespace(name) } else { Reach::NOTHING }
            }
            Object::Claim(claim) => Reach::Objects(self.storage.put_claim(claim)),
            Object::Event(event) => {
                let uid = event.involved_object.uid.clone();
                self.events.put(event);
                Reach::Objects(vec![uid])
            }
            Object::Unreadable(_) => self.remove(&object, None),
            other => self.gates.put(other),
        }
    }

    pub(crate) fn remove(&mut self, object: &Object, now: Option<Time>) -> Reach {
        let metadata = object.metadata();
        match (object.kind(), object) {
            (Kind::Node, _) => {
                self.nodes.remove(&metadata.name);
                if let Some(now) = now {
                    self.departures.retain(|_, left| *left > shifted(now, -86_400));
                    self.departures.insert(metadata.name.clone(), now);
                }
                Reach::Cluster
            }
            (Kind::Namespace, _) => {
                self.namespaces.remove(&metadata.name);
                Reach::Namespace(metadata.name.clone())
            }
            (Kind::PersistentVolumeClaim, _) => Reach::Objects(self.storage.remove_claim(metadata)),
            (_, Object::Event(event)) => {
                self.events.remove(event);
                Reach::Objects(vec![event.involved_object.uid.clone()])
            }
            _ => self.gates.remove(object),
        }
    }

    /// Drops all of a kind, ahead of a new list.
    pub(crate) fn forget(&mut self, kind: Kind) {
        self.coverage.remove(&kind);
        self.unreadable.remove(&kind);
        match kind {
            Kind::Pod => {
                self.storage.forget_pods();
                self.init_runs = InitRuns::default();
            }
            Kind::Node => self.nodes.clear(),
            Kind::Namespace => self.namespaces.clear(),
            Kind::PersistentVolumeClaim => self.storage.forget_claims(),
            Kind::Event => self.events.forget_warnings(),
            _ => self.gates.forget(kind),
        }
    }
}
