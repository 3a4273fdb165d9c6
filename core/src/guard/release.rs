//! `release-finalizer`. Releasing a Pod that a live Job has not recorded makes the Job replace it,
//! so its work runs twice.

use super::{Ruling, TOO_EARLY, Write, allowed, refused};
use crate::diagnosis::{Case, Owner, Reading, finalizer};
use crate::time::after;
use crate::view::{Job, Outcome, Pod};

pub(super) fn check(case: Case<'_>, pod: &Pod) -> Ruling {
    match case.owner() {
        Owner::Job(job) if job.is_live() => of_live_job(case, job, pod),
        _ if !pod.is_tracked() => Ruling::Unneeded,
        Owner::Unknown(_) | Owner::Unlisted(_) => refused("its Job could not be read"),
        Owner::None if pod.metadata.controller().is_some() => refused("it belongs to a controller other than a Job"),
        _ => match finalizer::read(case, pod) {
            Some(Reading::Suspect(lead)) if case.is_due(&lead) => allowed(
                Write::ReleaseFinalizer,
                "its Job is gone, finished or being deleted, and starts no more Pods",
                [],
            ),
            _ => refused(TOO_EARLY),
        },
    }
}

fn of_live_job(case: Case<'_>, job: &Job, pod: &Pod) -> Ruling {
    let contradicted = job.contradicted_by(pod);
    if !pod.is_tracked() && contradicted.is_none() {
        return Ruling::Unneeded;
    }
    if !pod.is_finished() {
        return refused("the Pod is still running and its Job is live, so the work would run twice");
    }
    if !job.has_recorded(pod) {
        return refused("its live Job has not recorded the Pod, so the work would run twice");
    }
    if finalizer::overdue_since(pod).is_none_or(|since| after(since, case.thresholds.stuck_after) > case.now) {
        return refused(TOO_EARLY);
    }
    let write = if pod.is_tracked() { Write::ReleaseFinalizer } else { Write::NudgeJob };
    let rerun = (contradicted == Some(Outcome::Failed))
        .then(|| "the Pod succeeded but is recorded as failed, so its work can run again".to_owned());
    allowed(write, "its Job has already recorded the Pod", [rerun])
}
