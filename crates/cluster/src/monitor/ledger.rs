use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use unstick_core::cause::Cause;
use unstick_core::finding::{Finding, ObjectRef};
use unstick_core::protocol::{Observation, OpenFinding};
use unstick_core::time::{Time, after};

/// What the server holds open, by root UID. It keeps a hash of each finding and not the finding.
#[derive(Default)]
pub(super) struct Ledger {
    entries: HashMap<String, Entry>,
    hasher: RandomState,
}

struct Entry {
    open: OpenFinding,
    /// `None` for a finding of an earlier session.
    fingerprint: Option<u64>,
    /// Since when the diagnosis has given another cause or culprit.
    differs_since: Option<Time>,
    /// A remedy has changed the object since.
    was_written: bool,
}

impl Entry {
    fn new(open: OpenFinding, fingerprint: Option<u64>) -> Self {
        Self { open, fingerprint, differs_since: None, was_written: false }
    }
}

pub(super) enum Decision {
    Report(Observation),
    Unchanged,
    HoldUntil(Time),
}

impl Ledger {
    pub fn adopt(&mut self, open: Vec<OpenFinding>) {
        self.entries = open.into_iter().map(|open| (open.object.uid.clone(), Entry::new(open, None))).collect();
    }

    pub fn note_write(&mut self, uid: &str) {
        self.entries.get_mut(uid).into_iter().for_each(|entry| entry.was_written = true);
    }

    pub fn forget_report(&mut self, uid: &str) {
        self.entries.get_mut(uid).into_iter().for_each(|entry| entry.fingerprint = None);
    }

    pub fn uids(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn root(&self, uid: &str) -> Option<&ObjectRef> {
        self.entries.get(uid).map(|entry| &entry.open.object)
    }

    pub fn cause(&self, uid: &str) -> Option<&Cause> {
        self.entries.get(uid).map(|entry| &entry.open.cause)
    }

    pub fn clear(&mut self, uid: &str) -> Option<Observation> {
        self.entries.remove_entry(uid).map(|(uid, _)| Observation::Cleared { uid })
    }

    /// `sees_all` is whether every kind could be listed.
    pub fn record(&mut self, finding: Finding, threshold: Duration, sees_all: bool, now: Time) -> Decision {
        let fingerprint = Some(self.hasher.hash_one(&finding));
        if let Some(Entry { open, fingerprint: known, differs_since, was_written }) =
            self.entries.get_mut(&finding.object.uid)
        {
            let is_same = (&open.cause, &open.culprit) == (&finding.cause, &finding.culprit);
            let is_sharper = finding.confidence > open.confidence
                && (open.cause == Cause::Unexplained || finding.cause == Cause::AdmissionBlocked);
            let is_new_trouble = finding.stuck_since > open.stuck_since || *was_written;
            if !is_same && !sees_all && finding.confidence < open.confidence {
                // A failed list proves nothing.
                return Decision::Unchanged;
            }
            // Once a cause is fixed, the object stays until its controller retries. That wait must
            // not rewrite the finding, so another cause has to last a threshold of its own.
            if !is_same && !is_sharper && !is_new_trouble {
                let believed = after(*differs_since.get_or_insert(now), threshold);
                if believed > now {
                    return Decision::HoldUntil(believed);
                }
            }
            *differs_since = None;
            if *known == fingerprint {
                return Decision::Unchanged;
            }
        }
        let Finding { object, cause, culprit, confidence, stuck_since, .. } = finding.clone();
        let open = OpenFinding { object, cause, culprit, confidence, stuck_since };
        self.entries.insert(open.object.uid.clone(), Entry::new(open, fingerprint));
        Decision::Report(Observation::Stuck { finding: Box::new(finding) })
    }
}
