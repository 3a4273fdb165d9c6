//! The collector on a stand-in for an API server, which replays real objects in numbers that a local one cannot hold.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use unstick_core::api::ClusterState;

use super::measure::{cpu_seconds, judge, peak_mib, show};
use super::specimen::{Objects, PODS_PER_NODE};
use super::stand_in::{CLUSTER, Lists, StandIn};
use super::{Scale, pods};
use crate::product::Server;
use crate::wait::until_true;

const CHANGES_A_SECOND: u64 = 1000;

#[derive(Clone)]
struct Cluster {
    objects: Arc<Objects>,
    pods: usize,
}

pub async fn run(scale: Scale) -> Result<()> {
    let objects = Arc::new(Objects::read(&Objects::plane().await?, None).await?);
    let (_, small_cpu) = watch(&objects, scale.of(16_000), scale.of(30_000)).await?;
    let (peak, large_cpu) = watch(&objects, scale.of(150_000), scale.of(30_000)).await?;
    show("CPU for an event, large over small", format!("{:.2}", large_cpu / small_cpu));
    judge("100 MiB or less, and CPU for an event within 1.5 times", peak <= 100.0 && large_cpu <= 1.5 * small_cpu);
    Ok(())
}

/// Returns the collector's peak memory, and its CPU for an event.
async fn watch(objects: &Arc<Objects>, pods: usize, changes: usize) -> Result<(f64, f64)> {
    let cluster = Cluster { objects: objects.clone(), pods };
    let (api, server) = (StandIn::start(cluster.clone(), 4 * changes)?, Server::start(&[]).await?);
    let began = Instant::now();
    let collector = api.collector(&server, &[]).await?;
    server.until_cluster_is(CLUSTER, ClusterState::Live).await?;
    let start_up = began.elapsed().as_secs_f64();

    cluster.until_seen(&api, &server, 1).await?;
    let before = cpu_seconds(&collector)?;
    let events = cluster.churn(&api, changes).await?;
    cluster.until_seen(&api, &server, 2).await?;
    let (peak, cpu) = (peak_mib(&collector)?, (cpu_seconds(&collector)? - before) / events as f64);
    let figures = format!("{peak:.1} MiB, live in {start_up:.1} s, {:.0} µs for each of {events} events", cpu * 1e6);
    show(&format!("{pods} Pods"), figures);
    Ok((peak, cpu))
}

impl Cluster {
    /// Changes Pods at random. A batch Pod is replaced, which changes its Job too. Returns the number of events.
    async fn churn(&self, api: &StandIn, changes: usize) -> Result<usize> {
        let (mut random, mut events) = (fastrand::Rng::with_seed(1), 0);
        let mut pace = tokio::time::interval(Duration::from_micros(1_000_000 / CHANGES_A_SECOND));
        for number in std::iter::repeat_with(|| random.usize(..self.pods)).take(changes) {
            pace.tick().await;
            let pod = self.objects.pod(number);
            if pods::is_batch(number) {
                api.send("pods", "DELETED", &pod)?;
                api.send("pods", "ADDED", &pod)?;
                api.send("jobs", "MODIFIED", &self.objects.job(number))?;
                events += 3;
            } else {
                api.send("pods", "MODIFIED", &pod)?;
                events += 1;
            }
        }
        Ok(events)
    }

    /// Sends one more stuck Pod, whose finding shows that the collector has read all before it.
    async fn until_seen(&self, api: &StandIn, server: &Server, stuck: usize) -> Result<()> {
        let long_ago = "2025-01-01T00:00:00Z";
        let metadata = json!({
            "name": format!("held-{stuck}"), "namespace": "default", "uid": format!("held-{stuck}"), "resourceVersion": "1",
            "finalizers": ["example.com/hold"], "creationTimestamp": long_ago, "deletionTimestamp": long_ago,
        });
        api.send("pods", "ADDED", &json!({"metadata": metadata}).to_string())?;
        until_true("the held Pod is found", async || Ok(server.admin.findings(&[]).await?.len() >= stuck)).await?;
        ensure!(server.admin.findings(&[]).await?.len() == stuck, "a healthy object was found stuck");
        Ok(())
    }
}

impl Lists for Cluster {
    fn count(&self, resource: &str) -> usize {
        match resource {
            "pods" => self.pods,
            "jobs" => self.pods.div_ceil(pods::ONE_JOB_IN),
            "nodes" => self.pods.div_ceil(PODS_PER_NODE),
            _ => 0,
        }
    }

    fn item(&self, resource: &str, number: usize) -> String {
        match resource {
            "pods" => self.objects.pod(number),
            "jobs" => self.objects.job(number * pods::ONE_JOB_IN),
            _ => node(number).to_string(),
        }
    }
}

fn node(number: usize) -> Value {
    let labels = (0..12).map(|index| (format!("node.example.com/label-{index}"), json!(format!("value-{number}"))));
    let condition = |kind| json!({"type": kind, "status": if kind == "Ready" { "True" } else { "False" }, "reason": "KubeletIsWell"});
    json!({
        "metadata": {"name": format!("node-{number}"), "uid": uuid::Uuid::from_u64_pair(3, number as u64), "resourceVersion": "1", "labels": Value::from_iter(labels)},
        "status": {
            "conditions": (["MemoryPressure", "DiskPressure", "PIDPressure", "Ready"].map(condition)),
            "nodeInfo": {"kubeletVersion": "v1.30.3", "containerRuntimeVersion": "containerd://1.7.22"},
        },
    })
}
