//! One reviewed request frees five hundred Pods in forty clusters.

use futures::{StreamExt, stream};
use serde_json::json;
use unstick_core::api::{Outcome, Remediation};

use unstick_lab::control_plane::ControlPlane;
use unstick_lab::product::{Collector, Programs, Server};
use unstick_lab::stage;
use unstick_lab::wait::until_true;

use crate::support::scenes::leak_pod;
use crate::support::{OPEN, People, QUICK, outcomes};

const PODS: usize = 500;
const CLUSTERS: usize = 40;

/// Forty control planes do not fit on one machine, so each real collector has a namespace of one for its cluster.
#[tokio::test]
async fn with_one_approval_and_a_record_of_each() {
    let (server, mut plane) = tokio::try_join!(Server::start(&[]), ControlPlane::start("1.22.4")).unwrap();
    // A running Job controller would release these Pods as they are deleted.
    plane.stop_controllers();
    let (people, api) = (People::of(&server).await, &plane.api);
    let names: Vec<String> = (0..CLUSTERS).map(|number| format!("cluster-{number}")).collect();
    let mut collectors = Vec::new();
    for name in &names {
        stage::namespace(api, name).await.unwrap();
    }
    let leak = async |number: usize| leak_pod(api, &names[number % CLUSTERS], number).await;
    stream::iter(0..PODS).for_each_concurrent(8, leak).await;
    for name in &names {
        let token = server.add_cluster(name).await.unwrap();
        let settings = [QUICK, &[("UNSTICK_NAMESPACES", name), ("UNSTICK_HEARTBEAT", "30s")]].concat();
        collectors.push(
            Collector::start(Programs::get().await.unwrap(), &server.url, name, &token, &plane, &settings).unwrap(),
        );
    }
    until_true("all are found", async || {
        Ok(server.admin.stats(&[("group_by", "cause")]).await?.iter().any(|stat| stat.findings == PODS as i64))
    })
    .await
    .unwrap();

    let request = json!({"filter": {"cause": "job-finalizer-leaked", "minor": "1.22"}, "remedy": "release-finalizer", "reason": "leak"});
    let plan: Remediation = people.requester.post("remediations", &request).await.unwrap();
    assert!(people.until_dry_run(&plan).await.warnings.is_empty());
    people.approve(&plan).await;
    assert_eq!(outcomes(&people.until_ended(&plan).await), [Outcome::Freed; PODS]);

    assert!(
        api.items("/api/v1/pods").await.unwrap().is_empty() && server.admin.incidents(OPEN).await.unwrap().is_empty()
    );
    let writes = plane.audit_log().unwrap().collector_writes();
    let count = |verb: &str| writes.iter().filter(|write| write.starts_with(verb)).count();
    assert_eq!((count("patch pods"), count("create events"), writes.len()), (PODS, PODS, 2 * PODS));
    for (action, entries) in [("approval.given", 1), ("target.begun", PODS), ("target.freed", PODS)] {
        assert_eq!(server.admin.audit(&[("action", action), ("limit", "1000")]).await.unwrap().len(), entries);
    }
}
