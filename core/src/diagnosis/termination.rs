//! Pods that are being deleted and do not go.

use super::{Case, Lead, Reading, Root};
use crate::cause::{Cause, Confidence};
use crate::context::Coverage;
use crate::lookup::FreeingWrite;
use crate::remedy::Remedy;
use crate::time::stamp;
use crate::view::{Kind, Pod};

pub(crate) fn read<'a>(case: Case<'a>, pod: &'a Pod) -> Reading<'a> {
    let Some(deadline) = pod.metadata.deletion_timestamp else { return Reading::Well };
    // A grace period is for containers to stop in. Once they have, what is left of it excuses nothing.
    let since = match pod.has_stopped() {
        true => pod.last_progress().max(pod.metadata.deletion_requested()).unwrap_or(deadline),
        false => deadline,
    };
    let root = Root::Pod(pod);
    let mut lead = Lead::unexplained(since);
    let requested = pod.metadata.deletion_requested().unwrap_or(deadline);
    lead.saw(root, "metadata.deletionTimestamp", format!("deletion was requested at {}", stamp(requested)));
    lead.saw(root, "status.phase", pod.status.phase.to_string());

    let stray = pod.is_tracked() && pod.job().is_none();
    let holder = if stray { pod.metadata.finalizers.first() } else { pod.other_finalizers().next() };
    if let Some(finalizer) = holder {
        lead.saw(root, "metadata.finalizers", format!("holds {}", pod.metadata.finalizers.join(", ")));
        lead.culprit = Some(format!("finalizer/{finalizer}"));
        lead.freed_by(root, FreeingWrite::RemoveFinalizer(finalizer.clone()));
        return lead.into();
    }
    lead.freed_by(root, FreeingWrite::Delete);
    if !pod.spec.node_name.is_empty() {
        lead.culprit = Some(format!("node/{}", pod.spec.node_name));
        let containers_are_quiet = note_containers(case, pod, &mut lead);
        let node_may_be_ready = note_node(case, pod, &mut lead);
        if containers_are_quiet && node_may_be_ready {
            blame_kubelet(case, pod, &mut lead);
        }
    }
    lead.into()
}

/// Returns whether nothing says that a container is still running.
fn note_containers(case: Case<'_>, pod: &Pod, lead: &mut Lead<'_>) -> bool {
    let root = Root::Pod(pod);
    let running: Vec<&str> = pod.running_containers().map(|status| status.name.as_str()).collect();
    match running.as_slice() {
        [] => lead.saw(root, "status.containerStatuses", "no container is running"),
        names => lead.saw(root, "status.containerStatuses", format!("still running: {}", names.join(", "))),
    }
    let kill_failed = case.context.warning(&pod.metadata.uid, "FailedKillPod").is_some();
    if kill_failed {
        lead.saw(root, "", "has a FailedKillPod event");
    }
    running.is_empty() && !kill_failed
}

/// Returns whether the Node is ready, or nothing is known of it.
fn note_node(case: Case<'_>, pod: &Pod, lead: &mut Lead<'_>) -> bool {
    let name = format!("Node {}", pod.spec.node_name);
    match case.context.node(&pod.spec.node_name) {
        Some(node) => {
            lead.saw(name, "status.conditions", if node.is_ready() { "Ready is True" } else { "Ready is not True" });
            node.is_ready()
        }
        None if case.context.coverage_of_all(Kind::Node) == Coverage::Unknown => {
            lead.saw(name, "", "was not seen, so it may be unreachable or gone");
            true
        }
        None => {
            lead.saw(name, "", "is not among the Nodes");
            false
        }
    }
}

fn blame_kubelet<'a>(case: Case<'a>, pod: &'a Pod, lead: &mut Lead<'a>) {
    lead.cause = Cause::KubeletTerminationStalled;
    lead.confidence = Confidence::Likely;
    lead.remedy = Some((Remedy::ForceDeletePod, vec![Root::Pod(pod)]));
    let volume = pod.spec.volumes.iter().find(|volume| volume.is_external());
    if let Some(volume) = volume {
        let fact = format!("{} may be failing to unmount, which records no event", volume.name);
        lead.saw(pod.reference(), "spec.volumes", fact);
    }
    if volume.is_some() || case.context.node(&pod.spec.node_name).is_none() {
        lead.confidence = Confidence::Possible;
        lead.doubt(Cause::Unexplained);
    }
}
