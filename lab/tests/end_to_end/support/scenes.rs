//! Scenes that only tests need.

use serde_json::{Value, json};
use unstick_core::view::TRACKING_FINALIZER;
use unstick_lab::api::{self, Api};
use unstick_lab::kubelet;
use unstick_lab::stage::{self, Scene};
use unstick_lab::wait::until;

use super::Edit;

pub const KEEP: &str = "example.com/keep";

pub fn template(spec: Value) -> Value {
    json!({"template": stage::pod_template().with(json!({"spec": spec}))})
}

pub fn owner(object: &Value) -> Value {
    let metadata = &object["metadata"];
    json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "name": metadata["name"], "uid": metadata["uid"], "controller": true, "blockOwnerDeletion": true})
}

/// A Pod that no Job owns, as Tekton, Argo and Spark make them.
pub async fn lone_pod(api: &Api, namespace: &str, changes: Value) -> Scene {
    let scene = unstarted_pod(api, namespace, changes).await;
    kubelet::run(api, &scene.pod).await.unwrap();
    scene
}

async fn unstarted_pod(api: &Api, namespace: &str, changes: Value) -> Scene {
    stage::namespace(api, namespace).await.unwrap();
    let pod = stage::pod_template().with(json!({"metadata": {"name": "work"}})).with(changes);
    api.create(&api::pods(namespace), pod).await.unwrap();
    Scene::named(api, namespace, "work")
}

/// Needs the scheduler.
pub async fn unschedulable_pod(api: &Api, namespace: &str) -> Scene {
    let scene = unstarted_pod(api, namespace, json!({"spec": {"nodeName": "", "nodeSelector": {"gpu": "yes"}}})).await;
    let refusal = async || Ok(api.get(&scene.pod).await?["status"]["conditions"].get(0).cloned());
    until("the scheduler has refused it", refusal).await.unwrap();
    scene
}

pub async fn foreign_finalizer(api: &Api, namespace: &str) -> Scene {
    let scene = lone_pod(api, namespace, json!({"metadata": {"finalizers": [KEEP]}})).await;
    api.delete(&scene.pod, json!({"gracePeriodSeconds": 0})).await.unwrap();
    scene
}

pub async fn creation_refused(api: &Api, namespace: &str) -> Scene {
    stage::namespace(api, namespace).await.unwrap();
    let job = json!({"metadata": {"name": "work"}, "spec": template(json!({"priorityClassName": "urgent"}))});
    api.create(&api::jobs(namespace), job).await.unwrap();
    Scene::named(api, namespace, "none")
}

pub async fn fail_to_pull(scene: &Scene) {
    let waiting = json!({"waiting": {"reason": "ImagePullBackOff", "message": stage::MARKER}});
    kubelet::report(&scene.api, &scene.pod, kubelet::status("Pending", waiting)).await.unwrap();
}

/// Its Job waits for a terminal phase, so a bare force delete would leave the Pod and lose its failure. Not on 1.22.
pub async fn awaiting_its_phase(api: &Api, namespace: &str) -> Scene {
    let spec = json!({"backoffLimit": 0, "podReplacementPolicy": "Failed"});
    let scene = Scene::running(api, namespace, spec).await.unwrap();
    api.delete(&scene.pod, json!({"gracePeriodSeconds": 3600})).await.unwrap();
    kubelet::report(api, &scene.pod, kubelet::status("Running", kubelet::ended(137))).await.unwrap();
    scene
}

/// The object as the protocol names it.
pub async fn reference(api: &Api, path: &str) -> Value {
    let object = api.get(path).await.unwrap();
    let metadata = &object["metadata"];
    json!({"kind": object["kind"], "namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"]})
}

/// A deleted Pod that keeps the finalizer of a Job that is gone. A running Job controller would release it.
pub async fn leak_pod(api: &Api, namespace: &str, number: usize) {
    let pods = api::pods(namespace);
    let job = json!({"apiVersion": "batch/v1", "kind": "Job", "name": "gone", "uid": uuid::Uuid::new_v4(), "controller": true});
    let metadata =
        json!({"name": format!("pod-{number}"), "finalizers": [TRACKING_FINALIZER], "ownerReferences": [job]});
    api.create(&pods, stage::pod_template().with(json!({"metadata": metadata}))).await.unwrap();
    api.delete(&format!("{pods}/pod-{number}"), json!({"gracePeriodSeconds": 0})).await.unwrap();
}
