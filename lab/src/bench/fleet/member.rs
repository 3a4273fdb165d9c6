//! One simulated collector, with its own token, session and connections.

use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::{Notify, Semaphore};
use unstick::client::Client;
use unstick_core::protocol::{Action, WritePermit};
use uuid::Uuid;

use crate::bench::measure::{Latencies, show};
use crate::bench::specimen::Leak;
use crate::fake_collector::{FakeCollector, cleared};
use crate::product::Server;

const HEARTBEAT: Duration = Duration::from_secs(30);
/// After a stall, more calls would wait than there are files to spare. The time here counts as theirs.
static CALLS: Semaphore = Semaphore::const_new(300);
const VERSIONS: [&str; 5] = ["v1.22.4", "v1.24.3", "v1.27.6", "v1.29.4", "v1.30.3"];

/// The release's collectors keep their connections between calls, and today's do not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    Released,
    Current,
}

#[derive(Default)]
pub struct Score {
    heartbeats: Mutex<Latencies>,
    pub observations: Mutex<Latencies>,
    errors: Mutex<Vec<String>>,
}

impl Score {
    /// Returns the number of errors.
    pub fn show(&self) -> usize {
        show("Their heartbeats", self.heartbeats.lock().unwrap());
        show("Their observations", self.observations.lock().unwrap());
        let errors = self.errors.lock().unwrap();
        show("Their errors", format!("{} {}", errors.len(), errors.first().map_or("", String::as_str)));
        errors.len()
    }

    fn note(&self, outcome: Result<()>) {
        self.errors.lock().unwrap().extend(outcome.err().map(|error| format!("{error:#}")));
    }
}

pub struct Member {
    pub name: String,
    /// It has been handed an approved target.
    pub claimed: Notify,
    collector: FakeCollector,
    last_batch: tokio::sync::Mutex<i64>,
    /// The UID that its next observation clears.
    stuck: Mutex<Option<String>>,
    score: Arc<Score>,
}

impl Member {
    pub async fn join(server: &Server, number: usize, edition: Edition, score: Arc<Score>) -> Result<Self> {
        let name = format!("cluster-{number}");
        // One address has too few ports.
        let address = IpAddr::from([127, 0, 0, 2 + (number % 100) as u8]);
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).local_address(address);
        let http = http.pool_max_idle_per_host(if edition == Edition::Released { usize::MAX } else { 0 }).build()?;
        let mut collector =
            FakeCollector::with_no_session(Client::over(http, &server.url, &server.add_cluster(&name).await?));
        (collector.version, collector.heartbeat_seconds) =
            (VERSIONS[number % VERSIONS.len()], HEARTBEAT.as_secs() as u32);
        collector.reopen().await?;
        Ok(Self { name, claimed: Notify::new(), collector, last_batch: 0.into(), stuck: None.into(), score })
    }

    /// `phase`, from 0 to 1, spreads the fleet's heartbeats.
    pub async fn run(self: Arc<Self>, phase: f64) {
        tokio::join!(self.heartbeat(phase), async { self.score.note(self.listen().await) });
    }

    async fn heartbeat(&self, phase: f64) {
        let mut pace = tokio::time::interval_at((Instant::now() + HEARTBEAT.mul_f64(phase)).into(), HEARTBEAT);
        for beat in 1_u64.. {
            let (began, version, seconds) = (pace.tick().await, self.collector.version, beat * HEARTBEAT.as_secs());
            let nodes = json!({
                "kubernetes_version": version, "kubelet_version": version, "runtime_version": "containerd://1.7.22",
                "finished_batch_pods": 5 * beat, "deleted_pods": 8 * beat, "seconds_observed": seconds,
            });
            let _turn = CALLS.acquire().await;
            let sent = self
                .collector
                .heartbeat(json!([{"kubernetes_version": version, "seconds_observed": seconds}, nodes]))
                .await;
            self.score.heartbeats.lock().unwrap().0.push(began.elapsed());
            self.score.note(sent.map_err(Into::into));
        }
    }

    async fn listen(&self) -> Result<()> {
        let signals =
            self.collector.client.call(Method::GET, &format!("collector/sessions/{}/signals", self.collector.session));
        let mut stream = signals.send().await?.error_for_status()?;
        while let Some(chunk) = stream.chunk().await? {
            while chunk.iter().any(u8::is_ascii_alphabetic) && self.take_action().await? {}
        }
        bail!("the stream of signals has ended")
    }

    /// Returns whether there was any work.
    async fn take_action(&self) -> Result<bool> {
        let action: Action = self.collector.ask("actions", json!({})).await?;
        let written = |target: &Value| json!([{"target_id": target["id"], "result": "written"}]);
        for target in &action.targets {
            self.claimed.notify_waiters();
            let intent = json!({"action_id": action.id, "target_id": target["id"], "copy": {}});
            ensure!(
                self.collector.ask::<WritePermit>("writes", intent).await?.granted,
                "it got no permission to write"
            );
            self.collector.tell(&format!("collector/actions/{}/results", action.id), written(target)).await?;
            self.send(cleared(target["object"]["uid"].as_str().unwrap_or_default())).await?;
        }
        for target in &action.previews {
            self.collector.tell("collector/dry-runs", written(target)).await?;
        }
        Ok(!action.targets.is_empty() || !action.previews.is_empty())
    }

    /// A finding appears, or the last one clears.
    pub async fn observe(self: Arc<Self>, leak: Leak) {
        let observation = match &mut *self.stuck.lock().unwrap() {
            stuck @ None => leak.on(stuck.insert(Uuid::new_v4().to_string())),
            stuck => cleared(&stuck.take().unwrap_or_default()),
        };
        let began = Instant::now();
        self.score.note(self.send(observation).await);
        self.score.observations.lock().unwrap().0.push(began.elapsed());
    }

    pub async fn send(&self, observation: Value) -> Result<()> {
        let mut last = self.last_batch.lock().await;
        let _turn = CALLS.acquire().await;
        let receipt = self.collector.batch(*last + 1, &[observation]).await?;
        *last += 1;
        ensure!(receipt.refused.is_empty(), "an observation was refused: {:?}", receipt.refused);
        Ok(())
    }
}
