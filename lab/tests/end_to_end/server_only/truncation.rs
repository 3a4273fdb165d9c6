//! A cluster over its limits says so, with a count, and nothing resolves because of it.

use serde_json::{Value, json};
use unstick_core::api::{AlertStatus, IncidentState, Outcome, Overview};
use unstick_core::protocol::OpenFinding;

use crate::support::{FakeFleet, Inbox, OPEN, cleared, fresh, outcomes, until_page_has};

fn pods(numbers: std::ops::Range<usize>) -> Vec<Value> {
    numbers.map(|number| fresh(&format!("pod-{number}"), json!({}))).collect()
}

fn gone(numbers: std::ops::Range<usize>) -> Vec<Value> {
    numbers.map(|number| cleared(&format!("pod-{number}"))).collect()
}

async fn truncated(fleet: &FakeFleet) -> i64 {
    let cluster = fleet.server.admin.clusters(&[("cluster", "a")]).await.unwrap().remove(0);
    let overview = fleet.server.admin.get::<Overview>("overview").await.unwrap();
    assert_eq!(overview.truncated_findings, cluster.truncated_findings);
    assert_eq!(
        [cluster.link_warnings.len(), overview.truncated_clusters.len()],
        [usize::from(cluster.truncated_findings > 0); 2]
    );
    let list = fleet.server.admin.get::<Value>("incidents").await.unwrap();
    assert_eq!(list["warnings"].to_string().contains("truncated"), cluster.truncated_findings > 0);
    cluster.truncated_findings
}

#[tokio::test]
async fn findings_past_the_limit_are_counted_once_and_keep_their_incident_and_its_alerts_open() {
    let mut fleet = FakeFleet::open(&[("UNSTICK_MAX_FINDINGS", "120")]).await;
    let mut inboxes = [Inbox::open(), Inbox::open()];
    for (inbox, (name, matching)) in inboxes.iter().zip([("all", json!({})), ("own", json!({"namespaces": ["batch"]}))])
    {
        let mut destination = inbox.destination(name, json!({}));
        destination["match"] = matching;
        fleet.create("destinations", destination).await;
    }
    let flood = pods(100..250);
    let refused = fleet.collector.send(&flood).await.refused;
    assert_eq!(Vec::from_iter(refused.iter().map(|one| one.index)), Vec::from_iter(120..150));
    assert!(refused[0].reason.contains("120 open findings (UNSTICK_MAX_FINDINGS)"));
    assert_eq!(fleet.collector.batch(1, &flood).await.unwrap().refused.len(), 30, "its receipt may have been lost");
    assert_eq!(fleet.collector.send(&flood).await.refused.len(), 30);
    assert_eq!((truncated(&fleet).await, fleet.server.admin.findings(OPEN).await.unwrap().len()), (30, 120));
    assert!(fleet.unstick("clusters").await.contains("a: its findings are truncated, and no list has 30 of them"));
    until_page_has(&format!("{}/metrics", fleet.server.url), "unstick_truncated_findings 30").await;
    let inherited: Vec<OpenFinding> =
        fleet.collector.client.list("collector/findings", &[("limit", "40")]).await.unwrap();
    assert_eq!(inherited.len(), 150);
    assert!(
        fleet.add_production().await.send(&[fresh("pod-100", json!({"severity": "low"}))]).await.refused.is_empty()
    );
    for inbox in &mut inboxes {
        assert_eq!(inbox.next().await.status, Some(AlertStatus::Firing));
    }

    let other_trouble = fresh("other", json!({"cause": "node-gone", "culprit": "node/a"}));
    assert!(fleet.collector.send(&[gone(100..220), vec![other_trouble]].concat()).await.refused.is_empty());
    let own = async |fleet: &FakeFleet| {
        let incidents =
            fleet.server.admin.incidents(&[("cluster", "a"), ("cause", "job-finalizer-leaked")]).await.unwrap();
        Vec::from_iter(incidents.iter().map(|incident| (incident.state, incident.open_findings)))
    };
    assert_eq!(own(&fleet).await, [(IncidentState::Open, 0)]);
    for inbox in &mut inboxes {
        assert_eq!(inbox.next().await.culprit.as_deref(), Some("node/a"));
    }
    assert!(fleet.collector.send(&pods(220..230)).await.refused.is_empty());
    assert_eq!((truncated(&fleet).await, own(&fleet).await), (20, vec![(IncidentState::Open, 10)]));
    fleet.collector.send(&gone(220..249)).await;
    assert_eq!((truncated(&fleet).await, own(&fleet).await), (1, vec![(IncidentState::Open, 0)]));
    fleet.collector.send(&[fresh("last", json!({"cause": "node-gone", "culprit": "node/b"}))]).await;
    for inbox in &mut inboxes {
        assert_eq!(inbox.next().await.culprit.as_deref(), Some("node/b"));
    }
    fleet.collector.send(&gone(249..250)).await;
    assert_eq!((truncated(&fleet).await, own(&fleet).await), (0, vec![(IncidentState::Resolved, 0)]));
    for inbox in &mut inboxes {
        assert_eq!(inbox.next().await.cause, Some(unstick_core::cause::Cause::JobFinalizerLeaked));
    }
}

#[tokio::test]
async fn an_incident_that_only_truncated_findings_keep_open_alerts_no_team_again() {
    let (mut fleet, mut inbox) = (FakeFleet::open(&[("UNSTICK_MAX_FINDINGS", "1")]).await, Inbox::open());
    let mut destination = inbox.destination("early", json!({}));
    destination["match"] = json!({"namespaces": ["early"]});
    fleet.create("destinations", destination).await;
    let early = |name: &str| json!({"kind": "Pod", "namespace": "early", "name": name, "uid": name});
    fleet.collector.send(&[fresh("pod-0", json!({"object": early("pod-0")})), fresh("pod-100", json!({}))]).await;
    assert_eq!(inbox.next().await.status, Some(AlertStatus::Firing));
    fleet.collector.send(&gone(0..1)).await;
    assert_eq!(inbox.next().await.status, Some(AlertStatus::Resolved));

    assert_eq!(fleet.collector.send(&pods(101..201)).await.refused.len(), 1);
    fleet.collector.send(&gone(100..200)).await;
    for (pod, culprit) in [("a", "node/a"), ("b", "node/b")] {
        let other = json!({"cause": "node-gone", "culprit": culprit, "object": early(pod)});
        fleet.collector.send(&[fresh(pod, other)]).await;
        assert_eq!(inbox.next().await.culprit.as_deref(), Some(culprit));
    }
}

#[tokio::test]
async fn neither_made_up_causes_nor_changing_culprits_pass_the_limits() {
    let mut fleet = FakeFleet::open(&[("UNSTICK_MAX_FINDINGS", "6"), ("UNSTICK_MAX_INCIDENTS", "3")]).await;
    let behind = |uid: usize, culprit: usize| {
        fresh(&format!("pod-{uid:03}"), json!({"cause": "new", "culprit": culprit.to_string()}))
    };
    assert!(fleet.collector.send(&Vec::from_iter((0..5).map(|uid| behind(uid, 0)))).await.refused.is_empty());
    let refused = fleet.collector.send(&Vec::from_iter((0..5).map(|uid| behind(uid, uid)))).await.refused;
    assert!(refused.len() == 2 && refused[0].reason.contains("3 open incidents"), "{refused:?}");
    let again = fleet.collector.batch(2, &Vec::from_iter((0..5).map(|uid| behind(uid, uid)))).await.unwrap();
    assert_eq!((again.repeat, again.refused.len()), (true, 2));
    assert_eq!((truncated(&fleet).await, fleet.server.admin.findings(OPEN).await.unwrap().len()), (0, 5));

    assert_eq!(fleet.collector.send(&Vec::from_iter((5..105).map(|uid| behind(uid, uid)))).await.refused.len(), 100);
    assert_eq!((truncated(&fleet).await, fleet.server.admin.incidents(OPEN).await.unwrap().len()), (60, 3));
    let cluster = fleet.server.admin.clusters(&[]).await.unwrap().remove(0);
    fleet.create(&format!("clusters/{}/retirement", cluster.id), json!({"reason": "gone"})).await;
    assert_eq!((truncated(&fleet).await, fleet.server.admin.incidents(OPEN).await.unwrap().len()), (0, 0));
}

#[tokio::test]
async fn a_target_that_is_stuck_again_past_the_limit_is_not_taken_for_freed() {
    let mut fleet = FakeFleet::open(&[("UNSTICK_MAX_FINDINGS", "1")]).await;
    let plan = fleet.plan("pod-0", "low").await;
    fleet.people.approve(&plan).await;
    let action = fleet.collector.claim().await;
    assert!(fleet.collector.has_leave(&action).await);
    fleet.collector.send(&gone(0..1)).await;
    fleet.collector.send(&pods(1..101)).await;
    assert_eq!(fleet.collector.send(&pods(0..1)).await.refused.len(), 1);
    fleet.collector.report(&action, "written").await;
    assert_eq!(outcomes(&fleet.now(&plan).await), [Outcome::StillStuck]);
}
