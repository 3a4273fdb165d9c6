//! Pods that are meant to end and never begin.

use super::{Lead, Reading};
use crate::view::{Phase, Pod};

pub(super) fn read(pod: &Pod) -> Reading<'_> {
    let is_queued = !pod.spec.scheduling_gates.is_empty();
    if pod.status.phase != Phase::Pending || is_queued || pod.running_containers().next().is_some() {
        return Reading::Well;
    }
    let Some(since) = pod.last_progress() else { return Reading::Unjudged };
    let mut lead = Lead::unexplained(since);
    lead.saw(pod.reference(), "status.phase", "Pending, with no container running");
    if pod.spec.node_name.is_empty() {
        lead.saw(pod.reference(), "spec.nodeName", "is not set");
    }
    lead.into()
}
