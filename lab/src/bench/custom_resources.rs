//! One collector before, and another after, a real API server gets many CRDs and custom objects.

use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use tokio::time::{Instant, sleep};
use unstick_process::child::Signal;

use super::measure::{cpu_seconds, judge, peak_mib, show};
use super::{Scale, pods};
use crate::control_plane::ControlPlane;
use crate::custom::{CustomKind, FINALIZER};
use crate::product::{Collector, Server};
use crate::wait::{allowing, until_true};

const KINDS_PER_GROUP: usize = 10;
const STUCK: usize = 10;
/// Set on the stuck objects alone, so that the collector lists as seldom as it does by default.
const THRESHOLD: Duration = Duration::from_secs(30);
const ALLOWED_DELAY: Duration = Duration::from_secs(300);

pub async fn run(scale: Scale) -> Result<()> {
    let (kind_count, object_count) = (scale.of(500), scale.of(100_000));
    let group = |number: usize| format!("group{}.example.com", number / KINDS_PER_GROUP);
    let plane = pods::plane_without_controllers(["toys".to_owned()]).await?;
    let groups = Vec::from_iter((0..kind_count).step_by(KINDS_PER_GROUP).map(group));
    plane.install_collector(json!({"allow": [], "customGroups": groups})).await?;
    let server = Server::start(&[]).await?;
    let mut collector = server.enrol(&plane, &[("UNSTICK_LOG", "warn,unstick_cluster=debug")]).await?;
    until_listed(&collector, 1).await?;
    let memory_before = peak_mib(&collector.process)?;
    let watches_before = plane.audit_log()?.collector_most_watches_since(DateTime::UNIX_EPOCH);
    collector.process.end_with(Signal::SIGTERM).context("the collector did not stop")?;

    let define = async |number: usize| CustomKind::define(&plane.api, &format!("Toy{number}"), &group(number)).await;
    let kinds: Vec<CustomKind> = stream::iter(0..kind_count).map(define).buffered(16).try_collect().await?;
    // Every second object is owned by the one before it, which the collector has to check.
    pods::for_each(object_count / 2, async |number| {
        let (kind, name) = (&kinds[number % kind_count], format!("owner-{number}"));
        let owner = json!({"apiVersion": format!("{}/v1", kind.group), "kind": kind.kind, "metadata": {"name": name}});
        let uid = plane.api.create(&kind.objects("toys"), owner.clone()).await?["metadata"]["uid"].take();
        let owners = json!([{"apiVersion": owner["apiVersion"], "kind": kind.kind, "name": name, "uid": uid}]);
        kind.create("toys", json!({"name": format!("part-{number}"), "ownerReferences": owners})).await.map(drop)
    })
    .await?;
    show("CRDs and custom objects", format!("{kind_count} and {object_count}"));

    let rounds = collector.process.log().matches(LISTED).count();
    let (began, server_cpu) = (Utc::now(), api_cpu_seconds(&plane)?);
    collector.start_again(&[])?;
    until_listed(&collector, rounds + 1).await?;
    let round = collector.process.log().lines().rfind(|line| line.contains(LISTED)).unwrap_or_default().to_owned();
    show("One round", round.rsplit_once("listed ").map_or("", |(_, rest)| rest));
    show(
        "Its requests, with the watched kinds' first",
        format!("{:?}", plane.audit_log()?.collector_verbs_since(began)),
    );
    show("CPU of the API server and etcd in that time", format!("{:.1} s", api_cpu_seconds(&plane)? - server_cpu));
    show("The collector's", format!("{:.1} s", cpu_seconds(&collector.process)?));

    // Just after a round is the worst time for it.
    for kind in kinds.iter().step_by(kind_count / STUCK) {
        let annotations = json!({"unstick.dev/stuck-after": format!("{}s", THRESHOLD.as_secs())});
        let stuck = kind
            .create("toys", json!({"name": "stuck", "finalizers": [FINALIZER], "annotations": annotations}))
            .await?;
        plane.api.delete(&stuck, json!({})).await?;
    }
    let deleted_at = Instant::now();
    let all_found =
        until_true("the stuck objects are found", async || Ok(server.admin.findings(&[]).await?.len() == STUCK));
    allowing(ALLOWED_DELAY * 3, all_found).await?;
    let delay = deleted_at.elapsed().saturating_sub(THRESHOLD);
    show("From the threshold to the last of ten findings", format!("{:.0} s", delay.as_secs_f64()));
    judge("within five minutes", delay <= ALLOWED_DELAY);
    sleep(Duration::from_secs(3)).await;
    let (memory, watches) = (peak_mib(&collector.process)?, plane.audit_log()?.collector_most_watches_since(began));
    show(
        "Collector's peak memory",
        format!("{memory:.1} MiB, {:.2} times the {memory_before:.1} with none", memory / memory_before),
    );
    judge("at most 1.35 times", memory <= 1.35 * memory_before);
    show("Its watches", format!("{watches}, and {watches_before} with none"));
    judge("at most ten more", watches <= watches_before + 10);
    Ok(())
}

const LISTED: &str = "objects of other kinds";

async fn until_listed(collector: &Collector, rounds: usize) -> Result<()> {
    let has_listed = async || Ok(collector.process.log().matches(LISTED).count() >= rounds);
    allowing(ALLOWED_DELAY * 3, until_true("the collector has listed every kind", has_listed)).await
}

fn api_cpu_seconds(plane: &ControlPlane) -> Result<f64> {
    plane.api_server_and_etcd().map(cpu_seconds).sum()
}
