//! Pods that keep the Job controller's tracking finalizer.

use super::{Case, Lead, Owner, Reading, Root};
use crate::cause::{Cause, Confidence};
use crate::lookup::FreeingWrite;
use crate::remedy::Remedy;
use crate::time::{Time, stamp};
use crate::view::{Job, Pod, TRACKING_FINALIZER};

/// `None` where the finalizer is not what holds the Pod.
pub(crate) fn read<'a>(case: Case<'a>, pod: &'a Pod) -> Option<Reading<'a>> {
    if !pod.is_tracked() {
        return None;
    }
    let is_at_work = !pod.is_finished() && !pod.metadata.is_deleting();
    match case.owner() {
        Owner::Job(job) if job.is_live() => read_of_live_job(job, pod),
        // The Job's end has no time on record, and the finalizer holds nothing up yet.
        Owner::None | Owner::Gone(_) | Owner::Unlisted(_) if is_at_work => None,
        Owner::Unknown(_) => (!is_at_work).then_some(Reading::Unjudged),
        // Another controller's Pod: from 1.31 the Job controller leaves its finalizer alone.
        Owner::None if pod.metadata.controller().is_some() => None,
        owner => Some(leak(case, pod, &owner).map_or(Reading::Unjudged, Reading::from)),
    }
}

/// From when a finalizer on this Pod is overdue.
pub(crate) fn overdue_since(pod: &Pod) -> Option<Time> {
    let deletion = if pod.has_stopped() { pod.metadata.deletion_requested() } else { pod.metadata.deletion_timestamp };
    pod.last_progress().max(deletion)
}

fn read_of_live_job<'a>(job: &'a Job, pod: &'a Pod) -> Option<Reading<'a>> {
    if !job.has_recorded(pod) || job.contradicted_by(pod).is_some() {
        // Once the Pod's part is done, it is the Job that does not move on.
        return awaits_controller(job, pod).then_some(Reading::Well);
    }
    let Some(since) = overdue_since(pod) else { return Some(Reading::Unjudged) };
    // Recording a Pod and releasing it are consecutive steps of one sync, so the second is being refused.
    let mut lead = holding(pod, Lead::new(Cause::AdmissionBlocked, Confidence::Likely, since));
    match job.uncounted(pod) {
        Some(outcome) => {
            lead.saw(job.reference(), &format!("status.uncountedTerminatedPods.{outcome}"), "lists the Pod")
        }
        None => lead.saw(job.reference(), "status.completedIndexes", "has the Pod's index"),
    }
    Some(lead.into())
}

/// The Job controller has the next move on this Pod.
pub(super) fn awaits_controller(job: &Job, pod: &Pod) -> bool {
    pod.is_tracked() && (pod.is_finished() || (pod.metadata.is_deleting() && !job.waits_for_terminal_phase()))
}

fn leak<'a>(case: Case<'a>, pod: &'a Pod, owner: &Owner<'a>) -> Option<Lead<'a>> {
    let job_ended = case.family.job().and_then(|job| job.finished_at().or(job.metadata.deletion_timestamp));
    let since = overdue_since(pod).max(job_ended)?;
    let mut lead = holding(pod, Lead::new(Cause::JobFinalizerLeaked, Confidence::Confirmed, since));
    match owner {
        Owner::Job(job) => {
            if let Some(ending) = job.ending() {
                lead.saw(job.reference(), "status.conditions", format!("{} is True", ending.kind));
            }
            if let Some(time) = job.metadata.deletion_timestamp {
                lead.saw(job.reference(), "metadata.deletionTimestamp", stamp(time));
            }
        }
        Owner::Gone(job) if !case.family.job_confirmed_gone => {
            lead.confidence = Confidence::Likely;
            lead.saw(job, "", "is not in the file, and is taken to be gone");
        }
        Owner::Gone(job) | Owner::Unlisted(job) | Owner::Unknown(job) => lead.saw(job, "", "no longer exists"),
        Owner::None => lead.saw(pod.reference(), "metadata.ownerReferences", "names no Job"),
    }
    lead.culprit = Some(format!("finalizer/{TRACKING_FINALIZER}"));
    lead.remedy = Some((Remedy::ReleaseFinalizer, vec![Root::Pod(pod)]));
    Some(lead)
}

fn holding<'a>(pod: &'a Pod, mut lead: Lead<'a>) -> Lead<'a> {
    lead.saw(pod.reference(), "metadata.finalizers", format!("holds {TRACKING_FINALIZER}"));
    lead.saw(pod.reference(), "status.phase", pod.status.phase.to_string());
    lead.freed_by(Root::Pod(pod), FreeingWrite::RemoveFinalizer(TRACKING_FINALIZER.to_owned()));
    lead
}
