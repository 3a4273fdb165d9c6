//! Job retrying forever
//!
//! Pod after Pod of a Job has failed, four rounds or more with no success, and neither a limit nor a deadline will end that
//! within an hour: `backoffLimit` is far off, or `podFailurePolicy` ignores the failures. Read the last Pod's log. Pods
//! that were disrupted do not count, and a Pod that has outlasted the failed ones puts the finding off.

use super::prelude::*;
use super::shared::backoff::LONGEST_OF_JOB_SECONDS;
use crate::time::{Time, after, shifted};
use crate::view::{Condition, Phase};

pub(super) const CAUSE: Definition = Definition {
    rules: &[Rule::Job(JobState::Live, |case, job, _| rule(case, job))],
    needs: &[Kind::PersistentVolumeClaim],
    obstacle: Obstacle::Workload,
    remedies: &[Remedy::DeleteJob],
    commands: |_, problem| {
        [Step::Describe]
            .into_iter()
            .chain(problem.pod_at_fault.map(|pod| Step::DescribeOther(pod.reference())))
            .collect()
    },
    advice: Advice {
        summary: "Pod after Pod of {object} fails, and no limit will end that soon.",
        fix: "Read the log of the last Pod that failed, and fix what it needs. The next retry then succeeds. If the \
              template is wrong, {correct}.",
        avoid: "Do not delete it before reading a log, which goes with its Pod. Deleting a CronJob's Job starts its \
                missed run at once.",
        lasting_fix: "Lower backoffLimit, have podFailurePolicy ignore only disruptions, or set activeDeadlineSeconds.",
        runbook: "https://kubernetes.io/docs/concepts/workloads/controllers/job/#handling-pod-and-container-failures",
    },
    ..Definition::ANY_OBJECT
};

const LEAST_ROUNDS: i64 = 4;
/// A Job that will give up within this many of the longest backoffs is only retrying.
const NEAR_END_ROUNDS: i64 = 6;
/// A Pod that has run for this long, and for twice as long as any that failed, is taken to be the one that works.
const RECOVERED_SECONDS: i64 = 600;

fn rule<'a>(case: Case<'a>, job: &'a Job) -> Option<Assessment<'a>> {
    (!job.spec.suspend && !job.is_managed_elsewhere()).then_some(())?;
    let pods = case.family.pods();
    let last_success =
        pods.clone().filter(|pod| pod.status.phase == Phase::Succeeded).filter_map(Pod::last_progress).max();
    let is_own_fault =
        |pod: &Pod| Condition::find(&pod.status.conditions, "DisruptionTarget").is_none_or(|it| !it.holds);
    let failed = pods.clone().filter(|pod| pod.status.phase == Phase::Failed && pod.last_progress() > last_success);
    let (failed, disrupted): (Vec<&Pod>, Vec<&Pod>) = failed.partition(|pod| is_own_fault(pod));
    let last = *failed.iter().max_by_key(|pod| pod.last_progress())?;
    let (seen, counted) = (failed.len() as i64, job.status.failed.unwrap_or(0));
    // Failed Pods are often pruned.
    let has_only_failed = job.status.succeeded.unwrap_or(0) == 0 && last_success.is_none() && disrupted.is_empty();
    let (count, width) =
        (if has_only_failed { seen.max(counted) } else { seen }, job.spec.parallelism.unwrap_or(1).max(1));
    let is_uncounted = job.spec.pod_failure_policy && seen - counted >= LEAST_ROUNDS.saturating_mul(width);
    let rounds_left = match job.spec.backoff_limit_per_index {
        Some(limit) => limit.saturating_sub(count / width),
        None => job.spec.backoff_limit.unwrap_or(6).saturating_sub(counted) / width,
    };
    let soon = shifted(case.now, NEAR_END_ROUNDS * LONGEST_OF_JOB_SECONDS);
    let ends_soon =
        (rounds_left <= NEAR_END_ROUNDS && !is_uncounted) || job.deadline().is_some_and(|deadline| deadline <= soon);
    (count / width >= LEAST_ROUNDS && !ends_soon).then_some(())?;

    let lifetime = |pod: &&Pod| Some((pod.last_progress()? - pod.metadata.creation_timestamp?).num_seconds());
    let hopeful_after = failed.iter().filter_map(lifetime).max().unwrap_or(0).saturating_mul(2).max(60);
    let current: Option<Time> =
        pods.filter(|pod| !pod.is_finished()).filter_map(|pod| pod.metadata.creation_timestamp).min();
    let review_at = match current
        .map(|began| [hopeful_after, hopeful_after.max(RECOVERED_SECONDS)].map(|time| shifted(began, time)))
    {
        Some([_, recovered]) if case.now >= recovered => return None,
        Some([hopeful, recovered]) if case.now >= hopeful => {
            return Some(Assessment::Unknown(
                "its Pods were failing, and the present one has lasted longer",
                Some(recovered),
            ));
        }
        Some([hopeful, _]) => hopeful,
        // After that, it is the controller that has stopped.
        None => after(
            shifted(last.last_progress()?, LONGEST_OF_JOB_SECONDS),
            case.threshold(&Cause::JobControllerStalled, &job.metadata),
        ),
    };
    (review_at > case.now).then_some(())?;
    let first = failed.iter().filter_map(|pod| pod.last_progress()).min();
    let since = job.status.start_time.filter(|_| count > seen).or(first)?;
    let mut problem = Problem::new(AnyObject::Job(job), Cause::JobRetryingForever, Confidence::Likely, since);
    let exit_code =
        last.statuses().filter_map(|status| status.state.terminated.as_ref()?.exit_code).find(|code| *code != 0);
    problem.has(Fact::PodsFailed { count, exit_code });
    problem.has(match job.spec.backoff_limit_per_index {
        _ if is_uncounted => Fact::FailuresNotCounted(counted),
        Some(limit) => Fact::Value("spec.backoffLimitPerIndex", limit.to_string()),
        None => Fact::Value("spec.backoffLimit", job.spec.backoff_limit.unwrap_or(6).to_string()),
    });
    (problem.review_at, problem.pod_at_fault) = (Some(review_at), Some(last));
    Some(problem.into())
}
