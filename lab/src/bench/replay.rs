//! The collector on a stand-in for an API server, which replays real objects in numbers that this machine cannot hold.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use actix_web::web::{self, Bytes, Data, Query};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use anyhow::{Result, ensure};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::broadcast;
use unstick_core::api::ClusterState;
use unstick_process::tether::Signal;

use super::measure::{cpu_seconds, judge, peak_mib, show};
use super::specimen::{Objects, PODS_PER_NODE};
use super::{Scale, pods};
use crate::process::{Process, Scratch, free_port};
use crate::product::{Programs, Server};
use crate::wait::until_true;

const CHANGES_A_SECOND: u64 = 1000;

struct Cluster {
    objects: Data<Objects>,
    pods: usize,
    /// Each line of a watch, after the name of its resource.
    events: broadcast::Sender<(&'static str, Bytes)>,
}

pub async fn run(scale: Scale) -> Result<()> {
    let objects = Data::new(Objects::read(&Objects::plane().await?, None).await?);
    let (_, small_cpu) = watch(&objects, scale.of(16_000), scale.of(30_000)).await?;
    let (peak, large_cpu) = watch(&objects, scale.of(150_000), scale.of(30_000)).await?;
    show("CPU for an event, large over small", format!("{:.2}", large_cpu / small_cpu));
    judge("100 MiB or less, and CPU for an event within 1.5 times", peak <= 100.0 && large_cpu <= 1.5 * small_cpu);
    Ok(())
}

/// Returns the collector's peak memory, and its CPU for an event.
async fn watch(objects: &Data<Objects>, pods: usize, changes: usize) -> Result<(f64, f64)> {
    let cluster = Data::new(Cluster { objects: objects.clone(), pods, events: broadcast::Sender::new(4 * changes) });
    let (shared, port) = (cluster.clone(), free_port());
    let api = HttpServer::new(move || App::new().app_data(shared.clone()).default_service(web::to(answer)));
    let api = api.workers(1).disable_signals().bind(("127.0.0.1", port))?.run();
    let handle = api.handle();
    tokio::spawn(api);

    let (server, folder) = (Server::start(&[]).await?, Scratch::new("replay")?);
    let kubeconfig = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "replay",
        "clusters": [{"name": "replay", "cluster": {"server": format!("http://127.0.0.1:{port}")}}],
        "contexts": [{"name": "replay", "context": {"cluster": "replay"}}],
    });
    let mut command = Programs::get().await?.command("unstick-collector");
    command.env("KUBECONFIG", folder.write("kubeconfig", kubeconfig)?).env("UNSTICK_SERVER_URL", &server.url);
    command.env("UNSTICK_TOKEN", server.add_cluster("replay").await?);
    let began = Instant::now();
    let collector = Process::spawn(&mut command, &folder.path("collector.log"), Signal::SIGTERM)?;
    server.until_cluster_is("replay", ClusterState::Live).await?;
    let start_up = began.elapsed().as_secs_f64();

    cluster.until_seen(&server, 1).await?;
    let before = cpu_seconds(&collector)?;
    let events = cluster.churn(changes).await?;
    cluster.until_seen(&server, 2).await?;
    let (peak, cpu) = (peak_mib(&collector)?, (cpu_seconds(&collector)? - before) / events as f64);
    let figures = format!("{peak:.1} MiB, live in {start_up:.1} s, {:.0} µs for each of {events} events", cpu * 1e6);
    show(&format!("{pods} Pods"), figures);
    handle.stop(false).await;
    Ok((peak, cpu))
}

impl Cluster {
    fn send(&self, resource: &'static str, change: &str, object: &str) -> Result<()> {
        let line = format!("{{\"type\":\"{change}\",\"object\":{object}}}\n");
        Ok(self.events.send((resource, line.into())).map(drop)?)
    }

    /// Changes Pods at random. A batch Pod is replaced, which changes its Job too. Returns the number of events.
    async fn churn(&self, changes: usize) -> Result<usize> {
        let (mut random, mut events) = (fastrand::Rng::with_seed(1), 0);
        let mut pace = tokio::time::interval(Duration::from_micros(1_000_000 / CHANGES_A_SECOND));
        for number in std::iter::repeat_with(|| random.usize(..self.pods)).take(changes) {
            pace.tick().await;
            let pod = self.objects.pod(number);
            if pods::is_batch(number) {
                self.send("pods", "DELETED", &pod)?;
                self.send("pods", "ADDED", &pod)?;
                self.send("jobs", "MODIFIED", &self.objects.job(number))?;
                events += 3;
            } else {
                self.send("pods", "MODIFIED", &pod)?;
                events += 1;
            }
        }
        Ok(events)
    }

    /// Sends one more stuck Pod, whose finding shows that the collector has read all before it.
    async fn until_seen(&self, server: &Server, stuck: usize) -> Result<()> {
        let long_ago = "2025-01-01T00:00:00Z";
        let metadata = json!({
            "name": format!("held-{stuck}"), "namespace": "default", "uid": format!("held-{stuck}"), "resourceVersion": "1",
            "finalizers": ["example.com/hold"], "creationTimestamp": long_ago, "deletionTimestamp": long_ago,
        });
        self.send("pods", "ADDED", &json!({"metadata": metadata}).to_string())?;
        until_true("the held Pod is found", async || Ok(server.admin.findings(&[]).await?.len() >= stuck)).await?;
        ensure!(server.admin.findings(&[]).await?.len() == stuck, "a healthy object was found stuck");
        Ok(())
    }

    fn page(&self, resource: &str, from: usize, limit: usize) -> String {
        let (total, item): (usize, &dyn Fn(usize) -> String) = match resource {
            "pods" => (self.pods, &|number| self.objects.pod(number)),
            "jobs" => (self.pods.div_ceil(pods::ONE_JOB_IN), &|number| self.objects.job(number * pods::ONE_JOB_IN)),
            "nodes" => (self.pods.div_ceil(PODS_PER_NODE), &|number| node(number).to_string()),
            _ => (0, &|_| String::new()),
        };
        let end = total.min(from + limit);
        let metadata = json!({"resourceVersion": "1", "continue": (end < total).then(|| end.to_string())});
        format!("{{\"metadata\":{metadata},\"items\":[{}]}}", Vec::from_iter((from..end).map(item)).join(","))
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

async fn answer(request: HttpRequest, cluster: Data<Cluster>, query: Query<HashMap<String, String>>) -> HttpResponse {
    let resource = request.path().rsplit('/').next().unwrap_or_default().to_owned();
    let number = |name: &str| query.get(name).and_then(|text| text.parse().ok());
    match resource.as_str() {
        "version" => HttpResponse::Ok().json(json!({"gitVersion": "v1.30.3"})),
        "kube-system" => {
            HttpResponse::Ok().json(json!({"metadata": {"name": resource, "uid": uuid::Uuid::from_u64_pair(4, 0)}}))
        }
        _ if query.contains_key("watch") => {
            let events = stream::unfold(cluster.events.subscribe(), async |mut events| {
                Some((events.recv().await.ok()?, events))
            });
            let own = events.filter_map(move |(of, line)| {
                std::future::ready((of == resource).then_some(Ok::<_, Infallible>(line)))
            });
            HttpResponse::Ok().streaming(own)
        }
        _ => HttpResponse::Ok().body(cluster.page(
            &resource,
            number("continue").unwrap_or(0),
            number("limit").unwrap_or(500),
        )),
    }
}
