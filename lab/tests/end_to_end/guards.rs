//! Writes that must not happen, judged by the API server's own audit log.

use serde_json::{Value, json};
use unstick_core::api::{Outcome, RemediationState};
use unstick_core::cause::Cause;
use unstick_core::protocol::WriteResult;
use unstick_core::remedy::Remedy;
use unstick_core::view::TRACKING_FINALIZER;
use unstick_lab::api::{self, Api};
use unstick_lab::control_plane::ControlPlane;
use unstick_lab::kubelet;
use unstick_lab::product::{Collector, Programs};
use unstick_lab::stage::{self, Scene};
use unstick_lab::wait::until_true;
use unstick_lab::webhook::{Fault, Webhooks};
use unstick_process::child::Signal;
use uuid::Uuid;

use crate::support::scenes::{self, KEEP};
use crate::support::{Edit, Fleet, QUICK, StandIn, assert_refused, outcomes, refusal};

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
}

#[tokio::test]
async fn on_1_22_a_hostile_server_gets_no_write() {
    hostile_server("1.22.4").await;
}

#[tokio::test]
async fn on_1_30_a_hostile_server_gets_no_write() {
    hostile_server("1.30.3").await;
}

#[tokio::test]
async fn on_1_34_a_hostile_server_gets_no_write() {
    hostile_server("1.34.3").await;
}

/// An object's path, what the server asks for, and the words of the refusal.
type NearMiss = (String, Value, &'static str);

async fn hostile_server(version: &'static str) {
    let mut plane = ControlPlane::start(version).await.unwrap();
    plane.start_scheduler().unwrap();
    let api = &plane.api.clone();
    let webhooks = Webhooks::start().unwrap();
    let (running, unrecorded, draining, recent, forgotten, orphaning, (guarded, hook)) = tokio::try_join!(
        Scene::running(api, "running", json!({})),
        Scene::running(api, "unrecorded", json!({})),
        Scene::running(api, "draining", json!({"backoffLimit": 0})),
        Scene::complete(api, "recent"),
        Scene::forgotten(api, "forgotten"),
        Scene::forgotten(api, "orphaning"),
        Scene::behind_webhook(api, "guarded", &webhooks, Fault::Deny),
    )
    .unwrap();
    let (pending, foreign) =
        tokio::join!(scenes::unschedulable_pod(api, "pending"), scenes::foreign_finalizer(api, "foreign"));
    let untracked = if version == "1.22.4" { Some(untracked_job(api).await) } else { None };
    plane.stop_controllers();
    hook.remove(api).await.unwrap();
    kubelet::succeed(api, &unrecorded.pod).await.unwrap();
    api.delete(&draining.pod, json!({"gracePeriodSeconds": 1})).await.unwrap();
    api.patch(&orphaning.job, json!({"metadata": {"finalizers": ["orphan"]}})).await.unwrap();
    let orphaned = scenes::lone_pod(api, "orphaned", json!({})).await;
    api.delete(&orphaned.pod, json!({"propagationPolicy": "Orphan", "gracePeriodSeconds": 0})).await.unwrap();

    let ask = |remedy: &str| json!({"remedy": remedy});
    let removing = |remedy: &str, finalizer: &str| json!({"remedy": remedy, "finalizer": finalizer});
    let at_once = |remedy: &str, rule: &str| json!({"remedy": remedy, "retention": {rule: "immediately"}});
    let mut near_misses: Vec<NearMiss> = vec![
        (running.pod.clone(), ask("release-finalizer"), "still running"),
        (unrecorded.pod.clone(), ask("release-finalizer"), "has not recorded"),
        (draining.pod, ask("force-delete-pod").with(json!({"risk": "low"})), "risk has risen"),
        (recent.pod.clone(), ask("force-delete-pod"), "not being deleted"),
        (running.job.clone(), ask("delete-finished"), "has not finished"),
        (recent.job.clone(), ask("delete-finished"), "not past its age"),
        (orphaning.job, ask("delete-finished"), "holds orphan"),
        (recent.job.clone(), ask("nudge"), "has finished"),
        (running.job.clone(), ask("delete-job"), "still at work"),
        (pending.pod.clone(), ask("delete-pending-pod"), "only a retention policy"),
        (running.pod.clone(), at_once("delete-pending-pod", "pending_pods"), "has not finished"),
        (pending.pod, at_once("delete-pending-pod", "pending_pods"), "minimum age"),
        (recent.job, at_once("delete-finished", "succeeded_jobs"), "minimum age"),
        (orphaned.pod, removing("remove-finalizer", "orphan"), "meant to be kept"),
        (unrecorded.pod.clone(), removing("remove-finalizer", TRACKING_FINALIZER), "is for release-finalizer"),
        (unrecorded.pod.clone(), removing("release-via-status", TRACKING_FINALIZER), "has not recorded"),
        (guarded.pod, removing("release-via-status", TRACKING_FINALIZER), "no need to go past it"),
        (foreign.pod.clone(), removing("remove-finalizer", KEEP).with(json!({"risk": "low"})), "risk has risen"),
        (foreign.pod.clone(), json!({"remedy": "patch", "patch": {"metadata": {"finalizers": []}}}), "UNSTICK_ALLOW"),
        (foreign.pod.clone(), removing("remove-finalizer", KEEP).with(json!({"risk": "any"})), "does not understand"),
        (
            forgotten.job.clone(),
            ask("delete-finished").with(json!({"retention": {"all": true}})),
            "does not understand",
        ),
        (
            "/api/v1/namespaces/forgotten".to_owned(),
            ask("delete-finished").with(json!({"object": {"namespace": ""}})),
            "only Pods and Jobs",
        ),
    ];
    near_misses.extend(untracked.iter().map(|scene| (scene.pod.clone(), ask("delete-finished"), "would run twice")));

    // With no threshold, nothing but the guard itself stands in the way.
    let settings =
        [QUICK, &[("UNSTICK_STUCK_AFTER", "0s"), ("UNSTICK_RETENTION_MIN_AGE", "1h"), ("UNSTICK_WRITE_RATE", "50")]]
            .concat();
    let server = StandIn::start();
    let mut collector =
        Collector::start(Programs::get().await.unwrap(), &server.url, "", "token", &plane, &settings).unwrap();
    assert_all_refused(&server, api, near_misses).await;

    let feigned = ask("release-finalizer").with(json!({"was_begun": true}));
    let answer = server.send("targets", target(api, &forgotten.pod, feigned).await).await;
    assert!(answer.detail.contains("nothing was left to write"), "{answer:?}");

    // These would pass their guards, as the dry run shows. Only the collector's settings stand in the way.
    let dry_run = server.send("previews", target(api, &forgotten.job, ask("delete-finished")).await).await;
    assert_eq!(dry_run.result, WriteResult::Written, "{dry_run:?}");
    collector.process.end_with(Signal::SIGTERM);
    let narrower = [
        ("UNSTICK_ALLOW", "delete-finished,remove-finalizer"),
        ("UNSTICK_RETENTION_MIN_AGE", "never"),
        ("UNSTICK_EXCLUDE_NAMESPACES", "foreign"),
    ];
    collector.start_again(&narrower).unwrap();
    let unallowed = vec![
        (forgotten.job, at_once("delete-finished", "succeeded_jobs"), "UNSTICK_RETENTION_MIN_AGE is never"),
        (foreign.pod.clone(), removing("release-via-status", KEEP), "UNSTICK_ALLOW"),
        (foreign.pod, removing("remove-finalizer", KEEP), "namespace"),
    ];
    assert_all_refused(&server, api, unallowed).await;
    assert_eq!(plane.audit_log().unwrap().collector_writes(), NO_WRITES);

    plane.start_controllers().unwrap();
    kubelet::succeed(api, &running.pod).await.unwrap();
    for scene in [&running, &unrecorded] {
        scene.until_job_is("Complete").await.unwrap();
        assert_eq!(plane.audit_log().unwrap().runs(&scene.namespace), 1);
    }
}

/// As on 1.22 with the gate off: one of two completions has succeeded, and its Pod is all that records it.
async fn untracked_job(api: &Api) -> Scene {
    stage::namespace(api, "untracked").await.unwrap();
    let spec = json!({"suspend": true, "completions": 2, "template": stage::pod_template()});
    api.create(&api::jobs("untracked"), json!({"metadata": {"name": "work"}, "spec": spec})).await.unwrap();
    let job = format!("{}/work", api::jobs("untracked"));
    api.patch(&job, json!({"metadata": {"annotations": null}})).await.unwrap();
    api.patch(&job, json!({"spec": {"suspend": false}})).await.unwrap();
    let scene = Scene::of_first_pod(api, "untracked").await.unwrap();
    kubelet::succeed(api, &scene.pod).await.unwrap();
    until_true("the Job counts it", async || Ok(api.get(&job).await?["status"]["succeeded"] == 1)).await.unwrap();
    scene
}

async fn target(api: &Api, path: &str, order: Value) -> Value {
    let object = scenes::reference(api, path).await;
    json!({"id": Uuid::new_v4(), "remediation_id": Uuid::nil(), "object": object, "risk": "high"}).with(order)
}

async fn assert_all_refused(server: &StandIn, api: &Api, near_misses: Vec<NearMiss>) {
    for (path, order, words) in near_misses {
        let answer = server.send("targets", target(api, &path, order.clone()).await).await;
        assert!(
            answer.result == WriteResult::Refused && answer.detail.contains(words),
            "{order} on {path}: {answer:?}"
        );
    }
}
