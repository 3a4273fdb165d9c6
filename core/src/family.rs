//! A Job and its Pods, a CronJob, or a lone Pod: the unit of diagnosis.

use std::collections::{BTreeMap, HashMap};

use crate::finding::ObjectRef;
use crate::lookup::{Probe, ProbeResult};
use crate::time::Time;
use crate::view::{CronJob, Job, Kind, Pod};

#[derive(Debug, Default)]
pub struct Family {
    pub(crate) namespace: String,
    pub(crate) cron_job: Option<Box<CronJob>>,
    pub(crate) job: Option<Box<Job>>,
    /// In the order of their UIDs. Most families have one, and a map's first node has room for eleven.
    #[expect(clippy::vec_box, reason = "a Pod is large, and an insertion moves those after it")]
    pods: Vec<Box<Pod>>,
    /// The members that exist and could not be read, by UID.
    pub(crate) unreadable: BTreeMap<String, Kind>,
    /// Progress that no object shows: a child's departure, a change to the Job's spec, or a lifted gate.
    pub(crate) progressed_at: Option<Time>,
    /// Jobs and Nodes that a read has found not to exist.
    pub(crate) gone: Vec<ObjectRef>,
    pub(crate) probes: HashMap<Probe, Probed>,
}

#[derive(Debug)]
pub(crate) struct Probed {
    pub result: ProbeResult,
    pub at: Time,
    /// Admission's epoch at that time.
    pub epoch: u64,
}

impl Family {
    pub(crate) fn new(namespace: String) -> Self {
        Self { namespace, ..Self::default() }
    }

    pub fn cron_job(&self) -> Option<&CronJob> {
        self.cron_job.as_deref()
    }

    pub fn job(&self) -> Option<&Job> {
        self.job.as_deref()
    }

    pub fn pod(&self, uid: &str) -> Option<&Pod> {
        self.place_of(uid).ok().map(|place| &*self.pods[place])
    }

    pub fn pods(&self) -> impl Iterator<Item = &Pod> + Clone {
        self.pods.iter().map(Box::as_ref)
    }

    pub(crate) fn put_pod(&mut self, pod: Box<Pod>) {
        match self.place_of(&pod.metadata.uid) {
            Ok(place) => self.pods[place] = pod,
            Err(place) => self.pods.insert(place, pod),
        }
    }

    pub(crate) fn remove_pod(&mut self, uid: &str) {
        if let Ok(place) = self.place_of(uid) {
            self.pods.remove(place);
        }
    }

    fn place_of(&self, uid: &str) -> Result<usize, usize> {
        self.pods.binary_search_by_key(&uid, |pod| &pod.metadata.uid)
    }

    /// The Job that the Pods name, whether or not it exists.
    pub(crate) fn named_job(&self) -> Option<ObjectRef> {
        self.pods().next()?.job()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.cron_job.is_none() && self.job.is_none() && self.pods.is_empty() && self.unreadable.is_empty()
    }
}
