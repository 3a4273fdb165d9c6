//! What Postgres does while many incidents are open and nothing changes.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::time::sleep;
use unstick_core::api::Overview;

use super::Scale;
use super::measure::{judge, postgres_cpu_seconds, show};
use super::specimen::Leak;
use crate::fake_collector::FakeCollector;
use crate::inbox::Inbox;
use crate::postgres::Postgres;
use crate::wait::until_true;

const CLUSTERS: usize = 50;
const SECONDS: u64 = 60;

pub async fn run(scale: Scale) -> Result<()> {
    let (few, many) = (Quiet::start(scale.of(500)).await?, Quiet::start(scale.of(50_000)).await?);
    sleep(Duration::from_secs(15)).await;
    let (few, many) = tokio::try_join!(few.cores(), many.cores())?;
    judge(&format!("the same load, within a half ({:.2} times)", many / few), many <= 1.5 * few);
    Ok(())
}

struct Quiet {
    incidents: usize,
    _server: crate::product::Server,
    _inbox: Inbox,
    postgres: Postgres,
}

impl Quiet {
    /// Each culprit strikes every cluster, and is one alert.
    async fn start(incidents: usize) -> Result<Self> {
        let (postgres, leak, inbox) = (Postgres::start_large().await?, Leak::read().await?, Inbox::open());
        let (server, culprits) = (postgres.start_server().await?, Vec::from_iter(0..incidents / CLUSTERS));
        for cluster in 0..CLUSTERS {
            let mut collector = FakeCollector::enrol(&server, &format!("cluster-{cluster}")).await;
            for some in culprits.chunks(250) {
                let behind = |culprit: &usize| {
                    let mut observation = leak.on(&format!("{cluster}-{culprit}"));
                    observation["finding"]["culprit"] = json!(format!("webhook/{culprit}"));
                    observation
                };
                collector.send(&Vec::from_iter(some.iter().map(behind))).await;
            }
        }
        server.admin.post::<Value>("destinations", &inbox.destination("inbox", json!({}))).await?;
        until_true("every alert has arrived", async || Ok(inbox.received() == culprits.len())).await?;
        let began = std::time::Instant::now();
        let open = server.admin.get::<Overview>("overview").await?.open_incidents;
        show(&format!("/overview with {open} open incidents"), format!("{} ms", began.elapsed().as_millis()));
        ensure!(open == incidents as i64, "expected {incidents}");
        // Or their upkeep would be measured.
        sqlx::raw_sql("VACUUM ANALYZE").execute(&mut postgres.connect().await?).await?;
        postgres.run_sql("CHECKPOINT").await?;
        Ok(Self { incidents, _server: server, _inbox: inbox, postgres })
    }

    async fn cores(&self) -> Result<f64> {
        let before = postgres_cpu_seconds(&self.postgres)?;
        sleep(Duration::from_secs(SECONDS)).await;
        let cores = (postgres_cpu_seconds(&self.postgres)? - before) / SECONDS as f64;
        show(&format!("Postgres with {} open incidents", self.incidents), format!("{cores:.4} cores"));
        Ok(cores)
    }
}
