//! What is pruned only when its setting says so, and the archive of the audit log.

use std::io::Read;

use chrono::{TimeDelta, Utc};
use flate2::read::GzDecoder;
use reqwest::Method;
use serde_json::{Value, json};
use unstick_core::api::{AuditEntry, RemediationSummary};
use unstick_lab::process::Scratch;
use unstick_lab::wait::{until, until_true};
use unstick_process::child::Signal;
use uuid::Uuid;

use crate::support::{FakeFleet, Inbox, cleared, database, run_sql};

const A_YEAR_PASSES: &str = "
    UPDATE remediations SET requested_at = requested_at - interval '1 year';
    UPDATE freezes SET lifted_at = lifted_at - interval '1 year';
    UPDATE tokens SET revoked_at = revoked_at - interval '1 year';
    UPDATE findings SET opened_at = opened_at - interval '1 year', resolved_at = resolved_at - interval '1 year';
    UPDATE exposure SET start = start - interval '1 year';
    INSERT INTO retention_counts SELECT id, 'gone', 1, 0, 0, 0, now() - interval '1 year' FROM clusters;
    INSERT INTO retention_counts SELECT id, 'busy', 1, 0, 0, 0 FROM clusters;
    ALTER TABLE audit DISABLE TRIGGER USER;
    UPDATE audit SET at = at - interval '1 year';
    ALTER TABLE audit ENABLE ALWAYS TRIGGER audit_is_append_only";

async fn sizes(fleet: &FakeFleet) -> Value {
    let sizes = "SELECT jsonb_build_object(
        'plans', (SELECT count(*) FROM remediations), 'copies', (SELECT count(*) FROM copies),
        'freezes', (SELECT count(*) FROM freezes), 'revoked', (SELECT count(revoked_at) FROM tokens),
        'tallied', (SELECT sum(open + freed) FROM tallies), 'days', (SELECT count(*) FROM exposure WHERE span = 'day'),
        'namespaces', (SELECT count(*) FROM retention_counts),
        'old entries', (SELECT count(*) FROM audit WHERE at < now() - interval '1 day'))";
    sqlx::query_scalar(sizes).fetch_one(&mut database(&fleet.server).await).await.unwrap()
}

async fn restart(fleet: &mut FakeFleet, settings: &[(&str, &str)]) -> anyhow::Result<()> {
    fleet.server.process.end_with(Signal::SIGTERM);
    fleet.server.start_again(settings).await
}

#[tokio::test]
async fn by_default_all_stays_and_with_the_settings_only_what_is_still_needed() {
    let (mut fleet, archive) = (FakeFleet::open(&[]).await, Scratch::new("archive").unwrap());
    let freed = fleet.plan("freed", "low").await;
    fleet.people.approve(&freed).await;
    fleet.collector.free(&fleet.collector.claim().await).await;
    let (rejected, pending) =
        (fleet.plan("rejected", "low").await.summary.id, fleet.plan("pending", "low").await.summary.id);
    fleet.create(&format!("remediations/{rejected}/rejection"), json!({"reason": "never this one"})).await;
    fleet.create(&format!("remediations/{pending}/comments"), json!({"text": "Wait for me"})).await;
    let lifted = fleet.create("freezes", json!({"reason": "over", "clusters": {}})).await;
    fleet.create(&format!("freezes/{}/lifting", lifted["id"].as_str().unwrap()), json!({"reason": "done"})).await;
    fleet.create("freezes", json!({"reason": "in force", "clusters": {}})).await;
    fleet.create("tokens", json!({"principal": "first"})).await;
    fleet.collector.heartbeat(json!([{"kubernetes_version": "v1.22.4", "deleted_pods": 5}])).await.unwrap();
    run_sql(
        &fleet.server,
        "UPDATE tokens SET revoked_at = now() WHERE created_at = (SELECT max(created_at) FROM tokens)",
    )
    .await;
    // The server would take a recent entry that changes for a lost commit.
    let (mut connection, now) = (database(&fleet.server).await, Utc::now());
    let has_looked = async || {
        Ok(sqlx::query_scalar("SELECT looked_at > $1 + interval '1 second' FROM home")
            .bind(now)
            .fetch_one(&mut connection)
            .await?)
    };
    until_true("the server has looked for a restore", has_looked).await.unwrap();
    run_sql(&fleet.server, A_YEAR_PASSES).await;
    let (before, entries) = (sizes(&fleet).await, fleet.server.admin.audit(&[]).await.unwrap());

    restart(&mut fleet, &[("UNSTICK_HISTORY", "30d")]).await.unwrap();
    let admin = fleet.server.admin.clone();
    until_true("the freed finding is gone", async || Ok(admin.findings(&[]).await?.len() == 2)).await.unwrap();
    assert_eq!(sizes(&fleet).await, before);

    let folder = archive.path("").display().to_string();
    for (setting, words) in
        [(("UNSTICK_STATISTICS_HISTORY", "7d"), "shorter than"), (("UNSTICK_AUDIT_ARCHIVE", "/none"), "No such file")]
    {
        let refusal = restart(&mut fleet, &[("UNSTICK_STATISTICS_HISTORY", "90d"), setting]).await.unwrap_err();
        assert!(refusal.to_string().contains(words), "{refusal}");
    }
    let settings =
        [("UNSTICK_REMEDIATION_HISTORY", "90d"), ("UNSTICK_AUDIT_HISTORY", "90d"), ("UNSTICK_AUDIT_ARCHIVE", &folder)];
    restart(&mut fleet, &settings).await.unwrap();
    let left = json!({"plans": 2, "copies": 0, "freezes": 1, "revoked": 0, "tallied": 2, "days": 0, "namespaces": 1, "old entries": 1});
    until_true("the rest is pruned", async || {
        let sizes = sizes(&fleet).await;
        anyhow::ensure!(sizes == left, "{sizes}");
        Ok(true)
    })
    .await
    .unwrap();
    let plans = admin.list::<RemediationSummary>("remediations", &[]).await.unwrap();
    assert_eq!(Vec::from_iter(plans.iter().map(|plan| plan.id)), [pending, rejected]);
    assert!(json!(admin.remediation(pending).await.unwrap()).to_string().contains("Wait for me"));
    assert_eq!(admin.stats(&[("since", "400d"), ("group_by", "none")]).await.unwrap()[0].findings, 2);

    let (record, mut text) =
        (admin.audit(&[("action", "audit.pruned")]).await.unwrap().remove(0).detail, String::new());
    let file = std::fs::File::open(archive.path(record["file"].as_str().unwrap())).unwrap();
    GzDecoder::new(file).read_to_string(&mut text).unwrap();
    let essence = |entry: AuditEntry| {
        json!([entry.id, entry.at, entry.actor, entry.action, entry.subject, entry.cluster, entry.detail])
    };
    let archived = Vec::from_iter(text.lines().map(|line| essence(serde_json::from_str(line).unwrap())));
    let pruned = Vec::from_iter(entries.into_iter().filter(|entry| entry.action != "comment.added").map(essence));
    assert!(archived.len() == pruned.len() && pruned.iter().all(|entry| archived.contains(entry)), "{archived:?}");
    let delete = sqlx::query("DELETE FROM audit").execute(&mut database(&fleet.server).await).await;
    assert!(delete.unwrap_err().to_string().contains("append-only"));
}

#[tokio::test]
async fn notices_for_a_receiver_that_never_returns_go_with_the_audit_log() {
    let (mut fleet, inbox) = (FakeFleet::open(&[]).await, Inbox::open());
    inbox.refuse_with(Some(503));
    let destination = fleet.create("destinations", inbox.destination("hook", json!({}))).await;
    let path = format!("destinations/{}/tests", destination["id"].as_str().unwrap());
    fleet.create(&path, json!({})).await;
    run_sql(&fleet.server, "UPDATE outbox SET notice = notice || jsonb_build_object('at', now() - interval '1 year')")
        .await;
    let recent = fleet.create(&path, json!({})).await;

    restart(&mut fleet, &[("UNSTICK_AUDIT_HISTORY", "90d")]).await.unwrap();
    let left = until("the old one is pruned", async || {
        Ok(Some(fleet.server.admin.list::<Value>("deliveries", &[]).await?).filter(|left| left.len() < 2))
    });
    assert_eq!(Vec::from_iter(left.await.unwrap().iter().map(|left| &left["id"])), [&recent["id"]]);
}

#[tokio::test]
async fn a_page_of_incidents_can_be_read_without_sorting_the_history() {
    let fleet = FakeFleet::open(&[]).await;
    let mut database = database(&fleet.server).await;
    sqlx::raw_sql("SET enable_sort = off").execute(&mut database).await.unwrap();
    let explain = sqlx::query_scalar("EXPLAIN SELECT * FROM incidents_for(NULL, false) ORDER BY id DESC LIMIT 50");
    let plan: Vec<String> = explain.fetch_all(&mut database).await.unwrap();
    assert!(plan[1].contains("Index Scan Backward using incidents_pkey"), "{plan:?}");
}

#[tokio::test]
async fn a_teams_silence_and_the_last_policy_of_a_name_outlast_the_history() {
    let mut fleet = FakeFleet::open(&[]).await;
    let (silenced, _) = (fleet.finding("silenced", "low").await.incident_id, fleet.finding("plain", "low").await);
    let own = json!({"name": "own", "role": "operator", "namespaces": ["batch"]});
    let (own, silence) =
        (fleet.caller("principals", own).await, json!({"silenced_until": Utc::now() + TimeDelta::days(1)}));
    own.send::<Value>(Method::PATCH, &format!("incidents/{silenced}"), &silence).await.unwrap();
    fleet.collector.send(&["silenced", "plain"].map(cleared)).await;
    let mut policies = Vec::new();
    for _ in 0..2 {
        let standing = json!({"standing": {"cause": "job-finalizer-leaked", "remedy": "release-finalizer"}});
        let id = fleet.people.request_policy(standing).await.unwrap().id;
        fleet.create(&format!("policies/{id}/rejection"), json!({"reason": "no"})).await;
        policies.push(id);
    }
    let a_year_passes = "
        UPDATE findings SET opened_at = opened_at - interval '1 year', resolved_at = resolved_at - interval '1 year';
        UPDATE incidents SET resolved_at = resolved_at - interval '1 year';
        UPDATE policies SET ends_at = now() - interval '1 year'";
    run_sql(&fleet.server, a_year_passes).await;

    restart(&mut fleet, &[("UNSTICK_HISTORY", "30d"), ("UNSTICK_REMEDIATION_HISTORY", "90d")]).await.unwrap();
    let mut connection = database(&fleet.server).await;
    let left = until("one policy is pruned", async || {
        let left = "SELECT array(SELECT id FROM incidents), array(SELECT id FROM policies)";
        let left: (Vec<Uuid>, Vec<Uuid>) = sqlx::query_as(left).fetch_one(&mut connection).await?;
        Ok(Some(left).filter(|(_, policies)| policies.len() < 2))
    });
    assert_eq!(left.await.unwrap(), (vec![silenced], vec![policies[1]]));
}
