//! Every remedy frees its case with the least that it can write, and no work runs twice.

use std::pin::Pin;

use futures::future::join_all;
use serde_json::{Value, json};
use unstick_core::api::{DryRunResult, Outcome, Remediation};
use unstick_core::cause::Cause;
use unstick_core::remedy::{Remedy, Risk};
use unstick_lab::api;
use unstick_lab::stage::{MARKER, Scene};
use unstick_lab::wait::until_true;
use unstick_lab::webhook::{Fault, Hook, Webhooks};

use crate::support::{Fleet, everything_stored, outcomes, scenes};
use crate::{charts, pitfalls};

#[tokio::test]
async fn on_1_22() {
    every_remedy("1.22.4").await;
}

#[tokio::test]
async fn on_1_30() {
    every_remedy("1.30.3").await;
}

#[tokio::test]
async fn on_1_34() {
    every_remedy("1.34.3").await;
}

async fn every_remedy(version: &'static str) {
    let mut fleet = Fleet::start(version, &[]).await;
    fleet.plane.start_scheduler().unwrap();
    let (fleet, webhooks) = (&fleet, &Webhooks::start().unwrap());
    let cases = stage_cases(fleet, webhooks).await;
    join_all(cases.iter().map(async |case| {
        let tried = fleet.people.until_dry_run(&case.plan).await;
        let dry_run = tried.targets[0].dry_run.as_ref().unwrap();
        assert_eq!((dry_run.result, fleet.changes(&case.scene)), (DryRunResult::Accepted, vec![]), "{tried:?}");
        fleet.people.approve(&case.plan).await;
        assert_eq!(outcomes(&fleet.people.until_ended(&case.plan).await), [Outcome::Freed], "{tried:?}");
        case.assert_free(fleet).await;
        let granted = charts::rights(json!({"allow": [case.plan.summary.remedy]})).await;
        let used = fleet.plane.audit_log().unwrap().collector_rights(Some(&case.scene.namespace));
        assert!(used.is_subset(&granted), "the chart must grant {used:?} for {} alone", case.plan.summary.remedy);
    }))
    .await;
    tokio::join!(nudge(fleet, webhooks), pitfalls::each(fleet, webhooks));
    assert!(!everything_stored(&fleet.server).await.contains(MARKER));
}

/// A pending plan with one target.
pub struct Case {
    pub scene: Scene,
    pub plan: Remediation,
    /// Less the Event, and the nudge that may follow a release.
    writes: &'static [&'static str],
    ends_as: Option<&'static str>,
}

/// One for each remedy but `nudge`.
pub async fn stage_cases(fleet: &Fleet, webhooks: &Webhooks) -> Vec<Case> {
    let api = &fleet.plane.api;
    let case = async |scene: Scene, cause, remedy, risk, writes, ends_as| {
        let request = json!({"finding_ids": [fleet.found(&scene, cause).await.id], "remedy": remedy, "reason": "test"});
        let plan: Remediation = fleet.people.requester.post("remediations", &request).await.unwrap();
        assert_eq!(plan.summary.risk, risk, "{plan:?}");
        Case { scene, plan, writes, ends_as }
    };
    let mut cases: Vec<Pin<Box<dyn Future<Output = Case>>>> = vec![
        Box::pin(async {
            let scene = Scene::phase_flip(api, "release", webhooks).await.unwrap();
            case(scene, Cause::PodPhaseFlip, Remedy::ReleaseFinalizer, Risk::Low, &["patch pods"][..], Some("Complete"))
                .await
        }),
        Box::pin(async {
            let scene = Scene::stalled_kubelet(api, "force").await.unwrap();
            case(scene, Cause::KubeletTerminationStalled, Remedy::ForceDeletePod, Risk::Low, &["delete pods"], None)
                .await
        }),
        Box::pin(async {
            let scene = Scene::forgotten(api, "finished").await.unwrap();
            case(scene, Cause::FinishedNotCleaned, Remedy::DeleteFinished, Risk::Low, &["delete jobs"], None).await
        }),
        Box::pin(async {
            let scene = scenes::foreign_finalizer(api, "remove").await;
            case(scene, Cause::ForeignFinalizer, Remedy::RemoveFinalizer, Risk::High, &["patch pods"], None).await
        }),
        Box::pin(async {
            let scene = scenes::creation_refused(api, "give-up").await;
            case(scene, Cause::PodCreationRefused, Remedy::DeleteJob, Risk::High, &["delete jobs"], None).await
        }),
        Box::pin(async {
            let (scene, hook) = Scene::behind_webhook(api, "via-status", webhooks, Fault::Deny).await.unwrap();
            let case = case(
                scene,
                Cause::AdmissionBlocked,
                Remedy::ReleaseViaStatus,
                Risk::High,
                &["patch pods status"],
                Some("Complete"),
            )
            .await;
            assert_names_what_it_goes_past(&fleet.people.until_dry_run(&case.plan).await, &hook);
            case
        }),
        Box::pin(pending_pod(fleet)),
    ];
    if fleet.plane.version != "1.22.4" {
        cases.push(Box::pin(async {
            let scene = scenes::awaiting_its_phase(api, "mark-failed").await;
            let writes = &["patch pods status", "delete pods"];
            case(scene, Cause::KubeletTerminationStalled, Remedy::ForceDeletePod, Risk::Low, writes, Some("Failed"))
                .await
        }));
    }
    join_all(cases).await
}

fn assert_names_what_it_goes_past(plan: &Remediation, hook: &Hook) {
    assert!(
        plan.warnings[0].contains("goes past admission rules") && plan.warnings[1].contains(&hook.name),
        "{plan:?}"
    );
    assert!(plan.targets[0].dry_run.as_ref().unwrap().detail.contains(&format!("webhook {} denied it", hook.name)));
}

async fn pending_pod(fleet: &Fleet) -> Case {
    let scene = scenes::unschedulable_pod(&fleet.plane.api, "pending").await;
    let retention = json!({"retention": {"pending_pods": "immediately", "namespaces": ["pending"]}});
    let policy = fleet.people.approve_policy(&fleet.people.request_policy(retention).await.unwrap()).await;
    let plan = fleet.people.until_planned(&policy, ("state", "pending")).await;
    Case { scene, plan, writes: &["delete pods"], ends_as: None }
}

impl Case {
    /// Asks the cluster itself.
    pub async fn assert_free(&self, fleet: &Fleet) {
        let Self { scene, plan, writes, ends_as } = self;
        let target = &plan.targets[0];
        match ends_as {
            Some(condition) => scene.until_job_is(condition).await.unwrap(),
            None => scene.until_gone(if target.object.kind == "Job" { &scene.job } else { &scene.pod }).await.unwrap(),
        }
        let mut made = fleet.changes(scene);
        made.retain(|write| write != "patch jobs" && write != "create events");
        // A Pod that is marked Failed may go by itself before the delete.
        assert!(made == *writes || made == writes[..1], "{}: {made:?}", scene.namespace);
        assert!(fleet.runs(scene) <= 1, "{}", scene.namespace);

        let events = format!("/api/v1/namespaces/{}/events?fieldSelector=source=unstick-collector", scene.namespace);
        let messages: Vec<Value> =
            scene.api.items(&events).await.unwrap().into_iter().map(|mut event| event["message"].take()).collect();
        let is_told = |message: &Value| message.as_str().unwrap().contains(&plan.summary.id.to_string());
        assert!(matches!(&messages[..], [message] if is_told(message)), "{}: {messages:?}", scene.namespace);
        let copy: Value = fleet
            .server
            .admin
            .get(&format!("remediations/{}/targets/{}/copy", plan.summary.id, target.id))
            .await
            .unwrap();
        assert!(
            copy["metadata"]["uid"] == target.object.uid && copy["spec"].to_string().contains("PASSWORD"),
            "{copy}"
        );
    }
}

/// The controller's own retry can come first, and then the scene is staged again.
async fn nudge(fleet: &Fleet, webhooks: &Webhooks) {
    for namespace in ["nudge", "nudge-again", "nudge-once-more"] {
        let (scene, hook) = Scene::behind_webhook(&fleet.plane.api, namespace, webhooks, Fault::Deny).await.unwrap();
        // Each sync that fails doubles the controller's backoff.
        for failure in 0..10 {
            scene
                .api
                .patch(&scene.job, json!({"metadata": {"labels": {"failure": failure.to_string()}}}))
                .await
                .unwrap();
            tokio::time::sleep(std::time::Duration::from_millis(1100)).await;
        }
        let plan =
            fleet.people.request(Remedy::Nudge, &[&fleet.found(&scene, Cause::AdmissionBlocked).await]).await.unwrap();
        hook.remove(&scene.api).await.unwrap();
        let dry_run = format!("{}?dryRun=All", scene.pod);
        until_true("the webhook is gone", async || scene.api.patch(&dry_run, json!({})).await.map(|_| true))
            .await
            .unwrap();
        fleet.people.approve(&plan).await;
        let outcome = outcomes(&fleet.people.until_ended(&plan).await);
        scene.until_job_is("Complete").await.unwrap();
        assert_eq!(scene.api.items(&api::pods(namespace)).await.unwrap().len(), 1);
        if outcome == [Outcome::Freed] {
            return assert_eq!(fleet.changes(&scene), ["patch jobs", "create events"]);
        }
    }
    panic!("no nudge freed its Job");
}
