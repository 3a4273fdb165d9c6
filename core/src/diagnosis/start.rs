//! Pods that are meant to end and never begin.

use super::run::LOOP_RESTARTS;
use super::{Case, Lead, Reading, Root};
use crate::cause::{Cause, Confidence, Sign};
use crate::time::shifted;
use crate::view::{Condition, Event, Phase, Pod};

/// Reasons for waiting that are no fault, or are the crash loop's.
const ORDINARY_WAITS: [&str; 4] = ["", "ContainerCreating", "PodInitializing", "CrashLoopBackOff"];
const START_WARNINGS: [&str; 6] = [
    "FailedMount",
    "FailedAttachVolume",
    "FailedMapVolume",
    "FailedCreatePodSandBox",
    "NetworkNotReady",
    "FailedCreatePodContainer",
];

/// The kubelet repeats these every few minutes for as long as the fault lasts.
const WARNING_LASTS_SECONDS: i64 = 12 * 60;

/// `None` for a Pod that has started.
pub(super) fn read<'a>(case: Case<'a>, pod: &'a Pod) -> Option<Reading<'a>> {
    let lead = match pod.spec.node_name.as_str() {
        _ if !pod.is_batch() || pod.is_gated() => return Some(Reading::Well),
        "" if pod.status.phase == Phase::Pending => unscheduled(case, pod),
        _ if is_starting(pod) => cannot_start(case, pod),
        _ => return None,
    };
    Some(lead.map_or(Reading::NO_CLOCK, Reading::from))
}

fn is_starting(pod: &Pod) -> bool {
    let mut waits = pod.statuses().filter_map(|status| status.state.waiting.as_ref());
    let is_working = pod.running_containers().any(|status| !pod.is_native_sidecar(&status.name));
    let is_restarting = pod.statuses().any(|status| {
        let is_backing_off = status.state.waiting.as_ref().is_some_and(|wait| wait.reason == "CrashLoopBackOff");
        let has_crashed = status.state.terminated.as_ref().is_some_and(|ending| !ending.is_success());
        is_backing_off || has_crashed || (status.state.running.is_some() && status.restart_count >= Some(LOOP_RESTARTS))
    });
    waits.any(|wait| !ORDINARY_WAITS.contains(&wait.reason.as_str()))
        || (pod.status.phase == Phase::Pending && !is_working && !is_restarting)
}

fn unscheduled<'a>(case: Case<'a>, pod: &'a Pod) -> Option<Lead<'a>> {
    // While its Job's other Pods get their turns, this one is only in a queue.
    let turns =
        case.family.pods().filter(|other| other.status.phase == Phase::Succeeded).filter_map(Pod::last_progress).max();
    let mut lead = Lead::new(
        Root::Pod(pod),
        Cause::PodUnschedulable,
        Confidence::Confirmed,
        pod.last_progress().max(turns).max(case.family.progressed_at)?,
    );
    match Condition::find(&pod.status.conditions, "PodScheduled").filter(|condition| !condition.holds) {
        Some(condition) => lead
            .has("status.conditions", condition.hints.after(&format!("PodScheduled is False: {}", condition.reason))),
        None => {
            lead.confidence = Confidence::Likely;
            lead.has("spec.nodeName", "is not set, and no scheduler has said why");
        }
    }
    if !matches!(pod.spec.scheduler_name.as_str(), "" | "default-scheduler") {
        lead.confidence = Confidence::Possible;
        lead.has("spec.schedulerName", format!("{}, which may only be keeping it in a queue", pod.spec.scheduler_name));
    }
    Some(lead)
}

fn cannot_start<'a>(case: Case<'a>, pod: &'a Pod) -> Option<Lead<'a>> {
    // A neighbour's restarts are not progress.
    let is_restarting = pod.statuses().any(|status| status.restart_count > Some(0));
    let since =
        pod.status.start_time.filter(|_| is_restarting && pod.status.phase == Phase::Pending).or(pod.last_progress())?;
    let mut lead = Lead::new(Root::Pod(pod), Cause::PodCannotStart, Confidence::Confirmed, since);
    for status in pod.statuses() {
        if let Some(wait) = status.state.waiting.as_ref().filter(|wait| !ORDINARY_WAITS.contains(&wait.reason.as_str()))
        {
            let is_init = pod.spec.init_containers.iter().any(|init| init.name == status.name);
            let field = if is_init { "status.initContainerStatuses" } else { "status.containerStatuses" };
            // The kubelet goes back and forth between these two, and the finding should not.
            let reason = wait.reason.replace("ErrImagePull", "ImagePullBackOff");
            lead.has(field, wait.hints.after(&format!("{} waits: {reason}", status.name)));
        }
    }
    let stale_at = |event: &Event| event.last_seen().map(|time| shifted(time, WARNING_LASTS_SECONDS));
    if let Some(event) = case
        .context
        .warning(&pod.metadata.uid, &START_WARNINGS)
        .filter(|event| stale_at(event).is_none_or(|time| time > case.now))
    {
        lead.review_at = stale_at(event);
        lead.has("", event.hints.after(&format!("has a {} event", event.reason)));
    }
    if !lead.evidence.is_empty() {
        return Some(lead);
    }
    lead.has("status.phase", "Pending, with no recent error on record. It may be pulling a large image");
    lead.cannot_tell_from([Cause::Unexplained]);
    if case.context.node(&pod.spec.node_name).is_some_and(|node| !node.is_ready()) {
        lead.saw(pod.node(), "status.conditions", "Ready is not True");
        lead.blame("node", &pod.spec.node_name);
    }
    for init in &pod.spec.init_containers {
        let sign = if pod.is_native_sidecar(&init.name) { Sign::NativeSidecar } else { Sign::InitContainers };
        lead.signs.extend((!lead.signs.contains(&sign)).then_some(sign));
    }
    Some(lead)
}
