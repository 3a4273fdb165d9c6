//! Finished Jobs that nothing deletes.

use super::{Case, Lead, Reading, Root};
use crate::cause::{Cause, Confidence};
use crate::lookup::FreeingWrite;
use crate::remedy::Remedy;
use crate::time::{shifted, stamp};
use crate::view::Job;

pub(crate) fn read<'a>(case: Case<'a>, job: &'a Job) -> Reading<'a> {
    let (Some(ending), Some(finished)) = (job.ending(), job.finished_at()) else { return Reading::Well };
    let root = Root::Job(job);
    let mut lead = Lead::new(Cause::FinishedNotCleaned, Confidence::Confirmed, finished);
    lead.saw(root, "status.conditions", format!("{} since {}", ending.kind, stamp(finished)));
    match job.spec.ttl_seconds_after_finished {
        Some(ttl) => {
            lead.since = shifted(finished, ttl);
            lead.saw(root, "spec.ttlSecondsAfterFinished", format!("{ttl}, which ran out at {}", stamp(lead.since)));
            lead.freed_by(root, FreeingWrite::Delete);
        }
        None if job.metadata.owner_references.is_empty() && job.gitops_tool().is_none() => {
            lead.patience = Some(case.thresholds.finished_after);
            lead.saw(root, "spec.ttlSecondsAfterFinished", "is not set, and the Job has no owner");
        }
        None => return Reading::Well,
    }
    if !case.is_due(&lead) {
        // The Job has ended, so whatever was wrong with it before is over.
        return Reading::WellUntil(case.deadline(&lead));
    }
    lead.remedy = Some((Remedy::DeleteFinished, vec![root]));
    lead.into()
}
