//! Eviction blocked
//!
//! A Node is being drained, and a PodDisruptionBudget or Karpenter's do-not-disrupt annotation keeps a Pod on it. Get the
//! workload's other Pods ready, or scale it up, so that the budget allows one to go. No remedy is offered.
//!
//! A refused eviction leaves no trace, so a drain is known by its signs: the Node or its Machine is being deleted, or it has
//! a taint, an annotation or an event from an autoscaler, kured or OpenShift. `kubectl drain` only cordons, so a cordoned
//! Node counts, as `possible`, once nothing but protected Pods is left on it. Any other cordon is no finding, nor is a
//! marked Pod that is meant to end, nor a drain that Karpenter has given a deadline.

use serde_json::json;

use super::prelude::*;
use crate::drain::{self, DrainSign, Protection};
use crate::reason::Reason;
use crate::view::detail::{BUDGET, Budget};

pub(super) const CAUSE: Definition = Definition {
    rules: &[Rule::Pod(PodState::Live, rule)],
    needs: &[Kind::Event],
    needs_listed: &[BUDGET],
    commands,
    advice: Advice {
        summary: "{object} cannot be evicted, so the drain of {node} does not end.",
        fix: "Get the workload's other Pods ready, or scale it up, until {culprit} allows a disruption. The drain then \
              goes on by itself. If the budget can never allow one, move the Pod's work first, as by a switchover, or \
              ask its owner to loosen it. If no drain is meant, uncordon the Node.",
        avoid: "Do not delete the Pod or drain with --disable-eviction: that causes the outage which was to be \
                prevented.",
        lasting_fix: "Give the workload more replicas than its budget requires, or use maxUnavailable: 1, and set \
                      unhealthyPodEvictionPolicy to AlwaysAllow.",
        runbook: "https://kubernetes.io/docs/concepts/workloads/pods/disruptions/",
    },
    ..Definition::ANY_OBJECT
};

fn rule<'a>(case: Case<'a>, pod: &'a Pod) -> Option<Assessment<'a>> {
    let node = case
        .context
        .node(&pod.spec.node_name)
        .filter(|node| node.is_unschedulable() && !node.metadata.annotations.has_drain_deadline)?;
    let (protection, sign) = (drain::protection(case, pod, node)?, drain::sign(case, node)?);
    let budgets = match &protection {
        Protection::DoNotDisrupt if pod.is_batch() => return None,
        Protection::DoNotDisrupt => &[][..],
        Protection::Budgets(budgets) => budgets,
    };
    // The condition goes back and forth as a drain works through the workload's Pods.
    let tightened =
        budgets.iter().filter_map(|(budget, _)| budget.condition("DisruptionAllowed")?.last_transition_time).max();
    let cordoned = || case.context.events.news(&node.metadata.name).find(|(reason, _)| *reason == "NodeNotSchedulable");
    let cordoned_at =
        node.last_drain_step_at().or(case.index.noticed_at(&node.metadata.uid)).or_else(|| Some(cordoned()?.1));
    let Some(since) = cordoned_at.max(tightened).max(pod.metadata.creation_timestamp) else {
        return Some(Assessment::NO_TIMESTAMP);
    };
    let mut problem = Problem::new(AnyObject::Pod(pod), Cause::EvictionBlocked, Confidence::Likely, since);
    problem.rests_on_inventory = true;
    match sign {
        DrainSign::Deleted => problem.saw(node.metadata.reference(Kind::Node), Fact::Drained("it is being deleted")),
        DrainSign::Taint(key) => {
            problem.saw(pod.node(), Fact::Value("spec.taints", format!("has {key}, so it is being drained")))
        }
        DrainSign::Annotation => problem.saw(pod.node(), Fact::Drained("an annotation says so")),
        DrainSign::Event(reason) => problem.saw(pod.node(), Fact::Event(reason, Default::default())),
        DrainSign::Machine(machine) => {
            problem.saw(machine.reference(), Fact::Drained("it is being deleted, with its Node"))
        }
        DrainSign::OnlyProtectedPodsLeft => {
            problem.confidence = Confidence::Possible;
            problem.saw(pod.node(), Fact::OnlyProtectedPodsLeft);
        }
    }
    if cordoned_at.is_none() {
        problem.saw(pod.node(), Fact::NoRecordOfWhen);
    }
    for (resource, Budget { allowed, healthy, wanted, .. }) in budgets {
        problem.saw(
            resource.reference(),
            Fact::BudgetAllows { allowed: allowed.unwrap_or(0), healthy: *healthy, wanted: *wanted },
        );
    }
    match budgets {
        [] => {
            problem.has(Fact::Value("metadata.annotations", "karpenter.sh/do-not-disrupt is true".to_owned()));
            problem.reason = Some(Reason::DoNotDisrupt);
        }
        [(budget, _)] => problem.blame(Culprit::Workload(budget.reference())),
        _ => problem.reason = Some(Reason::SeveralBudgets),
    }
    Some(problem.into())
}

fn commands(case: Case<'_>, problem: &Problem<'_>) -> Vec<Step> {
    let AnyObject::Pod(pod) = problem.root else { return Vec::new() };
    let protection = case.context.node(&pod.spec.node_name).and_then(|node| drain::protection(case, pod, node));
    let Some(Protection::Budgets(budgets)) = protection else { return vec![Step::Describe] };
    let describe = budgets.iter().map(|(budget, _)| Step::DescribeOther(budget.reference()));
    describe.chain(if let [(_, budget)] = budgets[..] { scale_up(case, pod, budget) } else { None }).collect()
}

/// Only where one more replica is sure to be enough, and could not want the same volume.
fn scale_up(case: Case<'_>, pod: &Pod, budget: &Budget) -> Option<Step> {
    let deployment = case.index.other_named("Deployment", &pod.metadata.namespace, &pod.metadata.deployment()?.name)?;
    let Detail::Replicas(replicas) = &deployment.detail else { return None };
    (budget.min_available == Some(budget.healthy)
        && replicas.ready == replicas.wanted
        && pod.claims().next().is_none())
    .then_some(())?;
    let steps = vec![
        json!({"op": "test", "path": "/spec/replicas", "value": replicas.wanted}),
        json!({"op": "replace", "path": "/spec/replicas", "value": replicas.wanted.saturating_add(1)}),
    ];
    let command = case.context.kubectl.json_patch(&deployment.reference(), "", steps);
    Some(Step::RunIf(command, "only if it can run one more replica"))
}
