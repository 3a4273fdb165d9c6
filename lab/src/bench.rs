//! The collector's peak memory on a real API server with many Pods.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use unstick_core::api::ClusterState;
use unstick_core::view::TRACKING_FINALIZER;

use crate::api::{self, Api};
use crate::control_plane::ControlPlane;
use crate::product::{Collector, Programs, Server};
use crate::{kubelet, stage};

const NAMESPACES: usize = 20;
const ONE_JOB_IN: usize = 10;
const IDLE: Duration = Duration::from_secs(60);

pub async fn run(pods: usize) -> Result<()> {
    let release = Programs::build(&["--release", "--package", "unstick-collector"]).await?;
    let server = Server::start(&[]).await?;
    let mut plane = ControlPlane::start("1.30.3").await?;
    // The lab makes the Jobs' Pods itself, which is far quicker than the controller's rate limit allows.
    plane.stop_controllers();
    println!("Creating {pods} Pods, one in {ONE_JOB_IN} of them with a Job of its own");
    for number in 0..NAMESPACES {
        stage::namespace(&plane.api, &format!("team-{number}")).await?;
    }
    let bytes: Vec<usize> =
        stream::iter(0..pods).map(|number| add_pod(&plane.api, number)).buffer_unordered(8).try_collect().await?;

    let token = server.add_cluster("bench").await?;
    let began = Instant::now();
    let collector = Collector::start(&release, &server.url, "bench", &token, &plane, &[])?;
    server.until_cluster_is("bench", ClusterState::Live).await?;
    let start_up = began.elapsed();
    let lists = plane.journal()?.collector_lists().len();
    tokio::time::sleep(IDLE).await;

    let status = std::fs::read_to_string(format!(
        "/proc/{}/status",
        collector.process.id().context("the collector has ended")?
    ))?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    println!("Mean size of a Pod:             {:.1} kB", bytes.iter().sum::<usize>() as f64 / pods as f64 / 1000.0);
    println!("Collector start to cluster live: {:.1} s, in {lists} list calls", start_up.as_secs_f64());
    println!("List calls in the {} s after:    {}", IDLE.as_secs(), plane.journal()?.collector_lists().len() - lists);
    println!("Collector peak memory:          {:.1} MiB", peak.context("no VmHWM")? / 1024.0);
    Ok(())
}

/// Returns the size of the running Pod, as the API server sends it.
async fn add_pod(api: &Api, number: usize) -> Result<usize> {
    let (namespace, name) = (format!("team-{}", number / ONE_JOB_IN % NAMESPACES), format!("work-{number}"));
    let mut pod = stage::pod_template();
    let env = (0..28).map(|index| json!({"name": format!("SETTING_{index}"), "value": "x".repeat(48)}));
    pod["spec"]["containers"][0]["env"] = env.collect::<Value>();
    if number.is_multiple_of(ONE_JOB_IN) {
        let job =
            api.create(&api::jobs(&namespace), json!({"metadata": {"name": name}, "spec": {"template": pod}})).await?;
        let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": job["metadata"]["uid"], "controller": true});
        pod["metadata"]["labels"] = job["spec"]["template"]["metadata"]["labels"].clone();
        pod["metadata"]["ownerReferences"] = json!([owner]);
        pod["metadata"]["finalizers"] = json!([TRACKING_FINALIZER]);
    } else {
        pod["metadata"]["labels"] =
            json!({"app": format!("service-{}", number % 200), "pod-template-hash": "5d9c7b8f6d"});
        pod["spec"]["restartPolicy"] = json!("Always");
    }
    pod["metadata"]["name"] = json!(name);
    api.create(&api::pods(&namespace), pod).await?;
    let running = json!({"status": kubelet::status("Running", kubelet::running())});
    Ok(api.patch(&format!("{}/{name}/status", api::pods(&namespace)), running).await?.to_string().len())
}
