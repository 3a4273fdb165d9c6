//! Whatever takes the database back in time freezes the fleet, and nothing else does.

use serde_json::{Value, json};
use unstick::client::Client;
use unstick_core::api::{Freeze, Overview, Remediation, RemediationState};
use unstick_core::protocol::{Action, WritePermit};
use unstick_lab::postgres::Postgres;
use unstick_lab::product::Server;
use unstick_lab::wait::{until, until_true};
use unstick_process::child::Signal;

use crate::support::{FakeFleet, until_page_has};

async fn desk_on(postgres: &Postgres) -> FakeFleet {
    FakeFleet::at(Server::start(&[("DATABASE_URL", postgres.url.as_str())]).await.unwrap()).await
}

async fn freezes(fleet: &FakeFleet) -> Vec<Freeze> {
    until("the server answers", async || Ok(Some(fleet.server.admin.list("freezes", &[("active", "true")]).await?)))
        .await
        .unwrap()
}

async fn lift(fleet: &FakeFleet) {
    let freezes = freezes(fleet).await;
    assert!(matches!(&freezes[..], [freeze] if freeze.created_by == "system:server"), "{freezes:?}");
    fleet.create(&format!("freezes/{}/lifting", freezes[0].id), json!({"reason": "checked"})).await;
}

async fn approved_plan(fleet: &mut FakeFleet) -> Remediation {
    let plan = fleet.plan("one", "low").await;
    fleet.people.approve(&plan).await;
    plan
}

#[tokio::test]
async fn a_restored_dump_is_whole_and_starts_frozen_since_it_revives_a_cancelled_approval() {
    let postgres = Postgres::start().await.unwrap();
    let mut fleet = desk_on(&postgres).await;
    let plan = approved_plan(&mut fleet).await;
    let read = async |fleet: &FakeFleet| {
        let lists = ["findings", "incidents", "principals", "tokens"];
        futures::future::try_join_all(lists.map(|list| fleet.server.admin.list::<Value>(list, &[]))).await.unwrap()
    };
    let (before, backup) = (read(&fleet).await, postgres.back_up().await.unwrap());
    fleet.create(&format!("remediations/{}/cancellation", plan.summary.id), json!({"reason": "wrong Pod"})).await;

    fleet.server.process.end_with(Signal::SIGTERM);
    postgres.restore(&backup).await.unwrap();
    fleet.server.start_again(&[]).await.unwrap();
    assert_eq!(read(&fleet).await, before);
    assert_eq!(fleet.server.admin.stats(&[("group_by", "cause")]).await.unwrap()[0].findings, 1);
    let revived = fleet.now(&plan).await.summary;
    assert_eq!((revived.state, &revived.plan_digest), (RemediationState::Approved, &plan.summary.plan_digest));
    assert!(fleet.collector.claim().await.targets.is_empty());
    until_page_has(&format!("{}/metrics", fleet.server.url), r#"unstick_freezes{by="server"} 1"#).await;
    lift(&fleet).await;
    fleet.collector.free(&fleet.collector.claim().await).await;
    assert_eq!(fleet.now(&plan).await.summary.state, RemediationState::Succeeded);

    for (settings, count) in [(&[][..], 0), (&[("UNSTICK_START_FROZEN", "disk snapshot")], 1), (&[], 1)] {
        fleet.server.process.end_with(Signal::SIGTERM);
        fleet.server.start_again(settings).await.unwrap();
        assert_eq!(freezes(&fleet).await.len(), count);
    }
}

async fn promote(postgres: &Postgres, fleet: &FakeFleet) {
    let readiness = format!("{}/readyz", fleet.server.url);
    until_page_has(&readiness, "read-only").await;
    postgres.run_sql("SELECT pg_promote()").await.unwrap();
    until_page_has(&readiness, "ok").await;
}

/// The answer, once there is one.
async fn may_write(fleet: &FakeFleet, action: &Action) -> bool {
    let intent = json!({"action_id": action.id, "target_id": action.targets[0]["id"], "copy": {}});
    let answer = async || Ok(Some(fleet.collector.ask::<WritePermit>("writes", &intent).await?.granted));
    until("the server gives or refuses permission", answer).await.unwrap()
}

async fn claimed_for_long(postgres: &Postgres, fleet: &mut FakeFleet) -> (Remediation, Action) {
    let (plan, action) = (approved_plan(fleet).await, fleet.collector.claim().await);
    let lengthen = sqlx::query("UPDATE targets SET deadline = now() + interval '10 minutes'");
    lengthen.execute(&mut postgres.connect().await.unwrap()).await.unwrap();
    (plan, action)
}

#[tokio::test]
async fn a_crash_or_a_failover_that_lost_no_commit_freezes_nothing() {
    let postgres = Postgres::start().await.unwrap();
    let mut fleet = desk_on(&postgres).await;
    let mut replica = fleet.server.replica().await.unwrap();
    let (_, action) = claimed_for_long(&postgres, &mut fleet).await;
    postgres.kill().await.unwrap();
    assert!(may_write(&fleet, &action).await);

    postgres.become_standby().await.unwrap();
    promote(&postgres, &fleet).await;
    assert!(may_write(&fleet, &action).await && freezes(&fleet).await.is_empty());
    assert_eq!(fleet.server.admin.audit(&[("action", "database.failed-over")]).await.unwrap().len(), 1);

    // Only the dead replica could say whether its last commits are there.
    replica.process.end_with(Signal::SIGKILL);
    postgres.become_standby().await.unwrap();
    promote(&postgres, &fleet).await;
    assert!(!may_write(&fleet, &action).await);
    lift(&fleet).await;
    until_true("the target is offered again", async || Ok(!fleet.collector.claim().await.targets.is_empty()))
        .await
        .unwrap();
}

#[tokio::test]
async fn a_failover_beside_a_replica_of_an_older_release_freezes() {
    let postgres = Postgres::start().await.unwrap();
    let mut fleet = desk_on(&postgres).await;
    let (_, action) = claimed_for_long(&postgres, &mut fleet).await;
    // All that such a replica shows of itself.
    sqlx::query("UPDATE vigil SET last_look_at = now()").execute(&mut postgres.connect().await.unwrap()).await.unwrap();
    postgres.become_standby().await.unwrap();
    promote(&postgres, &fleet).await;
    assert!(!may_write(&fleet, &action).await);
    lift(&fleet).await;
}

async fn until_looked_again(postgres: &Postgres) {
    let least = async || {
        sqlx::query_scalar::<_, i64>("SELECT min(looks) FROM replicas")
            .fetch_one(&mut postgres.connect().await.unwrap())
            .await
            .unwrap()
    };
    let before = least().await;
    until_true("each replica has looked again", async || Ok(least().await > before + 1)).await.unwrap();
}

#[tokio::test]
async fn a_failover_that_lost_a_cancellation_freezes_and_so_does_a_snapshot_under_a_running_server() {
    let postgres = Postgres::start().await.unwrap();
    let mut fleet = desk_on(&postgres).await;
    let replica = fleet.server.replica().await.unwrap();
    let (plan, action) = claimed_for_long(&postgres, &mut fleet).await;
    for as_standby in [true, false] {
        postgres.take_snapshot().await.unwrap();
        let (path, why) = (format!("remediations/{}/cancellation", plan.summary.id), json!({"reason": "wrong Pod"}));
        until("it is cancelled", async || Ok(Some(replica.admin.post::<Value>(&path, &why).await?))).await.unwrap();
        if !as_standby {
            until_looked_again(&postgres).await;
        }
        postgres.return_to_snapshot(as_standby).await.unwrap();
        if as_standby {
            promote(&postgres, &fleet).await;
        }
        assert!(!may_write(&fleet, &action).await);
        until_true("the fleet is frozen", async || Ok(!freezes(&fleet).await.is_empty())).await.unwrap();
        assert!(fleet.now(&plan).await.summary.state.is_live());
        lift(&fleet).await;
    }
}

#[tokio::test]
async fn a_database_that_hides_its_timeline_is_named_in_the_log_and_to_admins() {
    let postgres = Postgres::start().await.unwrap();
    postgres.hide_timeline().await.unwrap();
    let fleet = desk_on(&postgres).await;
    assert!(fleet.server.process.log().contains("hides its timeline"));
    let warnings = async |client: &Client| client.get::<Overview>("overview").await.unwrap().server_warnings;
    assert!(matches!(&warnings(&fleet.server.admin).await[..], [warning] if warning.contains("UNSTICK_START_FROZEN")));
    assert!(warnings(&fleet.people.approver).await.is_empty() && freezes(&fleet).await.is_empty());
}
