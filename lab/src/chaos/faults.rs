//! Each fault strikes, lasts a while, and is fixed.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use serde_json::json;
use tokio::time::sleep;
use unstick_core::api::{ClusterState, Role};
use unstick_process::child::Signal;
use uuid::Uuid;

use super::rig::Rig;
use super::workload::{Fate, Workload};
use crate::custom;
use crate::wait::until_true;
use crate::webhook::{self, Webhooks};

const DEAD_GROUP: &str = "metrics.example.com";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    KillServer,
    KillCollector,
    KillPostgres,
    KillApiServer,
    Cut(Link),
    Stall(Link),
    ExpireWatches,
    SkewCollectorClock,
    SkewServerClock,
    RestoreBackup,
    FullDisk,
    HangingWebhook,
    DeadAggregatedApi,
    /// From a release to this checkout, each with its place in the rig.
    UpgradeServer(usize),
    UpgradeCollector(usize),
}

/// Named after what it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Servers,
    Postgres,
    ApiServer,
}

impl Fault {
    pub const ALL: [Self; 17] = [
        Self::KillServer,
        Self::KillCollector,
        Self::KillPostgres,
        Self::KillApiServer,
        Self::Cut(Link::Servers),
        Self::Cut(Link::Postgres),
        Self::Cut(Link::ApiServer),
        Self::Stall(Link::Servers),
        Self::Stall(Link::Postgres),
        Self::Stall(Link::ApiServer),
        Self::ExpireWatches,
        Self::SkewCollectorClock,
        Self::SkewServerClock,
        Self::RestoreBackup,
        Self::FullDisk,
        Self::HangingWebhook,
        Self::DeadAggregatedApi,
    ];

    /// With other faults while old and new programs run together.
    pub const ROLLING_UPGRADE: [Self; 10] = [
        Self::Stall(Link::Servers),
        Self::KillCollector,
        Self::UpgradeServer(0),
        Self::Stall(Link::Postgres),
        Self::UpgradeCollector(0),
        Self::KillServer,
        Self::KillPostgres,
        Self::UpgradeServer(1),
        Self::Cut(Link::Servers),
        Self::UpgradeCollector(1),
    ];

    pub async fn strike(self, rig: &mut Rig, workload: &Workload, mut random: fastrand::Rng) -> Result<()> {
        let (which, hours) = (random.usize(..2), if random.bool() { 3 } else { -3 });
        let lasting = |longest| sleep(Duration::from_millis(random.clone().u64(100..longest)));
        let cluster = &mut rig.clusters[which];
        match self {
            Self::KillServer => {
                rig.servers[which].process.end_with(Signal::SIGKILL);
                lasting(2000).await;
                rig.servers[which].start_again(&[]).await?;
            }
            Self::KillCollector => {
                cluster.collector.process.end_with(Signal::SIGKILL);
                lasting(2000).await;
                cluster.collector.start_again(&[])?;
            }
            Self::KillPostgres => rig.postgres.kill().await?,
            Self::KillApiServer => {
                cluster.plane.stop_api_server();
                cluster.plane.start_api_server().await?;
            }
            Self::Cut(link) | Self::Stall(link) => {
                let relay = match link {
                    Link::Servers => &rig.to_servers,
                    Link::Postgres => &rig.to_postgres,
                    Link::ApiServer => &cluster.to_api_server,
                };
                // A short stall before a cut catches calls on their way.
                relay.stall(true);
                lasting(if self == Self::Cut(link) { 1000 } else { 8000 }).await;
                if self == Self::Cut(link) {
                    relay.cut();
                }
                relay.stall(false);
            }
            Self::ExpireWatches => {
                rig.servers[0].until_cluster_is(cluster.plane.version, ClusterState::Live).await?;
                let expired = || cluster.collector.process.log().matches("has expired").count();
                let before = expired();
                cluster.plane.expire_watches().await?;
                until_true("the collector has met a 410", async || Ok(expired() > before)).await?;
            }
            Self::SkewCollectorClock => {
                let name = cluster.plane.version;
                // Behind, it only holds writes back. Ahead could make healthy objects look overdue, so that one lasts.
                for hours in [-3, 3] {
                    rig.set_clock(name, hours)?;
                    sleep(Duration::from_secs(2)).await;
                }
            }
            Self::SkewServerClock => {
                rig.set_clock("servers", hours)?;
                until_true("the server's clock is off", async || {
                    let answer = rig.servers[which].admin.call(reqwest::Method::GET, "overview").send().await?;
                    let date = DateTime::parse_from_rfc2822(answer.headers()["date"].to_str()?)?.to_utc();
                    Ok(((date - Utc::now()).num_minutes() - i64::from(hours * 60)).abs() < 2)
                })
                .await?;
            }
            Self::RestoreBackup => restore(rig, workload, which).await?,
            Self::FullDisk => fill_disk(rig, which, lasting(5000)).await?,
            Self::HangingWebhook => {
                let (webhooks, namespace) = (Webhooks::start()?, workload.stage(which, Fate::Approved).await?);
                let hook = webhooks.register(&cluster.plane.api, &namespace, webhook::Fault::Hang, "*", "*").await?;
                // By then its objects have been found, and their dry runs or writes hang.
                sleep(Duration::from_secs(8)).await;
                lasting(5000).await;
                hook.remove(&cluster.plane.api).await?;
            }
            Self::DeadAggregatedApi => {
                let path = custom::dead_api(&cluster.plane.api, DEAD_GROUP).await?;
                until_true("the cluster has that blind spot", async || {
                    let own = rig.servers[0].admin.clusters(&[("cluster", cluster.plane.version)]).await?;
                    Ok(own.iter().flat_map(|one| &one.blind_spots).any(|spot| spot.kind.starts_with(DEAD_GROUP)))
                })
                .await?;
                lasting(5000).await;
                cluster.plane.api.delete(&path, json!({})).await?;
            }
            Self::UpgradeServer(which) => rig.servers[which].upgrade().await?,
            Self::UpgradeCollector(which) => rig.clusters[which].collector.upgrade().await?,
        }
        Ok(())
    }
}

/// The server must say why it is not ready, and be ready again by itself.
async fn fill_disk(rig: &Rig, which: usize, lasting: impl Future<Output = ()>) -> Result<()> {
    let (server, disk) = (&rig.servers[which], rig.postgres.disk.as_ref().context("the rig has a small disk")?);
    let http = reqwest::Client::builder().no_proxy().build()?;
    let readiness = async || anyhow::Ok(http.get(format!("{}/readyz", server.url)).send().await?.text().await?);
    disk.fill().await?;
    until_true("the server says that the disk is full", async || {
        // It may not be the one that the collectors are talking to.
        drop(server.add_principal(&Uuid::new_v4().to_string(), Role::Viewer).await);
        Ok(readiness().await?.contains("disk is full"))
    })
    .await?;
    lasting.await;
    ensure!(readiness().await?.contains("disk is full"), "it is ready while the disk is full");
    disk.make_room().await?;
    until_true("the server is ready again", async || Ok(readiness().await? == "ok\n")).await
}

/// The backup holds an approval that is then withdrawn. The servers run all along.
async fn restore(rig: &mut Rig, workload: &Workload, which: usize) -> Result<()> {
    let (people, namespace) = (&workload.people, workload.stage(which, Fate::Withdrawn).await?);
    people.until_requested(&namespace).await?;
    rig.clusters[which].collector.process.end_with(Signal::SIGKILL);
    people.until_approved(&namespace).await?;
    let backup = rig.postgres.back_up().await?;
    people.until_cancelled(Some(&namespace)).await?;
    rig.clusters[which].collector.start_again(&[])?;
    sleep(Duration::from_secs(5)).await;

    rig.postgres.restore(&backup).await?;
    let (restored_at, server) = (Utc::now(), &rig.servers[0]);
    until_true("both collectors are back", async || {
        let clusters = server.admin.clusters(&[("state", "live")]).await?;
        Ok(clusters.iter().filter(|cluster| cluster.last_seen_at > Some(restored_at)).count() == 2)
    })
    .await?;
    sleep(Duration::from_secs(2)).await;
    ensure!(people.has_live_plan(&namespace).await?, "the restore did not revive the approval, or it has run");
    people.until_cancelled(Some(&namespace)).await?;
    people.lift_freeze().await
}
