//! Plays a made-up history into a server, by the collector's own protocol.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};
use unstick::client::Client;
use unstick_core::api::NewCluster;
use unstick_core::protocol::{Exposure, MAX_BATCH_OBSERVATIONS, MAX_HEARTBEAT_SECONDS, SIMULATED_TIME};
use uuid::Uuid;

use super::{Burst, Cluster, DAY};
use crate::product::Server;

/// From getting stuck to being found.
pub const THRESHOLD: i64 = 600;
const RUNTIME: &str = "containerd://1.7.22";

/// The history ends now. Returns when it began.
pub async fn load(server: &Server, fleet: &[Cluster]) -> Result<DateTime<Utc>> {
    let start = Utc::now().trunc_subsecs(0) - TimeDelta::days(fleet[0].versions.len() as i64);
    let loads = stream::iter(fleet.iter().enumerate()).map(|(number, cluster)| play(server, number, cluster, start));
    loads.buffer_unordered(4).try_collect::<()>().await.map(|()| start)
}

struct Actor<'a> {
    cluster: &'a Cluster,
    client: Client,
    start: DateTime<Utc>,
    session: Uuid,
    batches: i64,
    totals: BTreeMap<[&'a str; 2], Exposure>,
}

async fn play(server: &Server, number: usize, cluster: &Cluster, start: DateTime<Utc>) -> Result<()> {
    let labels = [("env".to_owned(), if number.is_multiple_of(2) { "prod" } else { "dev" }.to_owned())].into();
    let token =
        server.admin.create_cluster(&NewCluster { name: cluster.name.clone(), labels, simulated: true }).await?.token;
    let (client, session) = (Client::new(&server.url, &token)?, Uuid::new_v4());
    let mut actor = Actor { cluster, client, start, session, batches: 0, totals: BTreeMap::new() };
    let open = json!({"id": session, "instance": session, "heartbeat_seconds": MAX_HEARTBEAT_SECONDS, "status": actor.status(0)});
    actor.tell("", 0, open).await?;

    // A time with no observation is that of a heartbeat.
    let mut script: BTreeMap<i64, Vec<Value>> =
        (1..=cluster.versions.len() as i64).map(|day| (day * DAY, Vec::new())).collect();
    for (index, burst) in cluster.bursts.iter().enumerate() {
        for uid in (0..burst.objects).map(|object| format!("simulated-{index}-{object}")) {
            script.entry(burst.found).or_default().push(actor.stuck(burst, &uid));
            burst
                .freed
                .iter()
                .for_each(|time| script.entry(*time).or_default().push(json!({"type": "cleared", "uid": uid})));
        }
    }
    for (time, observations) in script {
        if observations.is_empty() {
            actor.heartbeat(time).await?;
        }
        for observations in observations.chunks(MAX_BATCH_OBSERVATIONS) {
            actor.batches += 1;
            actor
                .tell(
                    &format!("/{session}/batches"),
                    time,
                    json!({"number": actor.batches, "observations": observations}),
                )
                .await?;
        }
    }
    Ok(())
}

impl Actor<'_> {
    fn status(&self, time: i64) -> Value {
        json!({"collector_version": "simulated", "kubernetes_version": self.cluster.version_at(time), "observing": true})
    }

    fn stuck(&self, burst: &Burst, uid: &str) -> Value {
        let finding = json!({
            "object": {"kind": "Pod", "namespace": "simulated", "name": uid, "uid": uid},
            "cause": burst.cause, "culprit": burst.culprit, "signs": burst.signs, "confidence": "likely",
            "severity": if burst.objects > 3 { "high" } else { "medium" },
            "stuck_since": self.start + TimeDelta::seconds(burst.found - THRESHOLD),
            "kubelet_version": self.cluster.version_at(burst.found), "runtime_version": RUNTIME,
            "advice": {"summary": "This finding is simulated."},
        });
        json!({"type": "stuck", "finding": finding})
    }

    /// With the counts of the day that ends at this time.
    async fn heartbeat(&mut self, time: i64) -> Result<()> {
        let version = self.cluster.version_at(time - 1);
        for (kubelet, runtime, has_pods) in [("", "", 0), (version, RUNTIME, 1)] {
            let [kubernetes_version, kubelet_version, runtime_version] = [version, kubelet, runtime].map(str::to_owned);
            let zero = Exposure { kubernetes_version, kubelet_version, runtime_version, ..Exposure::default() };
            let total = self.totals.entry([version, kubelet]).or_insert(zero);
            total.finished_batch_pods += has_pods * self.cluster.finished_per_day as u64;
            total.deleted_pods += has_pods * self.cluster.deleted_per_day as u64;
            total.seconds_observed += DAY as u64;
        }
        let counts: Vec<&Exposure> = self.totals.values().collect();
        let heartbeat = json!({"last_batch": self.batches, "status": self.status(time), "counts": counts});
        self.tell(&format!("/{}/heartbeats", self.session), time, heartbeat).await
    }

    async fn tell(&self, path: &str, time: i64, body: Value) -> Result<()> {
        let request = self.client.call(Method::POST, &format!("collector/sessions{path}"));
        let response = request
            .header(SIMULATED_TIME, (self.start + TimeDelta::seconds(time)).to_rfc3339())
            .json(&body)
            .send()
            .await?;
        ensure!(response.status().is_success(), "{}: {}", self.cluster.name, response.text().await?);
        Ok(())
    }
}
