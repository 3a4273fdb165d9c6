use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use unstick_core::cause::Cause;
use unstick_core::finding::Finding;
use unstick_core::protocol::{Observation, OpenFinding};
use unstick_core::thresholds::Thresholds;
use unstick_core::time::{Time, after};

/// What the server holds open, by root UID. It keeps a hash of each finding and not the finding.
#[derive(Default)]
pub(super) struct Ledger {
    entries: HashMap<String, Entry>,
    hasher: RandomState,
}

struct Entry {
    kind: String,
    cause: Cause,
    /// `None` for a finding of an earlier session.
    fingerprint: Option<u64>,
    other_cause_since: Option<Time>,
}

pub(super) enum Verdict {
    Report(Observation),
    Unchanged,
    HoldUntil(Time),
}

impl Ledger {
    pub fn adopt(&mut self, open: Vec<OpenFinding>) {
        let entry =
            |OpenFinding { kind, uid, cause }| (uid, Entry { kind, cause, fingerprint: None, other_cause_since: None });
        self.entries = open.into_iter().map(entry).collect();
    }

    pub fn uids(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn kind_of(&self, uid: &str) -> Option<&str> {
        self.entries.get(uid).map(|entry| entry.kind.as_str())
    }

    pub fn clear(&mut self, uid: &str) -> Option<Observation> {
        self.entries.remove_entry(uid).map(|(uid, _)| Observation::Cleared { uid })
    }

    pub fn record(&mut self, finding: Finding, thresholds: &Thresholds, now: Time) -> Verdict {
        let fingerprint = Some(self.hasher.hash_one(&finding));
        if let Some(entry) = self.entries.get_mut(&finding.object.uid) {
            // Once a cause is mended, the object stays until its controller retries. That wait must
            // not rewrite the finding, so another cause has to last a threshold of its own.
            let is_sharper = entry.cause == Cause::Unexplained || finding.cause == Cause::AdmissionBlocked;
            if entry.cause != finding.cause && !is_sharper {
                let believed = after(*entry.other_cause_since.get_or_insert(now), thresholds.stuck_after);
                if believed > now {
                    return Verdict::HoldUntil(believed);
                }
            }
            entry.other_cause_since = None;
            if entry.fingerprint == fingerprint {
                return Verdict::Unchanged;
            }
        }
        let entry = Entry {
            kind: finding.object.kind.clone(),
            cause: finding.cause.clone(),
            fingerprint,
            other_cause_since: None,
        };
        self.entries.insert(finding.object.uid.clone(), entry);
        Verdict::Report(Observation::Stuck { finding: Box::new(finding) })
    }
}
