//! Each part is killed in turn, and the record must come through unchanged.

use std::collections::BTreeSet;

use serde_json::json;
use unstick_core::api::{ClusterState, Outcome};
use unstick_core::cause::Cause;
use unstick_core::remedy::Remedy;
use unstick_lab::product::{Collector, Programs};
use unstick_lab::relay::Relay;
use unstick_lab::stage::Scene;
use unstick_lab::wait::until_true;
use unstick_process::child::Signal;
use uuid::Uuid;

use crate::support::{Fleet, OPEN, QUICK, outcomes, run_sql};

async fn open_ids(fleet: &Fleet) -> BTreeSet<Uuid> {
    fleet.server.admin.findings(OPEN).await.unwrap().iter().map(|finding| finding.id).collect()
}

async fn until_open_are(fleet: &Fleet, ids: &[Uuid]) {
    until_true("just these findings are open", async || Ok(open_ids(fleet).await == ids.iter().copied().collect()))
        .await
        .unwrap();
}

/// Reopening keeps an id too, so only the audit log shows that a finding never closed.
async fn assert_never_cleared(fleet: &Fleet, id: Uuid) {
    let batches = fleet.server.admin.audit(&[("action", "findings.observed")]).await.unwrap();
    assert!(!batches.is_empty());
    assert!(batches.iter().all(|batch| !batch.detail["cleared"].as_array().unwrap().contains(&json!(id))));
}

#[tokio::test]
async fn findings_keep_their_ids_while_the_server_and_the_collector_restart() {
    let mut fleet = Fleet::start("1.22.4", &[]).await;
    let api = fleet.plane.api.clone();
    let lasting = Scene::leaked_finalizer(&api, "lasting").await.unwrap();
    let passing = Scene::stalled_kubelet(&api, "passing").await.unwrap();
    let lasting_finding = fleet.found(&lasting, Cause::JobFinalizerLeaked).await;
    fleet.found(&passing, Cause::KubeletTerminationStalled).await;
    let lists = fleet.plane.audit_log().unwrap().collector_lists().len();

    fleet.server.process.end_with(Signal::SIGKILL);
    api.delete(&passing.pod, json!({"gracePeriodSeconds": 0})).await.unwrap();
    let new = Scene::stalled_kubelet(&api, "new").await.unwrap();
    fleet.server.start_again(&[]).await.unwrap();
    let new_id = fleet.found(&new, Cause::KubeletTerminationStalled).await.id;
    until_open_are(&fleet, &[lasting_finding.id, new_id]).await;

    // A database restored from a backup has fewer batches, which forces a new session.
    run_sql(&fleet.server, "UPDATE clusters SET last_batch = 0").await;
    until_true("there is a second session", async || {
        Ok(fleet.server.admin.audit(&[("action", "session.opened")]).await?.len() == 2)
    })
    .await
    .unwrap();
    assert_eq!(fleet.plane.audit_log().unwrap().collector_lists().len(), lists, "the cluster was listed again");

    fleet.collector.process.end_with(Signal::SIGKILL);
    api.delete(&new.pod, json!({"gracePeriodSeconds": 0})).await.unwrap();
    fleet.server.until_cluster_is(&fleet.collector.cluster, ClusterState::Stale).await.unwrap();
    assert_eq!(open_ids(&fleet).await, [lasting_finding.id, new_id].into(), "silence resolved something");
    // Under this threshold the lasting Pod awaits a timer, so it can be neither reported nor cleared.
    fleet.collector.start_again(&[("UNSTICK_STUCK_AFTER", "1h")]).unwrap();
    until_open_are(&fleet, &[lasting_finding.id]).await;

    fleet.collector.process.end_with(Signal::SIGTERM);
    let plan = fleet.people.request(Remedy::ReleaseFinalizer, &[&lasting_finding]).await.unwrap();
    fleet.people.approve(&plan).await;
    assert_never_cleared(&fleet, lasting_finding.id).await;
    fleet.collector.start_again(QUICK).unwrap();
    assert_eq!(outcomes(&fleet.people.until_ended(&plan).await), [Outcome::Freed]);
    assert_eq!(fleet.server.admin.findings(&[("namespace", "lasting")]).await.unwrap().len(), 1);
}

#[tokio::test]
async fn the_collector_outlives_the_api_server_and_a_standby_outlives_the_collector() {
    let mut fleet = Fleet::start("1.34.3", &[]).await;
    let (api, cluster) = (fleet.plane.api.clone(), fleet.collector.cluster.clone());
    let lasting = Scene::stalled_kubelet(&api, "lasting").await.unwrap();
    let lasting_id = fleet.found(&lasting, Cause::KubeletTerminationStalled).await.id;

    fleet.plane.stop_api_server();
    fleet.server.until_cluster_is(&cluster, ClusterState::Blind).await.unwrap();
    fleet.plane.start_api_server().await.unwrap();
    let after = Scene::stalled_kubelet(&api, "after").await.unwrap();
    let after_id = fleet.found(&after, Cause::KubeletTerminationStalled).await.id;
    fleet.server.until_cluster_is(&cluster, ClusterState::Live).await.unwrap();
    assert_eq!(open_ids(&fleet).await, [lasting_id, after_id].into());

    let programs = Programs::get().await.unwrap();
    let standby =
        Collector::start(programs, &fleet.server.url, &cluster, &fleet.collector.token, &fleet.plane, QUICK).unwrap();
    until_true("the second collector stands by", async || Ok(standby.process.log().contains("standing by")))
        .await
        .unwrap();
    fleet.collector.process.end_with(Signal::SIGKILL);
    api.delete(&after.pod, json!({"gracePeriodSeconds": 0})).await.unwrap();
    until_open_are(&fleet, &[lasting_id]).await;

    // With Pods forbidden, a finding stays open however the cluster changes.
    api.delete("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/unstick:unstick-collector:workloads", json!({}))
        .await
        .unwrap();
    drop(standby);
    api.delete(&lasting.pod, json!({"gracePeriodSeconds": 0})).await.unwrap();
    fleet.collector.start_again(&[]).unwrap();
    until_true("the blind spot is reported", async || {
        let cluster = fleet.server.admin.clusters(&[]).await?.remove(0);
        let is_told = cluster.blind_spots.iter().any(|spot| spot.kind == "Pod" && spot.reason.contains("RBAC"));
        Ok(is_told && cluster.state == ClusterState::Blind)
    })
    .await
    .unwrap();
    assert_never_cleared(&fleet, lasting_id).await;
}

#[tokio::test]
async fn a_broken_watch_resumes_with_no_list_unless_etcd_has_been_restored() {
    let mut fleet = Fleet::start("1.30.3", &[]).await;
    let (api, cluster) = (fleet.plane.api.clone(), fleet.collector.cluster.clone());
    let network = Relay::to(&[&fleet.plane.address()]).await.unwrap();
    let direct = std::fs::read_to_string(fleet.plane.collector_kubeconfig()).unwrap();
    std::fs::write(fleet.plane.collector_kubeconfig(), direct.replace(&fleet.plane.address(), &network.address))
        .unwrap();
    fleet.collector.process.end_with(Signal::SIGTERM);
    let passing = Scene::stalled_kubelet(&api, "passing").await.unwrap();
    fleet.plane.back_up_etcd().await.unwrap();
    fleet.collector.start_again(&[]).unwrap();
    fleet.found(&passing, Cause::KubeletTerminationStalled).await;
    fleet.server.until_cluster_is(&cluster, ClusterState::Live).await.unwrap();
    let lists_of_pods = |fleet: &Fleet| {
        fleet.plane.audit_log().unwrap().collector_lists().iter().filter(|list| *list == "list pods").count()
    };
    let lists = lists_of_pods(&fleet);

    network.take_down(true);
    fleet.server.until_cluster_is(&cluster, ClusterState::Blind).await.unwrap();
    api.delete(&passing.pod, json!({"gracePeriodSeconds": 0})).await.unwrap();
    let new = Scene::stalled_kubelet(&api, "new").await.unwrap();
    network.take_down(false);
    let new_id = fleet.found(&new, Cause::KubeletTerminationStalled).await.id;
    until_open_are(&fleet, &[new_id]).await;
    assert_eq!(lists_of_pods(&fleet), lists, "the Pods were listed again");

    // So that the restored etcd stays behind the watch, whatever the control plane writes as it starts.
    for count in 0..300 {
        api.patch(&new.pod, json!({"metadata": {"labels": {"count": count.to_string()}}})).await.unwrap();
    }
    fleet.plane.restore_etcd().await.unwrap();
    let restored_id = fleet.found(&passing, Cause::KubeletTerminationStalled).await.id;
    until_open_are(&fleet, &[restored_id]).await;
}
