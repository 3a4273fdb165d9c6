//! A cluster's new name leaves it in every freeze, rule and scope that had the old one.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{FakeFleet, Inbox, assert_refusal};

#[tokio::test]
async fn all_that_named_a_cluster_names_it_still() {
    let (mut fleet, inbox) = (FakeFleet::open(&[]).await, Inbox::open());
    fleet.add_production().await;
    let (own, both) = (json!({"names": ["a"]}), json!({"names": ["a", "prod"]}));
    let viewer = fleet.caller("principals", json!({"name": "viewer", "role": "viewer", "clusters": own})).await;
    fleet.create("approval-rules", json!({"name": "two", "quorum": 2, "clusters": both})).await;
    fleet.create("destinations", inbox.destination("hook", json!({"clusters": own}))).await;
    fleet.create("report-schedules", json!({"name": "weekly", "cron": "0 8 * * 1", "clusters": own})).await;
    let standing = json!({"cause": "job-finalizer-leaked", "remedy": "release-finalizer"});
    fleet.people.request_policy(json!({"standing": standing, "clusters": own})).await.unwrap();
    fleet.create("freezes", json!({"reason": "audit", "clusters": own})).await;
    let plan = fleet.plan("pod", "low").await;
    fleet.people.approve(&plan).await;
    fleet.finding("free", "low").await;
    let skipping = fleet.request(json!({"skip_ineligible": true})).await.unwrap();
    let config = async |fleet: &FakeFleet| fleet.server.admin.get::<Value>("config").await.unwrap().to_string();
    let before = config(&fleet).await;
    assert_eq!(before.matches(r#""a""#).count(), 6);

    assert!(fleet.unstick("clusters rename a b").await.ends_with("a is now b\n"));
    assert_eq!(config(&fleet).await, before.replace(r#""a""#, r#""b""#));
    let cluster = viewer.clusters(&[]).await.unwrap().remove(0);
    assert_eq!((&*cluster.name, cluster.frozen.as_deref(), cluster.open_incidents), ("b", Some("audit"), 2));
    assert!(fleet.collector.claim().await.targets.is_empty());
    assert_eq!(
        Vec::from_iter(viewer.remediation(skipping.summary.id).await.unwrap().skipped.iter().map(|one| &*one.cluster)),
        ["b"]
    );
    assert_eq!(fleet.plan("another", "low").await.summary.approvals_needed, 2);
    assert_eq!(
        viewer.audit(&[("action", "cluster.renamed")]).await.unwrap()[0].detail,
        json!({"name": "b", "before": "a"})
    );

    let path = format!("clusters/{}/name", cluster.id);
    for (name, status, words) in [("prod", 409, "exists"), (" b", 422, "no space")] {
        assert_refusal(
            fleet.server.admin.send::<Value>(Method::PUT, &path, &json!({"name": name})).await,
            status,
            words,
        );
    }
    assert_eq!(config(&fleet).await, before.replace(r#""a""#, r#""b""#));
}
