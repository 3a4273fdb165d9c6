use std::time::Duration;

use super::Lead;
use crate::context::{Context, Coverage};
use crate::family::Family;
use crate::finding::ObjectRef;
use crate::lookup::{Probe, ProbeResult};
use crate::thresholds::Thresholds;
use crate::time::{Time, after};
use crate::view::{Job, Kind, Meta};

/// A policy engine's rules change without any change to its webhook configuration.
const PROBE_AGAIN_AFTER: Duration = Duration::from_secs(5 * 60);

/// Everything that a diagnosis or a guard may look at.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The UID of the Job, or of the lone Pod.
    pub key: &'a str,
    pub family: &'a Family,
    pub context: &'a Context,
    pub thresholds: &'a Thresholds,
    pub now: Time,
}

/// What is known of a family's Job.
pub(crate) enum Owner<'a> {
    /// The Pod names none.
    None,
    Job(&'a Job),
    /// A read found no Job with this UID, or a file has none.
    Gone(ObjectRef),
    /// Missing from a complete list, which may only be lagging.
    Unlisted(ObjectRef),
    /// Unreadable, or Jobs could not be listed.
    Unknown(ObjectRef),
}

impl<'a> Case<'a> {
    /// The metadata of the member that has this UID.
    pub fn metadata(&self, uid: &str) -> Option<&'a Meta> {
        let job = self.family.job().map(|job| &job.metadata).filter(|job| job.uid == uid);
        job.or_else(|| Some(&self.family.pod(uid)?.metadata))
    }

    pub(crate) fn owner(&self) -> Owner<'a> {
        if let Some(job) = self.family.job() {
            return Owner::Job(job);
        }
        let Some(job) = self.family.named_job() else { return Owner::None };
        match self.context.coverage(Kind::Job) {
            _ if self.family.unreadable.contains(self.key) => Owner::Unknown(job),
            _ if self.family.job_confirmed_gone => Owner::Gone(job),
            Coverage::Dump => Owner::Gone(job),
            Coverage::Complete => Owner::Unlisted(job),
            Coverage::Unknown => Owner::Unknown(job),
        }
    }

    /// Whether a Pod that is not in the family can be taken not to exist.
    pub(crate) fn sees_every_pod(&self) -> bool {
        self.context.coverage(Kind::Pod) != Coverage::Unknown && self.family.unreadable.is_empty()
    }

    pub(crate) fn deadline(&self, lead: &Lead<'_>) -> Time {
        after(lead.since, lead.patience.unwrap_or(self.thresholds.stuck_after))
    }

    pub(crate) fn is_due(&self, lead: &Lead<'_>) -> bool {
        self.deadline(lead) <= self.now
    }

    pub(super) fn probe_result(&self, probe: &Probe) -> Option<&'a ProbeResult> {
        self.family.probes.get(probe).map(|probed| &probed.result)
    }

    /// When the probe is due again, or `None` if it has never run.
    pub(super) fn probe_expiry(&self, probe: &Probe) -> Option<Time> {
        let probed = self.family.probes.get(probe)?;
        let is_current = probed.epoch == self.context.admission_epoch;
        Some(if is_current { after(probed.at, PROBE_AGAIN_AFTER) } else { probed.at })
    }
}
