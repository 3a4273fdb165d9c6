//! Whether a Node is being drained, and what keeps a Pod on it. A refused eviction leaves no trace in the API.

use crate::case::Case;
use crate::index::Index;
use crate::view::detail::{BUDGET, Budget, Detail};
use crate::view::{Node, Phase, Pod, Resource};

pub(crate) const KARPENTERS_FINALIZER: &str = "karpenter.sh/termination";
const DRAIN_WARNINGS: [&str; 4] = ["FailedDraining", "FailedDrainNode", "DrainFailed", "ScaleDownFailed"];

pub(crate) enum Protection<'a> {
    /// One that allows no disruption, or several, which the eviction API refuses to choose among.
    Budgets(Vec<(&'a Resource, &'a Budget)>),
    DoNotDisrupt,
}

pub(crate) enum DrainSign<'a> {
    Deleted,
    Taint(&'static str),
    Annotation,
    Event(&'a str),
    Machine(&'a Resource),
    /// It is cordoned, and every Pod that a drain could evict has gone.
    OnlyProtectedPodsLeft,
}

/// What would refuse the Pod's eviction, by the rules of the eviction API and of Karpenter.
pub(crate) fn protection<'a>(case: Case<'a>, pod: &'a Pod, node: &Node) -> Option<Protection<'a>> {
    let marks = &pod.metadata.annotations;
    if !pod.is_drained() || pod.is_finished() || pod.metadata.is_deleting() {
        return None;
    }
    if (marks.do_not_disrupt || marks.do_not_evict)
        && node.metadata.is_deleting()
        && node.metadata.holds(KARPENTERS_FINALIZER)
    {
        return Some(Protection::DoNotDisrupt);
    }
    let budgets = budgets_of(case.index, pod);
    refuse(&budgets, pod).then_some(Protection::Budgets(budgets))
}

pub(crate) fn budgets_of<'a>(index: &'a Index, pod: &'a Pod) -> Vec<(&'a Resource, &'a Budget)> {
    let budgets = index.others_in(BUDGET, &pod.metadata.namespace).filter_map(|resource| match &resource.detail {
        Detail::Budget(budget) if resource.selects(pod) => Some((resource, &**budget)),
        _ => None,
    });
    budgets.collect()
}

/// For an unfinished Pod that is not being deleted.
pub(crate) fn refuse(budgets: &[(&Resource, &Budget)], pod: &Pod) -> bool {
    match budgets {
        _ if pod.status.phase == Phase::Pending => false,
        [] => false,
        [(_, budget)] => {
            let spares_unready = budget.evicts_unhealthy || (budget.wanted > 0 && budget.healthy >= budget.wanted);
            budget.allowed == Some(0) && (pod.is_ready() || !spares_unready)
        }
        _ => true,
    }
}

pub(crate) fn sign<'a>(case: Case<'a>, node: &'a Node) -> Option<DrainSign<'a>> {
    let (name, marks) = (&node.metadata.name, &node.metadata.annotations);
    // The kubelet's own events give the Node's name as its UID, and some tools follow it.
    let warning = || [&node.metadata.uid, name].into_iter().find_map(|id| case.context.warning(id, &DRAIN_WARNINGS));
    let is_only_protected = || {
        let is_left = |pod: &&Pod| pod.is_drained() && !pod.is_finished() && !pod.metadata.is_deleting();
        case.criteria.scope.namespaces.0.is_empty()
            && case.index.knows_pods_on(name)
            && case.index.pods_on(name).filter(is_left).all(|pod| protection(case, pod, node).is_some())
    };
    node.is_unschedulable().then_some(())?;
    (node.metadata.is_deleting().then_some(DrainSign::Deleted))
        .or(node.drain_taint().map(DrainSign::Taint))
        .or((marks.is_drained_by_kured || marks.is_drained_by_openshift).then_some(DrainSign::Annotation))
        .or_else(|| warning().map(|event| DrainSign::Event(&event.reason)))
        .or_else(|| deleted_machine(case, name).map(DrainSign::Machine))
        .or_else(|| is_only_protected().then_some(DrainSign::OnlyProtectedPodsLeft))
}

/// The Machine of Cluster API or of OpenShift whose deletion drains this Node.
pub(crate) fn deleted_machine<'a>(case: Case<'a>, name: &str) -> Option<&'a Resource> {
    let kinds = ["Machine.cluster.x-k8s.io", "Machine.machine.openshift.io"];
    let mut machines = kinds.into_iter().flat_map(|kind| case.index.others_of_kind(kind));
    machines.find(|it| it.metadata.is_deleting() && matches!(&it.detail, Detail::Machine { node } if node == name))
}
