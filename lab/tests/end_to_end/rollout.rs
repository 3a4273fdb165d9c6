//! How fast an approved plan is handed out, and what stops it.

use serde_json::{Value, json};
use unstick_core::api::{Outcome, Remediation, RemediationState};
use unstick_core::cause::Cause;
use unstick_core::protocol::{Action, WritePermit};
use unstick_core::remedy::Remedy;
use unstick_lab::stage::Scene;
use unstick_lab::wait::{until, until_true};
use unstick_process::child::Signal;

use crate::support::{
    Edit, FakeFleet, Fleet, Gate, Moment, assert_refusal, cleared, leaks, outcomes, run_sql, until_logged,
};

async fn approved(fleet: &mut FakeFleet, prefix: &str, count: usize, rollout: Value) -> Remediation {
    fleet.collector.send(&leaks(prefix, count)).await;
    let plan = fleet.request(json!({"rollout": rollout})).await.unwrap();
    fleet.people.approve(&plan).await;
    plan
}

#[tokio::test]
async fn a_canary_is_seen_free_before_the_waves_and_no_wave_overtakes_another() {
    let mut fleet = FakeFleet::open(&[]).await;
    let plan = approved(&mut fleet, "pod", 11, json!({"wave_size": 3, "targets_per_minute": 8})).await;
    // A canary that was gone, or went free by itself, has proved nothing.
    fleet.collector.report(&fleet.collector.claim().await, "gone").await;
    fleet.collector.see_free(&fleet.collector.claim().await).await;
    let mut sizes = Vec::new();
    while let action = fleet.collector.claim().await
        && !action.targets.is_empty()
    {
        sizes.push(action.targets.len());
        assert!(fleet.collector.has_leave(&action).await);
        fleet.collector.report(&action, "written").await;
        assert!(fleet.collector.claim().await.targets.is_empty(), "after {sizes:?}");
        fleet.collector.free(&action).await;
    }
    assert_eq!(sizes, [1, 3, 2], "and then the cap of 8 a minute holds");
    run_sql(&fleet.server, "UPDATE targets SET claimed_at = claimed_at - interval '1 minute'").await;
    for _ in 0..2 {
        fleet.collector.free(&fleet.collector.claim().await).await;
    }
    let done = fleet.now(&plan).await;
    let waves: Vec<i32> = done.targets.iter().filter_map(|target| target.wave).collect();
    assert_eq!((done.summary.state, waves), (RemediationState::Succeeded, vec![0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3]));
}

#[tokio::test]
async fn a_failed_canary_or_too_many_failures_halt_the_rest() {
    let mut fleet = FakeFleet::open(&[]).await;
    let plan = approved(&mut fleet, "pod", 6, json!({"max_failures": 100})).await;
    fleet.collector.report(&fleet.collector.claim().await, "failed").await;
    let halted = fleet.now(&plan).await.summary;
    assert_eq!((halted.state, json!(halted.progress)), (RemediationState::Failed, json!({"failed": 1, "not-run": 5})));
    assert!(halted.note.unwrap().contains("canary"));

    let plan = approved(&mut fleet, "pod", 6, json!({"canary": 0, "wave_size": 1, "max_failures": 1})).await;
    for result in ["failed", "refused", "failed"] {
        fleet.collector.report(&fleet.collector.claim().await, result).await;
    }
    assert!(fleet.collector.claim().await.targets.is_empty());
    assert_eq!(json!(fleet.now(&plan).await.summary.progress), json!({"failed": 2, "refused": 1, "not-run": 3}));
}

#[tokio::test]
async fn a_freeze_stops_what_is_queued_or_claimed_in_its_clusters_alone() {
    let mut fleet = FakeFleet::open(&[]).await;
    let mut production = fleet.add_production().await;
    production.send(&leaks("prod", 2)).await;
    let plan = approved(&mut fleet, "pod", 1, json!({"canary": 1})).await;
    let claimed = production.claim().await;
    let freeze = json!({"clusters": {"labels": {"tier": "prod"}}, "reason": "quarter end"});
    let in_part = freeze.clone().with(json!({"clusters": {"names": ["a", "prod"]}}));
    assert_refusal(fleet.people.requester.post::<Value>("freezes", &in_part).await, 422, "\"a\" lacks the labels");
    assert_refusal(
        fleet.people.requester.post::<Value>("freezes", &json!({"clusters": {}, "reason": " "})).await,
        422,
        "reason",
    );
    let freeze: Value = fleet.people.requester.post("freezes", &freeze).await.unwrap();
    assert!(!production.has_leave(&claimed).await && production.claim().await.targets.is_empty());

    let elsewhere = until("the canary passes on", async || {
        Ok(Some(fleet.collector.claim().await).filter(|action| !action.targets.is_empty()))
    });
    let elsewhere = elsewhere.await.unwrap();
    assert!(fleet.collector.has_leave(&elsewhere).await);
    fleet.collector.free(&elsewhere).await;
    assert!(production.claim().await.targets.is_empty());
    assert_eq!(fleet.now(&plan).await.summary.note.unwrap(), "some targets wait for a freeze to be lifted");

    fleet.create(&format!("freezes/{}/lifting", freeze["id"].as_str().unwrap()), json!({"reason": "over"})).await;
    let resumed = production.claim().await;
    assert_eq!(resumed.targets.len(), 2);

    // The cluster now drops away with its claim, and is back only after the approval has expired.
    run_sql(&fleet.server, "UPDATE remediations SET expires_at = now()").await;
    assert!(!production.has_leave(&resumed).await);
    production.reopen().await.unwrap();
    assert!(production.claim().await.targets.is_empty());
    let ended = fleet.people.until_ended(&plan).await;
    assert_eq!(
        (ended.summary.state, outcomes(&ended)),
        (RemediationState::Expired, vec![Outcome::Freed, Outcome::NotRun, Outcome::NotRun])
    );
}

#[tokio::test]
async fn a_larger_action_keeps_to_its_wave_and_writes_that_ask_together_are_answered_one_by_one() {
    let mut fleet = FakeFleet::open(&[]).await;
    let plan = approved(&mut fleet, "pod", 140, json!({"canary": 0, "wave_size": 130})).await;
    let mut actions = Vec::new();
    for path in ["actions", "actions?limit=5000", "actions?limit=50"] {
        actions.push(fleet.collector.ask::<Action>(path, json!({})).await.unwrap());
    }
    assert_eq!(Vec::from_iter(actions.iter().map(|action| action.targets.len())), [10, 100, 20]);

    let [first, large, _] = &actions[..] else { unreachable!() };
    let intent = |action: &Action, place: usize| json!({"action_id": action.id, "target_id": large.targets[place]["id"], "copy": {"place": place}});
    let ask = async |intents: Vec<Value>| {
        let permits = fleet.collector.ask::<Vec<WritePermit>>("permits", intents).await;
        permits.map(|permits| Vec::from_iter(permits.iter().map(|permit| permit.granted)))
    };
    assert_refusal(ask(Vec::from_iter((0..11).map(|place| intent(large, place)))).await, 422, "at most 10");
    let mixed = vec![intent(large, 0), intent(first, 1), intent(large, 2), intent(large, 0)];
    assert_eq!(ask(mixed).await.unwrap(), [true, false, true, true]);
    fleet.create("freezes", json!({"clusters": {}, "reason": "stop"})).await;
    assert_eq!(ask(vec![intent(large, 3), intent(large, 4)]).await.unwrap(), [false, false]);

    let begun = fleet.now(&plan).await.targets.into_iter().filter(|target| target.begun_at.is_some());
    assert_eq!(
        Vec::from_iter(begun.map(|target| json!(target.id))),
        [0, 2].map(|place| large.targets[place]["id"].clone())
    );
    assert_eq!(fleet.server.admin.audit(&[("action", "target.begun")]).await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_write_in_a_cluster_that_never_returns_gets_its_outcome_at_expiry() {
    let mut fleet = FakeFleet::open(&[("UNSTICK_VERIFY_WITHIN", "1s")]).await;
    let plan = approved(&mut fleet, "pod", 1, json!({"canary": 1})).await;
    let action = fleet.collector.claim().await;
    assert!(fleet.collector.has_leave(&action).await);
    fleet.collector.report(&action, "written").await;
    fleet.collector.close().await;
    run_sql(&fleet.server, "UPDATE remediations SET expires_at = now()").await;
    let ended = fleet.people.until_ended(&plan).await;
    assert!(outcomes(&ended) == [Outcome::Failed] && ended.targets[0].detail.starts_with("the write was made"));
}

#[tokio::test]
async fn a_later_rules_expiry_binds_a_pending_plan() {
    let mut fleet = FakeFleet::open(&[]).await;
    let plan = fleet.plan("pod", "low").await.summary;
    run_sql(&fleet.server, "UPDATE remediations SET requested_at = now() - interval '5 hours'").await;
    fleet.create("approval-rules", json!({"name": "brief", "quorum": 1, "expires_after": "4h"})).await;
    assert_refusal(fleet.people.approver.approve(plan.id, &plan.plan_digest).await, 409, "has expired");
}

#[tokio::test]
async fn a_canary_whose_write_loses_a_race_proves_nothing() {
    let mut fleet = Fleet::start("1.30.3", &[]).await;
    let gate = Gate::before(&fleet.server.url).await;
    fleet.collector.process.end_with(Signal::SIGTERM);
    fleet.collector.start_again(&[("UNSTICK_SERVER_URL", &gate.url)]).unwrap();
    let (api, held_by) = (&fleet.plane.api, |finalizers: Value| json!({"metadata": {"finalizers": finalizers}}));
    let (mut scenes, mut findings) = (Vec::new(), Vec::new());
    for name in ["one", "two", "three"] {
        let scene = Scene::complete(api, name).await.unwrap();
        api.patch(&scene.job, held_by(json!(["example.com/keep"]))).await.unwrap();
        api.delete(&scene.job, json!({"propagationPolicy": "Background"})).await.unwrap();
        scenes.push(scene);
    }
    for scene in &scenes {
        findings.push(fleet.found(scene, Cause::ForeignFinalizer).await);
    }
    let plan = fleet.people.request(Remedy::RemoveFinalizer, &Vec::from_iter(&findings)).await.unwrap();
    let canary = scenes.iter().find(|scene| scene.namespace == plan.targets[0].object.namespace).unwrap();
    gate.arm(Moment::BeforeWrite);
    fleet.people.approve(&plan).await;
    let permission = gate.until_held().await;
    // The finalizer goes, and the Job stays for the collector to read again.
    api.patch(&canary.pod, held_by(json!(["example.com/keep"]))).await.unwrap();
    api.delete(&canary.job, json!({"propagationPolicy": "Foreground"})).await.unwrap();
    api.patch(&canary.job, held_by(json!(["foregroundDeletion"]))).await.unwrap();
    permission.send(()).unwrap();
    until_logged(&fleet.collector.process, "nothing was left to write").await;
    api.patch(&canary.pod, held_by(json!([]))).await.unwrap();

    let ended = fleet.people.until_ended(&plan).await;
    let waves = Vec::from_iter(ended.targets.iter().filter_map(|target| target.wave));
    assert!(ended.targets[0].begun_at.is_some(), "{ended:?}");
    assert_eq!((outcomes(&ended), waves), (vec![Outcome::Freed; 3], vec![0, 0, 1]), "{ended:?}");
}

#[tokio::test]
async fn no_more_targets_start_while_the_report_of_a_failure_is_on_its_way() {
    const PODS: usize = 60;
    let mut fleet = Fleet::start("1.30.3", &[("UNSTICK_WRITE_RATE", "1000")]).await;
    let gate = Gate::before(&fleet.server.url).await;
    fleet.collector.process.end_with(Signal::SIGTERM);
    fleet.collector.start_again(&[("UNSTICK_SERVER_URL", &gate.url)]).unwrap();
    fleet.plane.stop_controllers();
    let api = &fleet.plane.api;
    let findings = Vec::from_iter(fleet.leak("shop", PODS).await.iter().map(|found| found.id));
    let request =
        json!({"finding_ids": findings, "remedy": "release-finalizer", "reason": "test", "rollout": {"canary": 0}});
    let plan: Remediation = fleet.people.requester.post("remediations", &request).await.unwrap();
    fleet.people.until_dry_run(&plan).await;

    let (first, admission) = (&plan.targets[0].object.name, "/apis/admissionregistration.k8s.io/v1");
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["pods"], "resourceNames": [first]});
    let policy = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false"}]});
    for (kind, spec) in [
        ("validatingadmissionpolicies", policy),
        ("validatingadmissionpolicybindings", json!({"policyName": "no", "validationActions": ["Deny"]})),
    ] {
        api.create(&format!("{admission}/{kind}"), json!({"metadata": {"name": "no"}, "spec": spec})).await.unwrap();
    }
    let pod = format!("{}/{first}?dryRun=All", unstick_lab::api::pods("shop"));
    until_true("the policy is in force", async || Ok(api.patch(&pod, json!({})).await.is_err())).await.unwrap();

    gate.arm(Moment::BeforeFailure);
    fleet.people.approve(&plan).await;
    let report = gate.until_held().await;
    // Time enough to write all the rest.
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
    report.send(()).unwrap();
    let not_run = outcomes(&fleet.people.until_ended(&plan).await).into_iter().filter(|it| *it == Outcome::NotRun);
    assert!(not_run.count() >= PODS / 2);
}

#[tokio::test]
async fn a_finding_that_cleared_before_the_write_proves_nothing_either() {
    let mut fleet = FakeFleet::open(&[]).await;
    approved(&mut fleet, "pod", 4, json!({"canary": 1})).await;
    let early = fleet.collector.claim().await;
    fleet.collector.send(&[cleared("pod0")]).await;
    assert!(fleet.collector.has_leave(&early).await);
    fleet.collector.report(&early, "written").await;

    // This one's finding clears between the write and its result.
    let canary = fleet.collector.claim().await;
    assert!(canary.targets.len() == 1 && fleet.collector.has_leave(&canary).await);
    fleet.collector.send(&[cleared("pod1")]).await;
    fleet.collector.report(&canary, "written").await;
    assert_eq!(fleet.collector.claim().await.targets.len(), 2);
}

#[tokio::test]
async fn a_remediation_that_cannot_be_swept_holds_up_no_other() {
    let mut fleet = FakeFleet::open(&[]).await;
    let (broken, other) = (fleet.plan("broken", "low").await, fleet.plan("other", "low").await);
    let fault = "ALTER TABLE targets ADD CONSTRAINT fault CHECK (uid <> 'broken' OR state <> 'done')";
    run_sql(&fleet.server, fault).await;
    run_sql(&fleet.server, "UPDATE remediations SET expires_at = now()").await;
    assert_eq!(fleet.people.until_ended(&other).await.summary.state, RemediationState::Expired);
    until_logged(&fleet.server.process, &format!("cannot sweep remediations: remediation {}", broken.summary.id)).await;
    run_sql(&fleet.server, "ALTER TABLE targets DROP CONSTRAINT fault").await;
    assert_eq!(fleet.people.until_ended(&broken).await.summary.state, RemediationState::Expired);
}
