//! Live Jobs that should have a Pod at work, and have none.

use super::backoff::LONGEST_OF_JOB_SECONDS;
use crate::case::Case;
use crate::cause::{Cause, Confidence, Sign};
use crate::context::Coverage;
use crate::evidence::Fact;
use crate::problem::Problem;
use crate::time::{Time, shifted};
use crate::view::{AnyObject, Event, Job, Kind, Phase, Pod};

/// `explain` adds what is particular to the cause.
pub fn problem<'a>(
    case: Case<'a>,
    job: &'a Job,
    cause: Cause,
    confidence: Confidence,
    explain: impl FnOnce(&mut Problem<'a>),
) -> Option<Problem<'a>> {
    let is_idle_on_purpose = job.spec.suspend || job.spec.parallelism == Some(0);
    let has_had_pods = job.status.active.max(job.status.failed).max(job.status.succeeded) > Some(0);
    if is_idle_on_purpose
        || !case.sees_every_pod()
        || case.family.pods().any(|pod| !pod.is_finished())
        || (case.is_in_a_file_of_owners() && has_had_pods)
    {
        return None;
    }
    let failed_pods = case.family.pods().filter(|pod| pod.status.phase == Phase::Failed).count() as i64;
    // With a limit per index, the status does not yet count the failures that are being backed off from.
    let failures = if job.spec.backoff_limit_per_index.is_some() && failed_pods > 0 {
        i64::MAX
    } else {
        job.status.failed.unwrap_or(0).max(failed_pods)
    };
    let backoff = if failures > 0 { (5 << failures.min(8)).min(LONGEST_OF_JOB_SECONDS) } else { 0 };
    let mut problem = Problem::new(AnyObject::Job(job), cause, confidence, shifted(last_change(case, job)?, backoff));
    problem.has(Fact::NoActivePod(job.status.active.unwrap_or(0)));
    explain(&mut problem);
    if has_had_pods && case.family.pods().next().is_none() && case.context.coverage(Kind::Pod) == Coverage::Dump {
        problem.has(Fact::NoPodInFile);
    }
    problem.signs.push(Sign::NoPods);
    Some(problem)
}

/// Each retry is a new event, so the event's age says nothing of the wait. One from before the last Pod is stale.
pub fn failed_create<'a>(case: Case<'a>, job: &Job) -> Option<&'a Event> {
    let event = case.context.warning(&job.metadata.uid, &["FailedCreate"])?;
    let last_created = case.family.pods().filter_map(|pod| pod.metadata.creation_timestamp).max();
    (event.last_seen() >= last_created).then_some(event)
}

pub fn last_change(case: Case<'_>, job: &Job) -> Option<Time> {
    let conditions = job.status.conditions.iter().map(|condition| condition.last_transition_time);
    let pods = case.family.pods().map(Pod::last_progress);
    [job.metadata.creation_timestamp, job.status.start_time, case.family.progressed_at]
        .into_iter()
        .chain(conditions)
        .chain(pods)
        .max()
        .flatten()
}
