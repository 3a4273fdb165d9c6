//! The ways in which a fix by hand has been seen to go wrong. [`crate::guards`] has those that are refused outright,
//! and [`crate::remedies`] the force delete that loses a failure.

use chrono::{TimeDelta, Utc};
use reqwest::Method;
use serde_json::json;
use unstick_core::api::{FleetFinding, Outcome, Remediation};
use unstick_core::cause::Cause;
use unstick_core::remedy::{Remedy, Risk};
use unstick_core::time::stamp;
use unstick_lab::stage::{self, Scene};
use unstick_lab::wait::until_true;
use unstick_lab::webhook::{Fault, Webhooks};
use unstick_lab::{api, kubelet};

use crate::support::scenes::{self, KEEP};
use crate::support::{Edit, Fleet, assert_refused, outcomes};

pub async fn each(fleet: &Fleet, webhooks: &Webhooks) {
    tokio::join!(
        releasing_a_success_that_was_recorded_as_failed_is_high_risk(fleet, webhooks),
        a_release_keeps_other_finalizers(fleet, webhooks),
        a_finished_job_is_not_deleted_once_a_claim_would_go_with_it(fleet),
        giving_up_a_run_warns_that_its_cron_job_starts_the_missed_one(fleet),
        a_terminating_namespace_takes_no_event_and_is_freed_all_the_same(fleet),
    );
}

async fn plan(fleet: &Fleet, finding: &FleetFinding, remedy: Remedy) -> Remediation {
    let request = json!({"finding_ids": [finding.id], "remedy": remedy, "reason": "test"});
    fleet.people.requester.post("remediations", &request).await.unwrap()
}

async fn run(fleet: &Fleet, plan: &Remediation) -> Remediation {
    fleet.people.approve(plan).await;
    fleet.people.until_ended(plan).await
}

async fn releasing_a_success_that_was_recorded_as_failed_is_high_risk(fleet: &Fleet, webhooks: &Webhooks) {
    let scene = Scene::running(&fleet.plane.api, "rerun", json!({})).await.unwrap();
    let hook = scene.block_release(webhooks, Fault::Deny).await.unwrap();
    kubelet::fail(&scene.api, &scene.pod).await.unwrap();
    scene.until_recorded("failed").await.unwrap();
    kubelet::succeed(&scene.api, &scene.pod).await.unwrap();
    // Newer controllers finish this Job by themselves once the webhook is gone.
    let plan = if fleet.plane.version == "1.22.4" {
        scene.lift(&hook).await.unwrap();
        plan(fleet, &fleet.found(&scene, Cause::PodPhaseFlip).await, Remedy::ReleaseFinalizer).await
    } else {
        plan(fleet, &fleet.found(&scene, Cause::AdmissionBlocked).await, Remedy::ReleaseViaStatus).await
    };
    assert_eq!((plan.summary.risk, plan.summary.approvals_needed), (Risk::High, 2));
    assert!(plan.warnings.concat().contains("its work can run again"), "{plan:?}");
}

async fn a_release_keeps_other_finalizers(fleet: &Fleet, webhooks: &Webhooks) {
    let template = stage::pod_template().with(json!({"metadata": {"finalizers": [KEEP]}}));
    let scene = Scene::running(&fleet.plane.api, "others", json!({"template": template})).await.unwrap();
    let hook = scene.block_release(webhooks, Fault::Deny).await.unwrap();
    kubelet::succeed(&scene.api, &scene.pod).await.unwrap();
    scene.until_recorded("succeeded").await.unwrap();
    kubelet::reject(&scene.api, &scene.pod).await.unwrap();
    scene.lift(&hook).await.unwrap();
    let plan = plan(fleet, &fleet.found(&scene, Cause::PodPhaseFlip).await, Remedy::ReleaseFinalizer).await;
    assert_eq!(outcomes(&run(fleet, &plan).await), [Outcome::Freed]);
    assert_eq!(
        (&scene.api.get(&scene.pod).await.unwrap()["metadata"]["finalizers"], fleet.runs(&scene)),
        (&json!([KEEP]), 1)
    );
}

async fn a_finished_job_is_not_deleted_once_a_claim_would_go_with_it(fleet: &Fleet) {
    let scene = Scene::forgotten(&fleet.plane.api, "claim").await.unwrap();
    let plan = plan(fleet, &fleet.found(&scene, Cause::FinishedNotCleaned).await, Remedy::DeleteFinished).await;
    let owner = scenes::owner(&scene.api.get(&scene.job).await.unwrap());
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim = json!({"metadata": {"name": "results", "ownerReferences": [owner]}, "spec": spec});
    scene.api.create("/api/v1/namespaces/claim/persistentvolumeclaims", claim).await.unwrap();
    assert_refused(
        &run(fleet, &plan).await,
        "the risk has risen to high since the request: claim results goes with it",
    );
    assert_eq!(fleet.changes(&scene), [""; 0]);
}

async fn giving_up_a_run_warns_that_its_cron_job_starts_the_missed_one(fleet: &Fleet) {
    let (api, cron_jobs) = (&fleet.plane.api, "/apis/batch/v1/namespaces/cron/cronjobs");
    stage::namespace(api, "cron").await.unwrap();
    let run_spec = json!({"spec": {"template": stage::pod_template()}});
    let spec = json!({"schedule": "0 0 1 1 *", "concurrencyPolicy": "Forbid", "jobTemplate": run_spec});
    api.create(cron_jobs, json!({"metadata": {"name": "yearly"}, "spec": spec})).await.unwrap();
    let status = format!("{cron_jobs}/yearly/status");
    let miss_a_run = async || {
        api.patch(&status, json!({"status": {"lastScheduleTime": stamp(Utc::now() - TimeDelta::days(400))}}))
            .await
            .unwrap()
    };
    miss_a_run().await;
    let scene = Scene::of_first_pod(api, "cron").await.unwrap();
    scenes::fail_to_pull(&scene).await;
    let finding = fleet.confirmed(&scene, Cause::PodCannotStart).await;
    miss_a_run().await;
    let given_up = plan(fleet, &finding, Remedy::DeleteJob).await;
    assert!(given_up.warnings[0].contains("its CronJob starts a missed run at once"), "{given_up:?}");
    fleet.people.approve(&given_up).await;
    let is_another = |job: &serde_json::Value| job["metadata"]["uid"] != given_up.targets[0].object.uid;
    until_true("the missed run has begun", async || Ok(api.items(&api::jobs("cron")).await?.iter().any(is_another)))
        .await
        .unwrap();
    // As its kubelet would.
    api.send(Method::DELETE, &scene.pod, Some(&json!({"gracePeriodSeconds": 0}))).await.unwrap();
    assert_eq!(outcomes(&fleet.people.until_ended(&given_up).await), [Outcome::Freed]);
}

async fn a_terminating_namespace_takes_no_event_and_is_freed_all_the_same(fleet: &Fleet) {
    let scene = scenes::foreign_finalizer(&fleet.plane.api, "terminating").await;
    scene.api.delete("/api/v1/namespaces/terminating", json!({})).await.unwrap();
    let done =
        run(fleet, &plan(fleet, &fleet.found(&scene, Cause::ForeignFinalizer).await, Remedy::RemoveFinalizer).await)
            .await;
    assert!(
        outcomes(&done) == [Outcome::Freed] && done.targets[0].detail.contains("no Event was recorded"),
        "{done:?}"
    );
    scene.until_gone("/api/v1/namespaces/terminating").await.unwrap();
}
