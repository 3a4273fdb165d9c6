//! A Job and its Pods, or a lone Pod: the unit of diagnosis.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::finding::ObjectRef;
use crate::lookup::{Probe, ProbeResult};
use crate::time::Time;
use crate::view::{Job, Pod};

#[derive(Debug, Default)]
pub struct Family {
    pub(crate) job: Option<Box<Job>>,
    /// By UID.
    pub(crate) pods: BTreeMap<String, Box<Pod>>,
    /// The UIDs of members that exist and could not be read.
    pub(crate) unreadable: BTreeSet<String>,
    /// A Pod's departure is progress that no remaining object shows.
    pub(crate) pod_left_at: Option<Time>,
    pub(crate) job_confirmed_gone: bool,
    pub(crate) probes: HashMap<Probe, Probed>,
}

#[derive(Debug)]
pub(crate) struct Probed {
    pub result: ProbeResult,
    pub at: Time,
    /// The context's `admission_epoch` at that time.
    pub epoch: u64,
}

impl Family {
    pub fn job(&self) -> Option<&Job> {
        self.job.as_deref()
    }

    pub fn pod(&self, uid: &str) -> Option<&Pod> {
        self.pods.get(uid).map(Box::as_ref)
    }

    pub fn pods(&self) -> impl Iterator<Item = &Pod> {
        self.pods.values().map(Box::as_ref)
    }

    pub fn namespace(&self) -> &str {
        let metadata = self.job().map(|job| &job.metadata).or_else(|| Some(&self.pods().next()?.metadata));
        metadata.map_or("", |metadata| &metadata.namespace)
    }

    /// The Job that the Pods name, whether or not it exists.
    pub(crate) fn named_job(&self) -> Option<ObjectRef> {
        self.pods().next()?.job()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.job.is_none() && self.pods.is_empty() && self.unreadable.is_empty()
    }
}
