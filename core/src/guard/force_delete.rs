//! `force-delete-pod`. The API forgets the Pod whatever is left of it on the Node.

use super::{Ruling, TOO_EARLY, Write, allowed, refused};
use crate::cause::Cause;
use crate::diagnosis::{Absence, Case, Owner, Reading, termination};
use crate::remedy::Remedy;
use crate::view::Pod;

pub(super) fn check(case: Case<'_>, pod: &Pod) -> Ruling {
    let Reading::Suspect(lead) = termination::read(case, pod) else { return refused("the Pod is not being deleted") };
    if Remedy::for_cause(&lead.cause) != [Remedy::ForceDeletePod] {
        return refused("it is not its Node that holds the Pod");
    }
    if !case.is_due(&lead) {
        return refused(TOO_EARLY);
    }
    let live_job = match case.owner() {
        Owner::Absent(_, Absence::Unknown | Absence::Unconfirmed) => return refused("its Job could not be read"),
        Owner::Job(job) if job.is_live() => Some(job),
        _ => None,
    };
    // Such a Job would hold the deleted Pod for ever, waiting for a phase that no kubelet will set.
    let mark_failed =
        pod.is_tracked() && !pod.is_finished() && live_job.is_some_and(|job| job.waits_for_terminal_phase());
    let loses_work = pod.may_have_done_its_work() && live_job.is_some_and(|job| mark_failed || !job.tracks_pods());
    let volume = pod.spec.volumes.iter().find(|volume| volume.is_external());
    let dangers = [
        (!pod.is_known_to_have_stopped()).then(|| "the kubelet has not reported every container as ended".to_owned()),
        lead.alternatives.contains(&Cause::NodeGone).then(|| "its Node was not seen".to_owned()),
        (lead.cause == Cause::ContainerKillFailing).then(|| "the runtime is failing to stop it".to_owned()),
        volume.map(|volume| format!("volume {} may still be attached", volume.name)),
        loses_work.then(|| "its Job would not count what the Pod has done, and can run it again".to_owned()),
    ];
    let write = if mark_failed { Write::MarkFailed } else { Write::ForceDelete };
    allowed(write, "every container has ended, and no persistent volume is held", dangers)
}
