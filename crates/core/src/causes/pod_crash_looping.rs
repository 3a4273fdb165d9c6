//! Crash loop
//!
//! A container has crashed three times or more, each within ten minutes of starting, and no backoff limit or deadline
//! will end that within half an hour. Read its last log, and lower the limit. A container's own `restartPolicy` and
//! `restartPolicyRules` override its Pod's, so one that is restarted after exiting with 0 counts too.

use chrono::TimeDelta;

use super::prelude::*;
use super::shared::{backoff, node};
use crate::kubectl::shell_word;
use crate::reason::Reason;
use crate::time::{Time, shifted};
use crate::view::{ContainerStatus, Phase, RestartPolicy, Terminated};

pub(super) const CAUSE: Definition = Definition {
    rules: &[Rule::Pod(PodState::Live, |case, pod| {
        pod.statuses().filter(|_| node::is_status_current(case, pod)).find_map(|status| crash_loop(case, pod, status))
    })],
    needs: &[Kind::PersistentVolumeClaim],
    obstacle: Obstacle::Workload,
    remedies: &[Remedy::DeleteJob],
    commands,
    advice: Advice {
        summary: "{object} keeps exiting and restarting, and no limit will end that soon.",
        fix: "Read the last run's log and fix what it needs. If the template is wrong, {correct}.",
        avoid: "Do not delete it before reading the log, which goes with the Pod. Deleting a CronJob's Job starts its \
                missed run at once.",
        lasting_fix: "Lower backoffLimit, or set activeDeadlineSeconds, so that a broken run fails.",
        runbook: "https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#container-restarts",
    },
    ..Definition::DEFAULT
};

pub(super) const LOOP_RESTARTS: i64 = 3;
/// The kubelet forgets a container's crashes once it has run for this long.
const RECOVERED_AFTER: TimeDelta = TimeDelta::minutes(10);
/// A Job that will give up within this many of the longest backoffs is only retrying.
const NEAR_END_RESTARTS: i64 = 6;

fn crash_loop<'a>(case: Case<'a>, pod: &'a Pod, status: &'a ContainerStatus) -> Option<Assessment<'a>> {
    let restarts = status.restart_count.filter(|count| *count >= LOOP_RESTARTS)?;
    let is_needed =
        pod.status.phase == Phase::Pending || pod.spec.containers.iter().any(|container| container.name == status.name);
    // An earlier run that failed was restarted, whatever the policy seems to say.
    let is_restarted = |run: &&Terminated| {
        (status.state.terminated.is_none() && !run.is_success())
            || pod.container(&status.name).is_some_and(|container| pod.restarts_after(container, run))
    };
    let crash = status.last_run().filter(|_| is_needed).filter(is_restarted)?;
    let crashed_at = crash.finished_at?;
    let lasted =
        crash.started_at.filter(|start| start.timestamp() > 0).map_or(TimeDelta::zero(), |start| crashed_at - start);
    if lasted >= RECOVERED_AFTER || ends_soon(case, pod) {
        return None;
    }
    // Restarts are not progress, so the clock runs from about when the loop began.
    let backoffs: i64 = (0..restarts.min(100_000)).map(backoff::of_container_seconds).sum();
    let since = pod.status.start_time.map_or(crashed_at, |start| start.max(shifted(crashed_at, -backoffs)));
    // A Pod that runs for months gathers restarts from long ago. While it is ready, they show no loop.
    let is_recovering = pod.is_ready() && pod.status.start_time.is_some_and(|start| start < shifted(since, -backoffs));
    if !pod.is_batch() && is_recovering {
        return Some(Assessment::Unknown("it has restarted, and is ready now", Some(shifted(crashed_at, 900))))
            .filter(|_| case.now < shifted(crashed_at, 900));
    }
    let mut problem = Problem::new(AnyObject::Pod(pod), Cause::PodCrashLooping, Confidence::Likely, since);
    if let Some(started) = status.state.running.as_ref().and_then(|run| run.started_at) {
        // This run may be the one that works.
        let [hopeful, recovered] =
            [(lasted * 2).max(TimeDelta::minutes(1)), RECOVERED_AFTER].map(|time| shifted(started, time.num_seconds()));
        if case.now >= recovered {
            return None;
        } else if case.now >= hopeful {
            return Some(Assessment::Unknown(
                "it was crashing, and its present run has lasted longer",
                Some(recovered),
            ));
        }
        problem.review_at = Some(hopeful.min(recovered));
    }
    problem.reason = (crash.is_success() && pod.is_batch()).then_some(Reason::RestartsAfterSuccess);
    let exit_code = crash.exit_code.unwrap_or(0);
    problem.has(Fact::Restarted { name: &status.name, times: restarts, exit_code, reason: &crash.reason });
    match case.family.job() {
        Some(job) => {
            let limit = job.spec.backoff_limit.unwrap_or(6);
            problem.saw(job.reference(), Fact::Value("spec.backoffLimit", limit.to_string()));
        }
        None if pod.is_batch() => problem.has(Fact::RestartsWithoutJob),
        None => {}
    }
    node::note_stale_status(case, pod, &mut problem);
    Some(problem.into())
}

fn ends_soon(case: Case<'_>, pod: &Pod) -> bool {
    let soon: Time = shifted(case.now, NEAR_END_RESTARTS * backoff::LONGEST_OF_CONTAINER_SECONDS);
    let own_deadline =
        pod.status.start_time.zip(pod.spec.active_deadline_seconds).map(|(start, seconds)| shifted(start, seconds));
    let job = case.family.job();
    let restarts = pod.statuses().filter_map(|status| status.restart_count).fold(0, i64::saturating_add);
    // The Job counts restarts only under OnFailure, and so not those of a native sidecar under Never.
    let limit = job
        .filter(|_| pod.spec.restart_policy == RestartPolicy::OnFailure)
        .map(|job| job.spec.backoff_limit.unwrap_or(6));
    limit.is_some_and(|limit| limit.saturating_sub(restarts) <= NEAR_END_RESTARTS)
        || [own_deadline, job.and_then(|job| job.deadline())].into_iter().flatten().any(|deadline| deadline <= soon)
}

fn commands(case: Case<'_>, problem: &Problem<'_>) -> Vec<Step> {
    let logs = problem.evidence.iter().filter_map(|(_, fact)| {
        let Fact::Restarted { name, .. } = fact else { return None };
        let flags = format!("-c {} --previous", shell_word(name));
        Some(Step::Run(Some(case.context.kubectl.read("logs", &problem.root.reference(), &flags))))
    });
    logs.chain([Step::GiveUp]).collect()
}
