//! Whatever can take the database back in time freezes the fleet.

use serde_json::{Value, json};
use unstick_core::api::{Freeze, Remediation, RemediationState};
use unstick_lab::postgres::Postgres;
use unstick_lab::product::Server;
use unstick_lab::wait::{until, until_true};
use unstick_process::tether::Signal;

use crate::support::{Desk, until_page_has};

async fn desk_on(postgres: &Postgres) -> Desk {
    Desk::at(Server::start(&[("DATABASE_URL", postgres.url.as_str())]).await.unwrap()).await
}

async fn freezes(desk: &Desk) -> Vec<Freeze> {
    until("the server answers", async || Ok(Some(desk.server.admin.list("freezes", &[("active", "true")]).await?)))
        .await
        .unwrap()
}

async fn lift(desk: &Desk) {
    let freezes = freezes(desk).await;
    assert!(matches!(&freezes[..], [freeze] if freeze.created_by == "system:server"), "{freezes:?}");
    desk.create(&format!("freezes/{}/lifting", freezes[0].id), json!({"reason": "checked"})).await;
}

async fn approved_plan(desk: &mut Desk) -> Remediation {
    let plan = desk.plan("one", "low").await;
    desk.people.approve(&plan).await;
    plan
}

#[tokio::test]
async fn a_restored_dump_is_whole_and_starts_frozen_since_it_revives_a_cancelled_approval() {
    let postgres = Postgres::start().await.unwrap();
    let mut desk = desk_on(&postgres).await;
    let plan = approved_plan(&mut desk).await;
    let read = async |desk: &Desk| {
        let lists = ["findings", "incidents", "principals", "tokens"];
        futures::future::try_join_all(lists.map(|list| desk.server.admin.list::<Value>(list, &[]))).await.unwrap()
    };
    let (before, backup) = (read(&desk).await, postgres.back_up().await.unwrap());
    desk.create(&format!("remediations/{}/cancellation", plan.summary.id), json!({"reason": "wrong Pod"})).await;

    desk.server.process.end_with(Signal::SIGTERM);
    postgres.restore(&backup).await.unwrap();
    desk.server.start_again(&[]).await.unwrap();
    assert_eq!(read(&desk).await, before);
    assert_eq!(desk.server.admin.stats(&[("group_by", "cause")]).await.unwrap()[0].findings, 1);
    let revived = desk.now(&plan).await.summary;
    assert_eq!((revived.state, &revived.plan_digest), (RemediationState::Approved, &plan.summary.plan_digest));
    assert!(desk.puppet.claim().await.targets.is_empty());
    until_page_has(&format!("{}/metrics", desk.server.url), r#"unstick_freezes{by="server"} 1"#).await;
    lift(&desk).await;
    desk.puppet.free(&desk.puppet.claim().await).await;
    assert_eq!(desk.now(&plan).await.summary.state, RemediationState::Succeeded);

    for (settings, count) in [(&[][..], 0), (&[("UNSTICK_START_FROZEN", "disk snapshot")], 1), (&[], 1)] {
        desk.server.process.end_with(Signal::SIGTERM);
        desk.server.start_again(settings).await.unwrap();
        assert_eq!(freezes(&desk).await.len(), count);
    }
}

#[tokio::test]
async fn a_failover_under_a_running_server_freezes_and_a_crash_does_not() {
    let postgres = Postgres::start().await.unwrap();
    let mut desk = desk_on(&postgres).await;
    approved_plan(&mut desk).await;
    postgres.kill().await.unwrap();
    assert!(freezes(&desk).await.is_empty());
    let (action, readiness) = (desk.puppet.claim().await, format!("{}/readyz", desk.server.url));
    assert!(desk.puppet.has_leave(&action).await);

    postgres.become_standby().await.unwrap();
    until_page_has(&readiness, "read-only").await;
    postgres.run_sql("SELECT pg_promote()").await.unwrap();
    until_page_has(&readiness, "ok").await;
    assert!(!desk.puppet.has_leave(&action).await);
    lift(&desk).await;
    until_true("the target is offered again", async || Ok(!desk.puppet.claim().await.targets.is_empty()))
        .await
        .unwrap();
}
