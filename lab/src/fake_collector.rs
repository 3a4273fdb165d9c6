//! A hand-driven collector, for what a real one would never send, not on cue, or not in such numbers.

use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use unstick::client::{self, Client};
use unstick_core::protocol::{Action, BatchReceipt, WritePermit};
use uuid::Uuid;

use crate::product::{EVERY_REMEDY, Server};

#[derive(Clone)]
pub struct FakeCollector {
    pub client: Client,
    pub session: Uuid,
    pub instance: Uuid,
    pub cluster_uid: Option<Uuid>,
    pub version: &'static str,
    pub heartbeat_seconds: u32,
    pub batches: i64,
    pub rules_edition: u16,
}

impl FakeCollector {
    pub async fn enrol(server: &Server, cluster: &str) -> Self {
        Self::open(server, &server.add_cluster(cluster).await.unwrap()).await.unwrap()
    }

    pub async fn open(server: &Server, token: &str) -> client::Result<Self> {
        Self::open_in(server, token, None).await
    }

    pub async fn open_in(server: &Server, token: &str, cluster_uid: Option<Uuid>) -> client::Result<Self> {
        let mut collector = Self { cluster_uid, ..Self::with_no_session(Client::new(&server.url, token)?) };
        collector.reopen().await.map(|()| collector)
    }

    pub fn with_no_session(client: Client) -> Self {
        Self {
            client,
            session: Uuid::nil(),
            instance: Uuid::new_v4(),
            cluster_uid: None,
            version: "v1.22.4",
            heartbeat_seconds: 600,
            batches: 0,
            rules_edition: 0,
        }
    }

    pub async fn reopen(&mut self) -> client::Result<()> {
        (self.session, self.batches) = (Uuid::new_v4(), 0);
        let open = json!({"id": self.session, "instance": self.instance, "heartbeat_seconds": self.heartbeat_seconds,
            "cluster_uid": self.cluster_uid, "status": self.status(), "rules_edition": self.rules_edition});
        self.tell("collector/sessions", open).await
    }

    pub async fn close(&self) {
        let closed = self.client.call(Method::DELETE, &format!("collector/sessions/{}", self.session)).send().await;
        closed.unwrap().error_for_status().unwrap();
    }

    fn status(&self) -> Value {
        json!({"kubernetes_version": self.version, "observing": true, "allow": EVERY_REMEDY.split(',').collect::<Vec<_>>()})
    }

    pub async fn heartbeat(&self, counts: Value) -> client::Result<()> {
        let heartbeat = json!({"last_batch": self.batches, "status": self.status(), "counts": counts});
        self.tell(&format!("collector/sessions/{}/heartbeats", self.session), heartbeat).await
    }

    pub async fn batch(&self, number: i64, observations: &[Value]) -> client::Result<BatchReceipt> {
        self.ask("batches", json!({"number": number, "observations": observations})).await
    }

    pub async fn send(&mut self, observations: &[Value]) -> BatchReceipt {
        self.batches += 1;
        self.batch(self.batches, observations).await.unwrap()
    }

    pub async fn claim(&self) -> Action {
        self.ask("actions", json!({})).await.unwrap()
    }

    /// For the action's first target.
    pub async fn has_leave(&self, action: &Action) -> bool {
        let intent = json!({"action_id": action.id, "target_id": action.targets[0]["id"], "copy": {}});
        self.ask::<WritePermit>("writes", intent).await.unwrap().granted
    }

    /// Writes every target of the action, and sees it clear.
    pub async fn free(&mut self, action: &Action) {
        self.has_leave(action).await;
        self.see_free(action).await;
    }

    /// As if nothing had been left to write.
    pub async fn see_free(&mut self, action: &Action) {
        self.report(action, "written").await;
        let uids = action.targets.iter().map(|target| target["object"]["uid"].as_str().unwrap());
        self.send(&uids.map(cleared).collect::<Vec<_>>()).await;
    }

    pub async fn report(&self, action: &Action, result: &str) {
        let results: Value =
            action.targets.iter().map(|target| json!({"target_id": target["id"], "result": result})).collect();
        self.tell(&format!("collector/actions/{}/results", action.id), results).await.unwrap();
    }

    pub async fn ask<T: DeserializeOwned>(&self, what: &str, body: impl Serialize) -> client::Result<T> {
        self.client.post(&format!("collector/sessions/{}/{what}", self.session), &body).await
    }

    pub async fn tell(&self, path: &str, body: Value) -> client::Result<()> {
        let response = self.client.call(Method::POST, path).json(&body).send().await?;
        if response.status().is_success() { Ok(()) } else { Err(client::Error::Refused(response.json().await?)) }
    }
}

pub fn cleared(uid: &str) -> Value {
    json!({"type": "cleared", "uid": uid})
}
