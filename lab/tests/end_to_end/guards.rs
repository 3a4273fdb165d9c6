//! Writes that must not happen, judged by the API server's own audit log.

use serde_json::{Value, json};
use unstick_core::api::{Outcome, Remediation, RemediationState};
use unstick_core::cause::Cause;
use unstick_core::remedy::{Remedy, Risk};
use unstick_lab::stage::{self, Scene};
use unstick_lab::wait::until_true;
use unstick_lab::webhook::{Fault, Webhooks};
use unstick_lab::{api, kubelet};
use unstick_process::tether::Signal;

use crate::support::{Fleet, Puppet, finding_on, outcomes, refusal, run_sql, stuck};

const NO_WRITES: [&str; 0] = [];

#[tokio::test]
async fn nothing_is_written_unapproved_by_a_read_only_collector_or_to_a_namesake() {
    let mut fleet = Fleet::start("1.30.3", &[]).await;
    let api = fleet.plane.api.clone();
    let stalled = Scene::stalled_kubelet(&api, "stalled").await.unwrap();
    let forgotten = Scene::forgotten(&api, "forgotten").await.unwrap();
    let stalled_finding = fleet.found(&stalled, Cause::KubeletTerminationStalled).await;
    let forgotten_finding = fleet.found(&forgotten, Cause::FinishedNotCleaned).await;
    let force = fleet.people.request(Remedy::ForceDeletePod, &[&stalled_finding]).await.unwrap();
    let delete = fleet.people.request(Remedy::DeleteFinished, &[&forgotten_finding]).await.unwrap();
    refusal(fleet.people.requester.approve(force.summary.id, &force.summary.plan_digest).await);

    // A namesake that would itself pass the guard: only its UID tells it apart.
    api.delete(&forgotten.job, json!({"propagationPolicy": "Background"})).await.unwrap();
    forgotten.until_gone(&forgotten.pod).await.unwrap();
    let namesake = Scene::forgotten(&api, "forgotten").await.unwrap();
    fleet.people.approve(&delete).await;
    assert_eq!(outcomes(&fleet.people.until_ended(&delete).await), [Outcome::Gone]);
    assert!(!api.is_gone(&namesake.job).await.unwrap());
    // The collector has just asked for work, and was not given the plan that lacks approval.
    assert_eq!(
        fleet.people.requester.remediation(force.summary.id).await.unwrap().summary.state,
        RemediationState::Pending
    );

    // Its RBAC would let it write. Only its own setting does not.
    fleet.collector.process.end_with(Signal::SIGTERM);
    fleet.collector.start_again(&[("UNSTICK_ALLOW", "")]).unwrap();
    fleet.people.approve(&force).await;
    assert_refused(&fleet.people.until_ended(&force).await, "UNSTICK_ALLOW");
    let again = refusal(fleet.people.request(Remedy::ForceDeletePod, &[&stalled_finding]).await);
    assert!(again.status == 422 && again.detail.contains("UNSTICK_ALLOW"), "{again:?}");

    assert_eq!(fleet.writes(), NO_WRITES);
    assert_eq!(fleet.plane.journal().unwrap().collector_dry_runs(), NO_WRITES);
}

#[tokio::test]
async fn on_1_22_the_guards_refuse_whatever_the_server_says() {
    guards_refuse("1.22.4").await;
}

#[tokio::test]
async fn on_1_34_the_guards_refuse_whatever_the_server_says() {
    guards_refuse("1.34.3").await;
}

async fn guards_refuse(version: &'static str) {
    // With no threshold, nothing but the guard itself stands in the way.
    let mut fleet = Fleet::start(version, &[("UNSTICK_STUCK_AFTER", "0s")]).await;
    fleet.collector.process.end_with(Signal::SIGTERM);
    let api = fleet.plane.api.clone();
    let running = Scene::running(&api, "running", json!({})).await.unwrap();
    let unrecorded = Scene::running(&api, "unrecorded", json!({})).await.unwrap();
    let draining = Scene::running(&api, "draining", json!({"backoffLimit": 0})).await.unwrap();
    api.delete(&draining.pod, json!({"gracePeriodSeconds": 1})).await.unwrap();
    let recent = Scene::complete(&api, "recent").await.unwrap();
    fleet.plane.stop_controllers();
    kubelet::succeed(&api, &unrecorded.pod).await.unwrap();

    let forgeries = [
        (&running.pod, Remedy::ReleaseFinalizer, "still running"),
        (&unrecorded.pod, Remedy::ReleaseFinalizer, "has not recorded"),
        (&draining.pod, Remedy::ForceDeletePod, "risk has risen"),
        (&recent.pod, Remedy::ForceDeletePod, "not being deleted"),
        (&running.job, Remedy::DeleteFinished, "has not finished"),
        (&recent.job, Remedy::DeleteFinished, "not past its age"),
    ];
    let mut puppet = Puppet::open(&fleet.server, &fleet.collector.token).await.unwrap();
    let mut plans = Vec::new();
    for (path, remedy, reason) in forgeries {
        plans.push((forge(&fleet, &mut puppet, &api.get(path).await.unwrap(), remedy).await, reason));
    }
    puppet.close().await;
    fleet.collector.start_again(&[]).unwrap();
    for (plan, reason) in plans {
        assert_refused(&fleet.people.until_ended(&plan).await, reason);
    }
    assert_eq!(fleet.writes(), NO_WRITES);

    fleet.plane.start_controllers().unwrap();
    kubelet::succeed(&api, &running.pod).await.unwrap();
    for scene in [&running, &unrecorded] {
        scene.until_job_is("Complete").await.unwrap();
        assert_eq!(fleet.runs(scene), 1);
    }
}

/// An approved, low-risk plan for an object that no real collector would have offered.
async fn forge(fleet: &Fleet, puppet: &mut Puppet, object: &Value, remedy: Remedy) -> Remediation {
    let metadata = &object["metadata"];
    let uid = metadata["uid"].as_str().unwrap();
    let object =
        json!({"kind": object["kind"], "namespace": metadata["namespace"], "name": metadata["name"], "uid": uid});
    puppet.send(&[stuck(uid, json!({"object": object, "remedy": remedy, "culprit": uid}))]).await;
    let plan = fleet.people.request(remedy, &[&finding_on(&fleet.server, uid).await]).await.unwrap();
    fleet.people.approve(&plan).await;
    plan
}

#[track_caller]
fn assert_refused(remediation: &Remediation, reason: &str) {
    assert_eq!(
        (remediation.summary.state, outcomes(remediation)),
        (RemediationState::Failed, vec![Outcome::Refused]),
        "{remediation:?}"
    );
    assert!(remediation.targets[0].detail.contains(reason), "{remediation:?}");
}

#[tokio::test]
async fn risk_is_judged_again_before_the_write() {
    let fleet = Fleet::start("1.22.4", &[]).await;
    let api = &fleet.plane.api;
    let webhooks = Webhooks::start().unwrap();

    // Recorded as failed and then succeeded: releasing it lets the work run again.
    let flipped = Scene::running(api, "flipped", json!({})).await.unwrap();
    let hook = flipped.block_release(&webhooks, Fault::Deny).await.unwrap();
    kubelet::fail(api, &flipped.pod).await.unwrap();
    flipped.until_recorded("failed").await.unwrap();
    kubelet::succeed(api, &flipped.pod).await.unwrap();
    flipped.lift(&hook).await.unwrap();
    let finding = fleet.found(&flipped, Cause::PodPhaseFlip).await;
    let plan = fleet.people.request(Remedy::ReleaseFinalizer, &[&finding]).await.unwrap();
    assert_eq!((plan.summary.risk, plan.summary.approvals_needed), (Risk::High, 2));

    let forgotten = Scene::forgotten(api, "forgotten").await.unwrap();
    let finding = fleet.found(&forgotten, Cause::FinishedNotCleaned).await;
    let plan = fleet.people.request(Remedy::DeleteFinished, &[&finding]).await.unwrap();
    assert_eq!(plan.summary.risk, Risk::Low);
    let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": "work", "uid": finding.finding.object.uid});
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim = json!({"metadata": {"name": "results", "ownerReferences": [owner]}, "spec": spec});
    api.create("/api/v1/namespaces/forgotten/persistentvolumeclaims", claim).await.unwrap();
    fleet.people.approve(&plan).await;
    assert_refused(
        &fleet.people.until_ended(&plan).await,
        "the risk has risen to high since approval: claim results goes with it",
    );
    assert_eq!(fleet.writes(), NO_WRITES);
}

#[tokio::test]
async fn each_write_is_the_least_that_frees_and_a_repeat_changes_nothing() {
    let fleet = Fleet::start("1.30.3", &[]).await;
    let api = &fleet.plane.api;
    let webhooks = Webhooks::start().unwrap();

    // This Job waits for a terminal phase, so a bare force delete would leave the Pod and lose its failure.
    let waiting =
        Scene::running(api, "waiting", json!({"backoffLimit": 0, "podReplacementPolicy": "Failed"})).await.unwrap();
    api.delete(&waiting.pod, json!({"gracePeriodSeconds": 3600})).await.unwrap();
    kubelet::report(api, &waiting.pod, kubelet::status("Running", kubelet::ended(137))).await.unwrap();
    let finding = fleet.found(&waiting, Cause::KubeletTerminationStalled).await;
    assert_eq!(outcomes(&fleet.people.carry_out(Remedy::ForceDeletePod, &[&finding]).await), [Outcome::Freed]);
    waiting.until_gone(&waiting.pod).await.unwrap();
    waiting.until_job_is("Failed").await.unwrap();
    assert_eq!((fleet.writes()[0].as_str(), fleet.runs(&waiting)), ("patch pods status waiting", 1));

    let mut template = stage::pod_template();
    template["metadata"]["finalizers"] = json!(["example.com/keep"]);
    let flipped = Scene::running(api, "flipped", json!({"template": template})).await.unwrap();
    let hook = flipped.block_release(&webhooks, Fault::Deny).await.unwrap();
    kubelet::succeed(api, &flipped.pod).await.unwrap();
    flipped.until_recorded("succeeded").await.unwrap();
    kubelet::reject(api, &flipped.pod).await.unwrap();
    flipped.lift(&hook).await.unwrap();
    let finding = fleet.found(&flipped, Cause::PodPhaseFlip).await;
    let done = fleet.people.carry_out(Remedy::ReleaseFinalizer, &[&finding]).await;
    assert_eq!(outcomes(&done), [Outcome::Freed]);
    assert_eq!(api.get(&flipped.pod).await.unwrap()["metadata"]["finalizers"], json!(["example.com/keep"]));

    // As if both results had been lost on their way, so that both actions are delivered again.
    let (writes, pods) = (fleet.writes(), api.items(&api::pods("flipped")).await.unwrap());
    run_sql(&fleet.server, "UPDATE targets SET state = 'claimed', outcome = NULL, deadline = now(); UPDATE remediations SET state = 'running'").await;
    let repeated = fleet.people.until_ended(&done).await;
    assert_eq!(
        (outcomes(&repeated), repeated.targets[0].detail.as_str()),
        (vec![Outcome::Freed], "nothing was left to write")
    );
    until_true("both are done", async || {
        Ok(fleet.server.admin.audit(&[("action", "remediation.succeeded")]).await?.len() == 4)
    })
    .await
    .unwrap();
    assert_eq!((fleet.writes(), api.items(&api::pods("flipped")).await.unwrap()), (writes, pods));
    assert_eq!(fleet.runs(&flipped), 1);
}
