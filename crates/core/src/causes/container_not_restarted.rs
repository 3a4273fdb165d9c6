//! Container not restarted
//!
//! A container has ended, its restart policy says to start it again, and well after the longest backoff the kubelet of a
//! ready Node has not. Read the kubelet's log. Deleting the Pod gets it a replacement, if a workload owns it.

use super::pod_crash_looping::LOOP_RESTARTS;
use super::prelude::*;
use super::shared::{backoff, node};
use crate::time::shifted;
use crate::view::{Container, Phase};

pub(super) const CAUSE: Definition = Definition {
    rules: &[Rule::Pod(PodState::Live, rule)],
    component: Component::Kubelet,
    advice: Advice {
        summary: "A container of {object} has ended, and the kubelet of {node} does not restart it.",
        fix: "Look for the Pod in that kubelet's log, and read the container's own log while it is there. If a \
              workload owns the Pod, delete it, and a new one starts. A Job counts that as a failure.",
        avoid: "Do not delete a Pod that nothing owns: nothing would make it again.",
        lasting_fix: "Upgrade that Node's kubelet and its container runtime.",
        runbook: "https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#restart-policy",
    },
    ..Definition::ANY_OBJECT
};

fn rule<'a>(case: Case<'a>, pod: &'a Pod) -> Option<Assessment<'a>> {
    (pod.has_spec() && !node::is_not_ready(case, pod)).then_some(())?;
    let ending = |container: &'a Container| pod.status_of(container)?.state.terminated.as_ref();
    let is_done =
        |container: &'a Container| ending(container).is_some_and(|ending| !pod.restarts_after(container, ending));
    // Sidecars are stopped once the work is done.
    (!pod.spec.containers.iter().all(is_done)).then_some(())?;
    let is_needed = |init: &&Container| init.always_restarts() || pod.status.phase == Phase::Pending;
    let containers = pod.spec.init_containers.iter().filter(is_needed).chain(&pod.spec.containers);
    let down = containers.filter(|container| !is_done(container)).filter_map(|it| Some((it, ending(it)?.finished_at?)));
    let (container, at) = down.min_by_key(|(_, at)| *at)?;
    let restarts = pod.status_of(container)?.restart_count.unwrap_or(0);
    let since = shifted(at, backoff::of_container_seconds(restarts));
    let mut problem = Problem::new(AnyObject::Pod(pod), Cause::ContainerNotRestarted, Confidence::Likely, since);
    // Until then it is one more turn of a crash loop.
    (restarts < LOOP_RESTARTS || problem.is_due(case)).then_some(())?;
    problem.has(Fact::NotRestarted { name: &container.name, exit_code: ending(container)?.exit_code.unwrap_or(0), at });
    if case.context.node(&pod.spec.node_name).is_none() {
        problem.saw(pod.node(), Fact::NodeNotSeen);
        problem.cannot_tell_from([Cause::NodeUnreachable]);
    }
    Some(problem.into())
}
