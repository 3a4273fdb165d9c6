//! What every family of a cluster shares: Nodes, Namespaces, admission, and how far each list can be trusted.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::finding::BlindSpot;
use crate::view::{
    Claim, CronJob, Event, Kind, Labels, Meta, Namespace, Node, Object, ServiceRef, Unreadable, Webhook,
    WebhookConfiguration,
};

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
    /// Those in this namespace that show a sign of being stuck.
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
    coverage: HashMap<Kind, Coverage>,
    unreadable: BTreeMap<Kind, BTreeMap<(String, String), BlindSpot>>,
    nodes: HashMap<String, Box<Node>>,
    namespaces: HashMap<String, Box<Namespace>>,
    /// By UID.
    cron_jobs: HashMap<String, Box<CronJob>>,
    claims: HashMap<(String, String), Box<Claim>>,
    /// Claim names by their owner's UID.
    owned_claims: HashMap<String, BTreeSet<String>>,
    /// The last warning by object UID and reason.
    warnings: HashMap<String, BTreeMap<String, Box<Event>>>,
    /// Whether each slice of a Service has a ready endpoint.
    endpoints: HashMap<ServiceRef, BTreeMap<String, bool>>,
    webhooks: BTreeMap<(Kind, String), Box<WebhookConfiguration>>,
    /// Rises with each change that could alter a probe's result.
    pub(crate) admission_epoch: u64,
}

fn key(metadata: &Meta) -> (String, String) {
    (metadata.namespace.clone(), metadata.name.clone())
}

impl Context {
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

    pub fn set_coverage(&mut self, kind: Kind, coverage: Coverage) {
        self.coverage.insert(kind, coverage);
    }

    pub fn unreadable(&self) -> impl Iterator<Item = &BlindSpot> {
        self.unreadable.values().flat_map(BTreeMap::values)
    }

    pub fn node(&self, name: &str) -> Option<&Node> {
        self.nodes.get(name).map(Box::as_ref)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values().map(Box::as_ref)
    }

    pub fn namespace(&self, name: &str) -> Option<&Namespace> {
        self.namespaces.get(name).map(Box::as_ref)
    }

    pub fn cron_job(&self, uid: &str) -> Option<&CronJob> {
        self.cron_jobs.get(uid).map(Box::as_ref)
    }

    pub fn claim(&self, namespace: &str, name: &str) -> Option<&Claim> {
        self.claims.get(&(namespace.to_owned(), name.to_owned())).map(Box::as_ref)
    }

    pub fn claims_owned_by(&self, uid: &str) -> impl Iterator<Item = &String> {
        self.owned_claims.get(uid).into_iter().flatten()
    }

    pub fn warning(&self, uid: &str, reason: &str) -> Option<&Event> {
        self.warnings.get(uid)?.get(reason).map(Box::as_ref)
    }

    /// `None` where the Service has no EndpointSlice.
    pub fn has_ready_endpoint(&self, service: &ServiceRef) -> Option<bool> {
        self.endpoints.get(service).map(|slices| slices.values().any(|ready| *ready))
    }

    /// Each webhook with the kind and the name of its configuration.
    pub fn webhooks(&self) -> impl Iterator<Item = (Kind, &str, &Webhook)> {
        self.webhooks.iter().flat_map(|((kind, name), configuration)| {
            configuration.webhooks.iter().map(move |webhook| (*kind, name.as_str(), webhook))
        })
    }

    /// Records whether an object of any kind could be read. Returns whether that has changed.
    pub(crate) fn note_unreadable(&mut self, kind: Kind, metadata: &Meta, unreadable: Option<&Unreadable>) -> bool {
        let objects = self.unreadable.entry(kind).or_default();
        match unreadable {
            Some(object) => objects.insert(key(metadata), object.blind_spot()).is_none(),
            None => !objects.is_empty() && objects.remove(&key(metadata)).is_some(),
        }
    }

    pub(crate) fn put(&mut self, object: Object) -> Reach {
        match object {
            Object::Node(mut node) => {
                node.metadata.labels = Labels::default();
                let changed = self.node(&node.metadata.name).is_none_or(|old| old.status != node.status);
                self.nodes.insert(node.metadata.name.clone(), node);
                if changed { Reach::Cluster } else { Reach::NOTHING }
            }
            Object::Namespace(namespace) => {
                let name = namespace.metadata.name.clone();
                self.namespaces.insert(name.clone(), namespace);
                Reach::Namespace(name)
            }
            Object::CronJob(cron_job) => {
                let mut jobs = self.remove_cron_job(&cron_job.metadata.uid);
                jobs.extend(cron_job.status.active.iter().map(|job| job.uid.clone()));
                self.cron_jobs.insert(cron_job.metadata.uid.clone(), cron_job);
                Reach::Objects(jobs)
            }
            Object::Claim(claim) => self.put_claim(claim),
            Object::Event(event) if event.is_warning_about_workload() => {
                let uid = event.involved_object.uid.clone();
                let reasons = self.warnings.entry(uid.clone()).or_default();
                let order = |event: &Event| (event.last_seen(), event.metadata.name.clone());
                if reasons.get(&event.reason).is_none_or(|old| order(old) <= order(&event)) {
                    reasons.insert(event.reason.clone(), event);
                }
                Reach::Objects(vec![uid])
            }
            Object::EndpointSlice(slice) => match slice.service() {
                Some(service) => self.set_slice(service, slice.metadata.name.clone(), Some(slice.has_ready_endpoint())),
                None => Reach::NOTHING,
            },
            Object::Webhooks(kind, configuration) => {
                let key = (kind, configuration.metadata.name.clone());
                let changed = self.webhooks.get(&key).is_none_or(|old| old.webhooks != configuration.webhooks);
                self.webhooks.insert(key, configuration);
                if changed { self.admission_changed() } else { Reach::NOTHING }
            }
            Object::Unreadable(_) => self.remove(&object),
            Object::Event(_) | Object::Pod(_) | Object::Job(_) => Reach::NOTHING,
        }
    }

    pub(crate) fn remove(&mut self, object: &Object) -> Reach {
        let metadata = object.metadata();
        match (object.kind(), object) {
            (Kind::Node, _) => {
                self.nodes.remove(&metadata.name);
                Reach::Cluster
            }
            (Kind::Namespace, _) => {
                self.namespaces.remove(&metadata.name);
                Reach::Namespace(metadata.name.clone())
            }
            (Kind::CronJob, _) => Reach::Objects(self.remove_cron_job(&metadata.uid)),
            (Kind::PersistentVolumeClaim, _) => {
                self.remove_claim(metadata);
                Reach::Namespace(metadata.namespace.clone())
            }
            (kind @ (Kind::ValidatingWebhookConfiguration | Kind::MutatingWebhookConfiguration), _) => {
                self.webhooks.remove(&(kind, metadata.name.clone()));
                self.admission_changed()
            }
            (_, Object::Event(event)) => self.remove_warning(event),
            (_, Object::EndpointSlice(slice)) => match slice.service() {
                Some(service) => self.set_slice(service, metadata.name.clone(), None),
                None => Reach::NOTHING,
            },
            _ => Reach::NOTHING,
        }
    }

    /// Drops all of a kind, ahead of a new list.
    pub(crate) fn forget(&mut self, kind: Kind) {
        self.coverage.remove(&kind);
        self.unreadable.remove(&kind);
        match kind {
            Kind::Pod | Kind::Job => {}
            Kind::CronJob => self.cron_jobs.clear(),
            Kind::Node => self.nodes.clear(),
            Kind::Namespace => self.namespaces.clear(),
            Kind::PersistentVolumeClaim => {
                self.claims.clear();
                self.owned_claims.clear();
            }
            Kind::Event => self.warnings.clear(),
            Kind::EndpointSlice => self.endpoints.clear(),
            Kind::ValidatingWebhookConfiguration | Kind::MutatingWebhookConfiguration => {
                self.webhooks.retain(|(of_kind, _), _| *of_kind != kind);
            }
        }
    }

    fn admission_changed(&mut self) -> Reach {
        self.admission_epoch += 1;
        Reach::Cluster
    }

    fn remove_cron_job(&mut self, uid: &str) -> Vec<String> {
        let active = self.cron_jobs.remove(uid).map(|old| old.status.active).unwrap_or_default();
        active.into_iter().map(|job| job.uid).collect()
    }

    fn put_claim(&mut self, claim: Box<Claim>) -> Reach {
        let metadata = &claim.metadata;
        let mut owners = self.remove_claim(metadata);
        for owner in &metadata.owner_references {
            self.owned_claims.entry(owner.uid.clone()).or_default().insert(metadata.name.clone());
            owners.push(owner.uid.clone());
        }
        let reach =
            if metadata.is_deleting() { Reach::Namespace(metadata.namespace.clone()) } else { Reach::Objects(owners) };
        self.claims.insert(key(metadata), claim);
        reach
    }

    /// Returns the UIDs of its owners.
    fn remove_claim(&mut self, metadata: &Meta) -> Vec<String> {
        let owners = self.claims.remove(&key(metadata)).map(|old| old.metadata.owner_references).unwrap_or_default();
        for owner in &owners {
            if let Some(names) = self.owned_claims.get_mut(&owner.uid) {
                names.remove(&metadata.name);
                if names.is_empty() {
                    self.owned_claims.remove(&owner.uid);
                }
            }
        }
        owners.into_iter().map(|owner| owner.uid).collect()
    }

    fn remove_warning(&mut self, event: &Event) -> Reach {
        let uid = &event.involved_object.uid;
        let Some(reasons) = self.warnings.get_mut(uid) else { return Reach::NOTHING };
        reasons.retain(|_, kept| kept.metadata.name != event.metadata.name);
        if reasons.is_empty() {
            self.warnings.remove(uid);
        }
        Reach::Objects(vec![uid.clone()])
    }

    fn set_slice(&mut self, service: ServiceRef, slice: String, ready: Option<bool>) -> Reach {
        let before = self.has_ready_endpoint(&service);
        let slices = self.endpoints.entry(service.clone()).or_default();
        match ready {
            Some(ready) => slices.insert(slice, ready),
            None => slices.remove(&slice),
        };
        if slices.is_empty() {
            self.endpoints.remove(&service);
        }
        let matters = before != self.has_ready_endpoint(&service)
            && self.webhooks().any(|(_, _, webhook)| webhook.client_config.service.as_ref() == Some(&service));
        if matters { self.admission_changed() } else { Reach::NOTHING }
    }
}
