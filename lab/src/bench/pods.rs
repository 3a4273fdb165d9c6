//! Fills a real API server. The lab makes the Jobs' Pods itself, far quicker than the controller's rate limit allows.

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use unstick_core::view::TRACKING_FINALIZER;

use crate::api::{self, Api};
use crate::control_plane::ControlPlane;
use crate::{kubelet, stage};

pub const ONE_JOB_IN: usize = 10;
pub const NAMESPACES: usize = 20;

pub async fn plane_without_controllers(namespaces: impl IntoIterator<Item = impl AsRef<str>>) -> Result<ControlPlane> {
    let mut plane = ControlPlane::start("1.30.3").await?;
    plane.stop_controllers();
    for name in namespaces {
        stage::namespace(&plane.api, name.as_ref()).await?;
    }
    Ok(plane)
}

pub async fn for_each<T>(count: usize, make: impl AsyncFn(usize) -> Result<T>) -> Result<Vec<T>> {
    stream::iter(0..count).map(|number| make(number)).buffer_unordered(8).try_collect().await
}

pub fn namespace(number: usize) -> String {
    format!("team-{:02}", number / ONE_JOB_IN % NAMESPACES)
}

pub fn name(number: usize) -> String {
    format!("work-{number:06}")
}

pub fn is_batch(number: usize) -> bool {
    number.is_multiple_of(ONE_JOB_IN)
}

/// A healthy Pod of about 6 kB, with a Job if it is a batch Pod. Returns its size as the API server sends it.
pub async fn add_running(api: &Api, number: usize) -> Result<usize> {
    let (namespace, name) = (namespace(number), name(number));
    let mut pod = stage::pod_template();
    let env = (0..14).map(|index| json!({"name": format!("SETTING_{index}"), "value": "x".repeat(48)}));
    pod["spec"]["containers"][0]["env"] = env.collect::<Value>();
    pod["spec"]["serviceAccountName"] = json!("default");
    let token = json!({"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}});
    pod["spec"]["volumes"] = json!([{"name": "kube-api-access-x7k2p", "projected": {"sources": [token]}}]);
    pod["metadata"]["labels"] = json!({"app": format!("service-{}", number % 200), "team": namespace});
    if is_batch(number) {
        let job = add_job(api, &namespace, &name, &pod, 1).await?;
        let status = json!({"startTime": kubelet::now(), "active": 1, "ready": 1, "terminating": 0, "uncountedTerminatedPods": {}});
        api.patch(&format!("{}/{name}/status", api::jobs(&namespace)), json!({"status": status})).await?;
        pod = pod_of(&job);
    } else {
        pod["spec"]["restartPolicy"] = json!("Always");
    }
    let mut status = kubelet::status("Running", kubelet::running());
    let kinds = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"];
    status["conditions"] =
        json!(kinds.map(|kind| json!({"type": kind, "status": "True", "lastTransitionTime": kubelet::now()})));
    Ok(add_pod(api, &namespace, &name, pod, status).await?.to_string().len())
}

pub async fn add_job(api: &Api, namespace: &str, name: &str, template: &Value, pods: usize) -> Result<Value> {
    let spec = json!({"template": template, "parallelism": pods, "completions": pods});
    api.create(&api::jobs(namespace), json!({"metadata": {"name": name}, "spec": spec})).await
}

/// As the controller would make it.
pub fn pod_of(job: &Value) -> Value {
    let (mut pod, metadata) = (job["spec"]["template"].clone(), &job["metadata"]);
    let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": metadata["name"], "uid": metadata["uid"], "controller": true});
    pod["metadata"]["ownerReferences"] = json!([owner]);
    pod["metadata"]["finalizers"] = json!([TRACKING_FINALIZER]);
    pod
}

pub async fn add_pod(api: &Api, namespace: &str, name: &str, mut pod: Value, status: Value) -> Result<Value> {
    pod["metadata"]["name"] = json!(name);
    api.create(&api::pods(namespace), pod).await?;
    api.patch(&format!("{}/{name}/status", api::pods(namespace)), json!({"status": status})).await
}

/// A deleted Pod that a finalizer holds, with a threshold of its own.
pub async fn add_held(api: &Api, namespace: &str, name: &str, threshold_seconds: i64) -> Result<()> {
    let mut pod = stage::pod_template();
    let annotations = json!({"unstick.dev/stuck-after": format!("{threshold_seconds}s")});
    pod["metadata"] = json!({"name": name, "finalizers": ["example.com/hold"], "annotations": annotations});
    api.create(&api::pods(namespace), pod).await?;
    api.delete(&format!("{}/{name}", api::pods(namespace)), json!({"gracePeriodSeconds": 0})).await.map(drop)
}
