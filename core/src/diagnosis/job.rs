//! Jobs that are stuck in their own right, and not behind one of their Pods.

use super::{Case, Lead, Reading, Root, finalizer, finished};
use crate::cause::{Cause, Confidence};
use crate::lookup::FreeingWrite;
use crate::remedy::Remedy;
use crate::time::stamp;
use crate::view::{Job, Phase, Pod, TRACKING_FINALIZER};

/// What the Job's rules need to know of its Pods' readings.
#[derive(Default)]
pub(super) struct PodReadings {
    any_suspect: bool,
    /// A Pod's finalizer cannot be removed, which holds up the controller's other work too.
    controller_is_blocked: bool,
}

impl PodReadings {
    pub fn note(&mut self, pod: &Pod, reading: &Reading<'_>) {
        if let Reading::Suspect(lead) = reading {
            self.any_suspect = true;
            self.controller_is_blocked |= pod.is_tracked() && lead.cause == Cause::AdmissionBlocked;
        }
    }
}

pub(super) fn read<'a>(case: Case<'a>, job: &'a Job, pods: &PodReadings) -> Reading<'a> {
    let reading = if job.is_live() {
        phase_flip(case, job)
            .or_else(|| unrecorded_pods(case, job).filter(|_| !pods.controller_is_blocked))
            .map(Reading::from)
    } else if pods.any_suspect {
        None
    } else if job.metadata.is_deleting() {
        deletion(case, job)
    } else {
        return finished::read(case, job);
    };
    reading.unwrap_or(if case.sees_every_pod() { Reading::Well } else { Reading::Unjudged })
}

/// The controller adds the Pod to the other list too, and the API refuses each such status as a duplicate.
fn phase_flip<'a>(case: Case<'a>, job: &'a Job) -> Option<Lead<'a>> {
    let flipped: Vec<_> = case.family.pods().filter_map(|pod| Some((pod, job.contradicted_by(pod)?))).collect();
    let (since, first) = flipped
        .iter()
        .filter_map(|(pod, _)| Some((finalizer::overdue_since(pod)?, *pod)))
        .min_by_key(|(since, _)| *since)?;
    let mut lead = Lead::new(Cause::PodPhaseFlip, Confidence::Confirmed, since);
    for (pod, recorded) in &flipped {
        let field = format!("status.uncountedTerminatedPods.{recorded}");
        lead.saw(job.reference(), &field, format!("lists Pod {}", pod.metadata.name));
        let phase = match pod.status.reason.as_str() {
            "" => pod.status.phase.to_string(),
            reason => format!("{} ({reason})", pod.status.phase),
        };
        lead.saw(pod.reference(), "status.phase", phase);
    }
    lead.culprit = Some(&first.spec.node_name).filter(|name| !name.is_empty()).map(|name| format!("node/{name}"));
    lead.pod_at_fault = Some(first);
    if let Some((pod, _)) = flipped.iter().find(|(pod, _)| pod.is_tracked()) {
        lead.freed_by(Root::Pod(pod), FreeingWrite::RemoveFinalizer(TRACKING_FINALIZER.to_owned()));
    }
    lead.remedy = Some((Remedy::ReleaseFinalizer, flipped.into_iter().map(|(pod, _)| Root::Pod(pod)).collect()));
    Some(lead)
}

fn unrecorded_pods<'a>(case: Case<'a>, job: &'a Job) -> Option<Lead<'a>> {
    // With a limit per index, a failed Pod keeps the finalizer by design until it is replaced.
    let is_retrying = |pod: &Pod| job.spec.backoff_limit_per_index.is_some() && pod.status.phase != Phase::Succeeded;
    let (since, pod) = case
        .family
        .pods()
        .filter(|pod| finalizer::awaits_controller(job, pod) && !job.has_recorded(pod) && !is_retrying(pod))
        .filter_map(|pod| Some((finalizer::overdue_since(pod)?, pod)))
        .min_by_key(|(since, _)| *since)
        .filter(|_| !job.is_managed_elsewhere())?;
    let mut lead = Lead::unexplained(since);
    lead.saw(pod.reference(), "status.phase", pod.status.phase.to_string());
    lead.saw(pod.reference(), "metadata.finalizers", format!("holds {TRACKING_FINALIZER}"));
    lead.saw(job.reference(), "status.uncountedTerminatedPods", "does not list the Pod");
    lead.freed_by(Root::Pod(pod), FreeingWrite::RemoveFinalizer(TRACKING_FINALIZER.to_owned()));
    Some(lead)
}

fn deletion<'a>(case: Case<'a>, job: &'a Job) -> Option<Reading<'a>> {
    let requested = job.metadata.deletion_timestamp?;
    if !case.sees_every_pod() {
        return None;
    }
    let pods_changed = case.family.pods().filter_map(Pod::last_progress).max();
    let mut lead =
        Lead::unexplained(case.family.pod_left_at.max(pods_changed).map_or(requested, |time| time.max(requested)));
    let root = Root::Job(job);
    lead.saw(root, "metadata.deletionTimestamp", stamp(requested));
    if let Some(finalizer) = job.metadata.finalizers.first() {
        lead.saw(root, "metadata.finalizers", format!("holds {}", job.metadata.finalizers.join(", ")));
        lead.culprit = Some(format!("finalizer/{finalizer}"));
        lead.freed_by(root, FreeingWrite::RemoveFinalizer(finalizer.clone()));
    }
    Some(lead.into())
}
