//! Every way in which admission holds an object is proven by a dry run, which changes nothing.

mod kyverno;
mod mutating_policy;

use serde_json::json;
use unstick_core::api::FleetFinding;
use unstick_core::cause::Cause;
use unstick_core::remedy::Remedy;
use unstick_lab::kubelet;
use unstick_lab::stage::{MARKER, Scene};
use unstick_lab::wait::until_true;
use unstick_lab::webhook::{Fault, Hook, Webhooks};

use crate::support::shell::{paste, paste_ok};
use crate::support::{Fleet, everything_stored};

#[tokio::test]
async fn on_1_30() {
    every_blocker("1.30.3").await;
}

#[tokio::test]
async fn on_1_34() {
    every_blocker("1.34.3").await;
}

async fn every_blocker(version: &'static str) {
    let fleet = Fleet::start(version, &[("UNSTICK_ALLOW", "probe")]).await;
    let (f, webhooks) = (&fleet, &Webhooks::start().unwrap());
    tokio::join!(
        on_pod_update(f, webhooks, "denied", Fault::Deny, "denied it"),
        on_pod_update(f, webhooks, "down", Fault::Down, "could not be called"),
        on_pod_update(f, webhooks, "rewritten", Fault::RewriteEnv, "changed an immutable field"),
        finalizer_put_back(f, webhooks),
        on_job_update(f, webhooks),
        on_job_status(f, webhooks),
        on_pod_delete(f, webhooks),
        by_policy(f),
        innocent(f, webhooks),
        beside_secrets(f, webhooks),
        kyverno::with_rules(f, webhooks),
        kyverno::with_cel(f, webhooks),
    );
    let dry_runs = fleet.plane.audit_log().unwrap().collector_dry_runs();
    assert!(
        dry_runs.contains(&"delete pods innocent".to_owned())
            && dry_runs.contains(&"patch jobs status status".to_owned()),
        "{dry_runs:?}"
    );
    assert_eq!(fleet.writes(), [""; 0]);
    assert!(
        !everything_stored(&fleet.server).await.contains(MARKER) && !fleet.collector.process.log().contains(MARKER)
    );
}

async fn proven(fleet: &Fleet, scene: &Scene, culprit: &str, words: &str) -> FleetFinding {
    let found = fleet.confirmed(scene, Cause::AdmissionBlocked).await;
    let finding = &found.finding;
    assert_eq!(finding.culprit.as_deref(), Some(culprit));
    assert!(finding.remedies.iter().all(|offer| offer.remedy == Remedy::ReleaseViaStatus));
    assert!(
        finding.evidence.iter().any(|evidence| evidence.fact.contains("was refused") && evidence.fact.contains(words)),
        "{finding:?}"
    );
    let dry_run = &finding.advice.commands[0];
    let shown = paste(&fleet.plane.admin_kubeconfig(), dry_run).await;
    // Where the finalizer is put back, the patch is accepted and changes nothing.
    assert!(
        dry_run.contains("--dry-run=server") && (!shown.succeeded || shown.stdout.contains("no change")),
        "{shown:?}"
    );
    found
}

/// Pastes the commands that follow the dry run, and sees the finding clear.
async fn apply_exception(fleet: &Fleet, found: &FleetFinding) {
    let (kubeconfig, commands) = (fleet.plane.admin_kubeconfig(), &found.finding.advice.commands);
    assert!(commands[1].contains("# applies the exception"), "{commands:?}");
    paste_ok(&kubeconfig, &commands[1]).await;
    // The exception takes effect a moment later, and the controller may be first to use it.
    let as_controller = "--dry-run=server --as=system:kube-controller-manager --as-group=system:masters";
    until_true("the dry run is no longer refused", async || {
        let stderr = paste(&kubeconfig, &commands[0].replace("--dry-run=server", as_controller)).await.stderr;
        Ok(!["denied", "failed calling", "Forbidden"].iter().any(|words| stderr.contains(words)))
    })
    .await
    .unwrap();
    paste_ok(&kubeconfig, &commands[2..].join("\n")).await;
    fleet.until_cleared(found).await;
}

async fn proven_and_fixed(fleet: &Fleet, scene: &Scene, hook: &Hook, words: &str) {
    let found = proven(fleet, scene, &format!("webhook/{}", hook.name), words).await;
    apply_exception(fleet, &found).await;
}

/// A match condition that fails on a kind with no spec would make that kind impossible to delete.
async fn beside_secrets(fleet: &Fleet, webhooks: &Webhooks) {
    let (scene, hook) = Scene::behind_webhook(&fleet.plane.api, "secrets", webhooks, Fault::Deny).await.unwrap();
    let found = proven(fleet, &scene, &format!("webhook/{}", hook.name), "denied it").await;
    let metadata = json!({"name": "kept", "finalizers": ["example.com/keep"]});
    scene.api.create("/api/v1/namespaces/secrets/secrets", json!({"metadata": metadata})).await.unwrap();

    // This time the manifest is committed, as its owner would, to a webhook that matches Secrets too.
    let exception: serde_json::Value =
        serde_saphyr::from_str(found.finding.advice.exception.as_ref().unwrap()).unwrap();
    let mut configuration = scene.api.get(&hook.path).await.unwrap();
    configuration["webhooks"][0]["matchConditions"] = exception["matchConditions"].clone();
    configuration["webhooks"][0]["rules"][0]["resources"] = json!(["pods", "secrets"]);
    scene.api.patch(&hook.path, configuration).await.unwrap();
    scene.wake_controller().await.unwrap();
    let removal = json!({"metadata": {"finalizers": null}});
    let answer = scene.api.patch("/api/v1/namespaces/secrets/secrets/kept", removal).await.unwrap_err().to_string();
    assert!(answer.contains("denied the request: violates policy"), "the webhook itself must decide: {answer}");
}

async fn on_pod_update(fleet: &Fleet, webhooks: &Webhooks, name: &str, fault: Fault, words: &str) {
    let (scene, hook) = Scene::behind_webhook(&fleet.plane.api, name, webhooks, fault).await.unwrap();
    proven_and_fixed(fleet, &scene, &hook, words).await;
    scene.until_job_is("Complete").await.unwrap();
    assert_eq!(fleet.runs(&scene), 1);
    assert!(
        scene.api.patch(&scene.pod, json!({"metadata": {"labels": {"a": "b"}}})).await.is_err(),
        "the exception is too wide"
    );
}

async fn finalizer_put_back(fleet: &Fleet, webhooks: &Webhooks) {
    let scene = Scene::running(&fleet.plane.api, "put-back", json!({})).await.unwrap();
    let hook = scene.block_release(webhooks, Fault::PutFinalizerBack).await.unwrap();
    kubelet::succeed(&scene.api, &scene.pod).await.unwrap();
    let found = proven(fleet, &scene, &format!("webhook/{}", hook.name), "put the finalizer back").await;
    hook.remove(&scene.api).await.unwrap();
    // With the webhook gone, the leak that it left behind comes to light, and has a remedy.
    until_true("it is released", async || {
        Ok(scene.api.patch(&scene.pod, json!({"metadata": {"finalizers": null}})).await?["metadata"]["finalizers"]
            .is_null())
    })
    .await
    .unwrap();
    fleet.until_cleared(&found).await;
}

async fn blocking(scene: &Scene, webhooks: &Webhooks, resource: &str, path: String) -> Hook {
    let hook = webhooks.register(&scene.api, &scene.namespace, Fault::Deny, "UPDATE", resource).await.unwrap();
    until_true("the webhook is in force", async || {
        Ok(scene.api.patch(&format!("{path}?dryRun=All"), json!({})).await.is_err())
    })
    .await
    .unwrap();
    hook
}

async fn on_job_update(fleet: &Fleet, webhooks: &Webhooks) {
    let scene = Scene::complete(&fleet.plane.api, "update").await.unwrap();
    let hook = blocking(&scene, webhooks, "jobs", scene.job.clone()).await;
    scene.api.delete(&scene.job, json!({"propagationPolicy": "Foreground"})).await.unwrap();
    proven_and_fixed(fleet, &scene, &hook, "UPDATE of jobs").await;
}

async fn on_job_status(fleet: &Fleet, webhooks: &Webhooks) {
    let scene = Scene::running(&fleet.plane.api, "status", json!({})).await.unwrap();
    let hook = blocking(&scene, webhooks, "jobs/status", format!("{}/status", scene.job)).await;
    kubelet::succeed(&scene.api, &scene.pod).await.unwrap();
    proven_and_fixed(fleet, &scene, &hook, "UPDATE of jobs/status").await;
    assert_eq!(fleet.runs(&scene), 1);
}

async fn on_pod_delete(fleet: &Fleet, webhooks: &Webhooks) {
    let scene = Scene::stalled_kubelet(&fleet.plane.api, "delete").await.unwrap();
    let hook = scene.block_deletion(webhooks, Fault::Deny).await.unwrap();
    let found = proven(fleet, &scene, &format!("webhook/{}", hook.name), "DELETE of pods").await;
    let kubelet = until_true("the kubelet's delete gets through", async || {
        scene.api.delete(&scene.pod, json!({"gracePeriodSeconds": 0})).await.map(|_| true)
    });
    tokio::join!(apply_exception(fleet, &found), kubelet).1.unwrap();
}

async fn by_policy(fleet: &Fleet) {
    let scene = Scene::running(&fleet.plane.api, "policy", json!({})).await.unwrap();
    let policies = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies";
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["pods"]});
    let validation =
        json!({"expression": "false", "messageExpression": "string(object.spec.containers[0].env[0].value)"});
    let spec = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]});
    scene.api.create(policies, json!({"metadata": {"name": "strict"}, "spec": spec})).await.unwrap();
    let selector = json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "policy"}}});
    let binding = json!({"metadata": {"name": "strict"}, "spec": {"policyName": "strict", "validationActions": ["Deny"], "matchResources": selector}});
    scene.api.create("/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings", binding).await.unwrap();
    until_true("the policy is in force", async || {
        Ok(scene.api.patch(&format!("{}?dryRun=All", scene.pod), json!({})).await.is_err())
    })
    .await
    .unwrap();
    kubelet::succeed(&scene.api, &scene.pod).await.unwrap();
    let found = proven(fleet, &scene, "policy/strict", "ValidatingAdmissionPolicy strict denied it").await;
    assert!(found.finding.evidence.iter().any(|evidence| evidence.field == "spec.matchConstraints"));
    apply_exception(fleet, &found).await;
}

/// Here the dry run of a force delete is accepted, so only its being a dry run saves the Pod.
async fn innocent(fleet: &Fleet, webhooks: &Webhooks) {
    let scene = Scene::stalled_kubelet(&fleet.plane.api, "innocent").await.unwrap();
    webhooks.register(&scene.api, "innocent", Fault::Deny, "UPDATE", "pods").await.unwrap();
    let before = scene.api.get(&scene.pod).await.unwrap();
    until_true("the dry run was accepted", async || {
        let found = fleet.found(&scene, Cause::KubeletTerminationStalled).await.finding;
        Ok(found.alternatives.is_empty()
            && found.evidence.iter().any(|evidence| evidence.fact == "a dry run of the DELETE of pods was accepted"))
    })
    .await
    .unwrap();
    assert_eq!(scene.api.get(&scene.pod).await.unwrap(), before);
}
