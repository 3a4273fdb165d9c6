//! The Pods that would hold up the drain of a Node.

use std::collections::HashMap;

use super::Forecast;
use super::admission::depends_on_itself;
use super::cluster::{Cluster, Item};
use super::controllers::Controllers;
use super::delete::outlasts_delete;
use super::draft::{Draft, Drafts, id_of, some};
use super::writes::{Admission, Write};
use crate::cause::{Cause, Confidence};
use crate::drain::{KARPENTERS_FINALIZER, budgets_of, refuse};
use crate::risk::RiskKind;
use crate::view::detail::{BUDGET, Budget};
use crate::view::{AnyObject, Phase, Pod, Resource, Verb};

/// `None` if neither the Node nor a Pod on it was seen.
pub fn drain(cluster: &Cluster<'_>, node: &str) -> Option<Forecast> {
    let pods = cluster.pods_by_node().remove(node).or_else(|| cluster.context.node(node).map(|_| Vec::new()))?;
    let mut drafts = Drafts::default();
    drafts.keeps_objects_apart = true;
    let mut admission = Admission::new(cluster, &mut drafts);
    of_node(cluster, node, &pods, &mut admission, &mut Controllers::of(cluster), &mut drafts);
    deadlocks(cluster, Some(node), &mut drafts);
    let evicted = Vec::from_iter(pods.iter().filter(|pod| is_evicted(cluster, pod)));
    drafts.notes.push(format!("Of the {} Pods on the Node, {} would be evicted.", pods.len(), evicted.len()));
    let mut note = |applies: fn(&Pod) -> bool, what: &str| {
        let pods = evicted.iter().filter(|pod| !pod.is_finished() && applies(pod)).map(|pod| pod.reference());
        drafts.notes.extend(Some(some(pods)).filter(|pods| !pods.is_empty()).map(|pods| format!("{what}: {pods}.")));
    };
    note(|pod| pod.metadata.controller().is_none(), "Nothing would replace these, so kubectl drain asks for --force");
    note(
        |pod| pod.spec.volumes.iter().any(|volume| volume.empty_dir),
        "These would lose an emptyDir, so kubectl drain asks for --delete-emptydir-data",
    );
    Some(admission.finish(drafts, None))
}

fn is_evicted(cluster: &Cluster<'_>, pod: &Pod) -> bool {
    let (scope, metadata) = (cluster.scope, &pod.metadata);
    pod.is_drained()
        && scope.lists(&metadata.namespace)
        && !scope.excludes(&metadata.namespace)
        && scope.selector.selects(&metadata.labels)
}

pub(super) fn of_node<'a>(
    cluster: &Cluster<'a>,
    node: &str,
    pods: &[&'a Pod],
    admission: &mut Admission<'_, 'a>,
    controllers: &mut Controllers<'_, 'a>,
    drafts: &mut Drafts,
) {
    drafts.needs(cluster, &[BUDGET], "Disruption budgets");
    drafts.needs(cluster, &["Node"], "Whether the Node is ready");
    drafts.needs(cluster, &["Pod"], "What runs on the Node");
    let has_room =
        cluster.context.nodes().any(|it| it.metadata.name != node && it.is_ready() && !it.is_unschedulable());
    // A file may hold the one Node alone.
    let has_room = has_room || cluster.context.listed.began.is_none();
    // By budget, the healthy Pods that have gone and will not come back.
    let mut spent = HashMap::<&str, i64>::new();
    for pod in pods.iter().filter(|pod| is_evicted(cluster, pod)) {
        let item = &Item::of(AnyObject::Pod(pod));
        let eviction = (!pod.metadata.is_deleting()).then(|| Write::eviction_of(item));
        // An eviction deletes a Pod with no call to admission. Only the kubelet's last delete is one.
        let is_made = |write: &Write<'_>| !pod.is_finished() || write.call.operation != Verb::Delete;
        for write in eviction.into_iter().chain(Write::all_of(item).into_iter().filter(is_made)) {
            let obstacles = admission.obstacles(&write, &|_| false);
            obstacles.into_iter().for_each(|obstacle| drafts.add(obstacle.on(cluster, pod.reference())));
        }
        for finalizer in &pod.metadata.finalizers {
            let draft = controllers.on_delete(item, finalizer, &|_| false, drafts);
            draft.into_iter().for_each(|draft| drafts.add(draft));
        }
        let stuck =
            cluster.findings.iter().find(|it| it.object.uid == pod.metadata.uid && outlasts_delete(cluster, it));
        stuck
            .map(Draft::already_stuck)
            .or_else(|| on_unready_node(cluster, pod))
            .into_iter()
            .for_each(|it| drafts.add(it));
        if pod.is_finished() || pod.metadata.is_deleting() {
            continue;
        }
        do_not_disrupt(cluster, pod).into_iter().for_each(|draft| drafts.add(draft));
        let budgets = budgets_of(cluster.index, pod);
        match budgets[..] {
            [(resource, budget)] if refuse(&budgets, pod) => {
                drafts.add(blocked_by(cluster, resource, budget, "it allows no disruption").on(pod.reference()));
            }
            [(resource, Budget { allowed: None, .. })] => {
                drafts.not_judged.insert(format!("{}, which has no status", resource.reference()));
            }
            [(resource, budget @ Budget { allowed: Some(allowed), .. })]
                if pod.is_ready() && (pod.metadata.controller().is_none() || !has_room) =>
            {
                let gone = spent.entry(&resource.metadata.uid).or_default();
                *gone += 1;
                if *gone > *allowed {
                    let why = if has_room { "nothing replaces them" } else { "no other Node can take them" };
                    let detail = format!("the Node has more of its Pods than may go, and {why}");
                    drafts.add(blocked_by(cluster, resource, budget, &detail).on(pod.reference()));
                }
            }
            [_, _, ..] if pod.status.phase != Phase::Pending => drafts.add(several_budgets(cluster, pod, &budgets)),
            [_] => drop(drafts.not_judged.insert("Whether the Pods that replace evicted ones become ready".to_owned())),
            _ => {}
        }
    }
}

/// The webhooks that the drain of this Node, or of any one, would stop, and that could not come back.
pub(super) fn deadlocks(cluster: &Cluster<'_>, node: Option<&str>, drafts: &mut Drafts) {
    for (kind, configuration, webhook) in cluster.context.gates.configured_webhooks() {
        let Some(draft) = depends_on_itself(cluster, kind, configuration, webhook) else { continue };
        let Some(service) = &webhook.client_config.service else { continue };
        let serves = |pod: &&Pod| {
            pod.metadata.namespace == service.namespace
                && pod.is_ready()
                && cluster.selector_of(service).is_some_and(|selector| selector.select(&pod.metadata.labels))
        };
        let servers = Vec::from_iter(cluster.pods().filter(serves));
        let Some(first) = servers.first() else { continue };
        let goes = |pod: &&Pod| pod.spec.node_name == node.unwrap_or(&first.spec.node_name) && is_evicted(cluster, pod);
        let keeps_one = |(_, budget): &(_, &Budget)| budget.allowed.is_some_and(|it| it < servers.len() as i64);
        if servers.iter().all(goes) && !budgets_of(cluster.index, first).iter().any(keeps_one) {
            drafts.add(draft.on(first.reference()).saw(first.node(), "", "has all of its ready Pods"));
        }
    }
}

pub(super) fn on_unready_node(cluster: &Cluster<'_>, pod: &Pod) -> Option<Draft> {
    // A finished Pod is deleted with no word from its kubelet.
    cluster.context.node(&pod.spec.node_name).filter(|node| !node.is_ready() && !pod.is_finished())?;
    let draft = Draft::new(
        RiskKind::NodeNotReady,
        pod.reference(),
        Cause::NodeUnreachable,
        Confidence::Likely,
        id_of(&pod.node()),
    );
    Some(draft.saw(pod.node(), "status.conditions", "Ready is not True").describes(cluster, &pod.node()))
}

fn do_not_disrupt(cluster: &Cluster<'_>, pod: &Pod) -> Option<Draft> {
    let (marks, object) = (&pod.metadata.annotations, pod.reference());
    (marks.do_not_disrupt || marks.do_not_evict).then_some(())?;
    cluster.context.node(&pod.spec.node_name).filter(|node| node.metadata.holds(KARPENTERS_FINALIZER))?;
    let culprit = id_of(&pod.metadata.deployment().unwrap_or_else(|| object.clone()));
    let draft =
        Draft::new(RiskKind::DoNotDisrupt, object.clone(), Cause::EvictionBlocked, Confidence::Possible, culprit);
    Some(draft.saw(object, "metadata.annotations", "karpenter.sh/do-not-disrupt is true"))
}

pub(super) fn blocked_by(cluster: &Cluster<'_>, resource: &Resource, budget: &Budget, detail: &str) -> Draft {
    let (object, Budget { allowed, healthy, wanted, .. }) = (resource.reference(), budget);
    let allows = format!("{}, with {healthy} healthy and {wanted} required", allowed.unwrap_or(0));
    Draft::new(
        RiskKind::BudgetBlocksEviction,
        object.clone(),
        Cause::EvictionBlocked,
        Confidence::Likely,
        id_of(&object),
    )
    .saw(&object, "status.disruptionsAllowed", allows)
    .says("detail", detail)
    .describes(cluster, &object)
}

fn several_budgets(cluster: &Cluster<'_>, pod: &Pod, budgets: &[(&Resource, &Budget)]) -> Draft {
    let budgets = Vec::from_iter(budgets.iter().map(|(resource, _)| resource.reference()));
    let culprit = Vec::from_iter(budgets.iter().map(id_of)).join(" or ");
    let draft =
        Draft::new(RiskKind::SeveralBudgets, pod.reference(), Cause::EvictionBlocked, Confidence::Likely, culprit);
    budgets
        .iter()
        .fold(draft, |draft, budget| draft.saw(budget, "spec.selector", "selects it").describes(cluster, budget))
}
