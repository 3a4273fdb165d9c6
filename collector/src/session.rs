//! Holds the cluster's session: observations and heartbeats go up, and actions come down.

use std::cell::Cell;
use std::convert::Infallible;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};
use unstick_cluster::{Reader, Tracker};
use unstick_core::protocol::{
    Batch, CollectorStatus, Heartbeat, MAX_BATCH_OBSERVATIONS, MAX_COLLECTOR_BODY_BYTES, Observation, OpenSession,
};
use uuid::Uuid;

use crate::execute::Executor;
use crate::link::{Error, Link, patiently};
use crate::settings::Settings;
use crate::{actions, retention};

const STANDBY_POLL: Duration = Duration::from_secs(3);
const WAIT_AFTER_REFUSAL: Duration = Duration::from_secs(15);
const STATUS_POLL: Duration = Duration::from_millis(500);
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(3);
/// Below the 1 MiB at which many proxies refuse a body.
const BATCH_BYTES: usize = 768 << 10;

struct Collector<'a> {
    settings: &'a Settings,
    reader: Reader,
    link: Link,
    /// Names the tracker's counts, and changes with it.
    instance: Uuid,
    /// A collector that stands by has none, and so puts no load on the cluster.
    tracker: Option<Tracker>,
    session: Option<Uuid>,
    last_batch: Cell<i64>,
}

pub async fn run(settings: &Settings, reader: Reader, shutdown: impl Future<Output = ()>) -> anyhow::Result<()> {
    let link = Link::new(&settings.server_url, settings.token.clone())?;
    let mut collector = Collector {
        settings,
        reader,
        link,
        instance: Uuid::new_v4(),
        tracker: None,
        session: None,
        last_batch: Cell::new(0),
    };
    tokio::select! {
        error = collector.hold_sessions() => return Err(error.into()),
        () = shutdown => {}
    }
    if timeout(FAREWELL_TIMEOUT, collector.leave()).await.is_ok_and(|left| left.is_ok()) {
        tracing::info!("stopped");
    } else {
        tracing::warn!("stopped, and could not tell the server");
    }
    Ok(())
}

impl Collector<'_> {
    /// Returns only if the token is refused from the start, which no retry will mend.
    async fn hold_sessions(&mut self) -> Error {
        let mut was_accepted = false;
        let mut is_standing_by = false;
        loop {
            let Err(error) = self.hold_session().await;
            was_accepted |= self.session.take().is_some() || matches!(error, Error::SessionHeld);
            let was_standing_by = std::mem::replace(&mut is_standing_by, matches!(error, Error::SessionHeld));
            match error {
                Error::Unauthorised(_) if !was_accepted => return error,
                Error::SessionHeld => {
                    if !was_standing_by {
                        tracing::info!("{error}; standing by");
                    }
                    self.tracker = None;
                    self.instance = Uuid::new_v4();
                    sleep(STANDBY_POLL).await;
                }
                Error::SessionLost => {
                    tracing::warn!("{error}; opening another");
                    sleep(STATUS_POLL).await;
                }
                _ => {
                    tracing::error!("{error}");
                    sleep(WAIT_AFTER_REFUSAL).await;
                }
            }
        }
    }

    async fn hold_session(&mut self) -> Result<Infallible, Error> {
        let session = Uuid::new_v4();
        let request = OpenSession {
            id: session,
            instance: self.instance,
            heartbeat_seconds: u32::try_from(self.settings.heartbeat.as_secs()).unwrap_or(u32::MAX),
            status: self.status(),
        };
        patiently(|| self.link.open(&request)).await?;
        tracing::info!("session {session} is open");
        self.session = Some(session);
        self.last_batch.set(0);

        let Settings { criteria, permissions, .. } = self.settings;
        let open = patiently(|| self.link.open_findings()).await?;
        let tracker = self.tracker.take();
        self.tracker =
            Some(tracker.unwrap_or_else(|| Tracker::start(self.reader.clone(), criteria.clone(), permissions.probe)));
        let tracker = self.tracker.as_ref().expect("just set");
        tracker.adopt(open);
        let executor = Executor::new(self.settings, &self.reader, tracker, &self.link, session);
        tokio::select! {
            ended = self.send_observations(session, tracker) => ended,
            ended = self.send_heartbeats(session) => ended,
            ended = actions::run(&self.link, session, tracker, executor) => ended,
            ended = retention::run(&self.link, session, tracker, self.settings) => ended,
        }
    }

    async fn send_observations(&self, session: Uuid, tracker: &Tracker) -> Result<Infallible, Error> {
        loop {
            for observations in into_batches(tracker.next_observations(MAX_BATCH_OBSERVATIONS).await) {
                let batch = Batch { number: self.last_batch.get() + 1, observations };
                let receipt = patiently(|| self.link.batch(session, &batch)).await?;
                self.last_batch.set(batch.number);
                for refused in receipt.refused {
                    tracing::warn!("the server refused an observation: {}", refused.reason);
                }
            }
        }
    }

    /// One also goes out as soon as the status changes.
    async fn send_heartbeats(&self, session: Uuid) -> Result<Infallible, Error> {
        loop {
            let sent = patiently(|| self.heartbeat(session)).await?;
            let next = Instant::now() + self.settings.heartbeat;
            while Instant::now() < next && self.status() == sent {
                sleep(STATUS_POLL).await;
            }
        }
    }

    async fn heartbeat(&self, session: Uuid) -> Result<CollectorStatus, Error> {
        let counts = self.tracker.as_ref().map(Tracker::counts).unwrap_or_default();
        let heartbeat = Heartbeat { last_batch: self.last_batch.get(), status: self.status(), counts };
        self.link.heartbeat(session, &heartbeat).await.map(|()| heartbeat.status)
    }

    /// Hands in the last counts, and lets a standby take over at once.
    async fn leave(&self) -> Result<(), Error> {
        let Some(session) = self.session else { return Ok(()) };
        self.heartbeat(session).await?;
        self.link.close(session).await
    }

    fn status(&self) -> CollectorStatus {
        let cluster = self.tracker.as_ref().map(Tracker::status).unwrap_or_default();
        CollectorStatus {
            collector_version: env!("CARGO_PKG_VERSION").to_owned(),
            kubernetes_version: cluster.kubernetes_version,
            version_seen_at: cluster.version_seen_at,
            allow: self.settings.permissions.names(),
            retention_min_age: self.settings.retention_min_age,
            observing: cluster.observing,
            blind_spots: cluster.blind_spots,
        }
    }
}

fn into_batches(observations: Vec<Observation>) -> Vec<Vec<Value>> {
    let mut batches: Vec<Vec<Value>> = Vec::new();
    let mut bytes = 0;
    for observation in observations {
        let value = serde_json::to_value(observation).expect("an observation is plain data");
        let size = value.to_string().len();
        if size > MAX_COLLECTOR_BODY_BYTES - BATCH_BYTES {
            tracing::error!("the finding on {} is too large to report", value["finding"]["object"]);
            continue;
        }
        match batches.last_mut() {
            Some(batch) if batch.len() < MAX_BATCH_OBSERVATIONS && bytes + size <= BATCH_BYTES => {
                batch.push(value);
                bytes += size;
            }
            _ => {
                batches.push(vec![value]);
                bytes = size;
            }
        }
    }
    batches
}
