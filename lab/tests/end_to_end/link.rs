//! A real collector whose findings are refused, and whose signals a proxy holds back.

use serde_json::json;
use unstick_core::api::{Cluster, NewRemediation, Outcome};
use unstick_core::remedy::Remedy;
use unstick_lab::control_plane::ControlPlane;
use unstick_lab::product::{Collector, Programs, Server};
use unstick_lab::wait::until;
use unstick_lab::{api, kubelet, stage};

use crate::support::{Gate, OPEN, People, QUICK, outcomes};

async fn until_cluster(server: &Server, what: &str, holds: impl Fn(&Cluster) -> bool) -> Cluster {
    until(what, async || Ok(server.admin.clusters(&[]).await?.pop().filter(&holds))).await.unwrap()
}

#[tokio::test]
async fn a_remedy_runs_behind_a_buffering_proxy_and_makes_room_for_what_was_truncated() {
    let (server, plane) =
        tokio::try_join!(Server::start(&[("UNSTICK_MAX_FINDINGS", "1")]), ControlPlane::start("1.30.3")).unwrap();
    let (gate, token, people) =
        (Gate::before(&server.url).await, server.add_cluster("a").await.unwrap(), People::of(&server).await);
    gate.buffer_streams();
    let collector = Collector::start(Programs::get().await.unwrap(), &gate.url, "a", &token, &plane, QUICK).unwrap();
    stage::namespace(&plane.api, "held").await.unwrap();
    // Two more than are taken of any one cause.
    for name in (0..102).map(|number| format!("pod-{number}")) {
        let (mut pod, path) = (stage::pod_template(), format!("{}/{name}", api::pods("held")));
        pod["metadata"] = json!({"name": name, "finalizers": ["example.com/keep"]});
        plane.api.create(&api::pods("held"), pod).await.unwrap();
        let ended = json!({"status": kubelet::status("Succeeded", kubelet::ended(0))});
        plane.api.patch(&format!("{path}/status"), ended).await.unwrap();
        plane.api.delete(&path, json!({"gracePeriodSeconds": 0})).await.unwrap();
    }
    let cluster =
        until_cluster(&server, "both are told", |one| one.truncated_findings == 2 && one.link_warnings.len() == 2)
            .await;
    assert!(
        cluster.link_warnings[0].contains("UNSTICK_MAX_FINDINGS")
            && cluster.link_warnings[1].contains("must not buffer")
    );
    assert_eq!(collector.process.log().matches("does not store the finding").count(), 1);

    let finding_ids = Vec::from_iter(server.admin.findings(OPEN).await.unwrap()[..2].iter().map(|found| found.id));
    let request =
        NewRemediation { finding_ids, ..NewRemediation::for_incidents(Vec::new(), Remedy::RemoveFinalizer, "test") };
    let plan = people.requester.request(&request).await.unwrap();
    people.approve(&plan).await;
    assert_eq!(outcomes(&people.until_ended(&plan).await), [Outcome::Freed; 2]);
    until_cluster(&server, "the last two are stored", |one| one.truncated_findings == 0).await;
    assert_eq!(server.admin.findings(OPEN).await.unwrap().len(), 100);
}
