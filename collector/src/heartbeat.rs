//! Tells the server that the collector lives, and how it sees its cluster.
//!
//! It runs on a thread apart, with a connection of its own, so that judging a very large Job cannot delay it.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use tokio::time::{Instant, sleep};
use unstick_cluster::Tracker;
use unstick_core::protocol::{CollectorStatus, Heartbeat, LinkStatus};
use uuid::Uuid;

use crate::link::{Error, Link, with_retries};
use crate::link_health::LinkHealth;
use crate::metrics::METRICS;

const STATUS_POLL: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Heartbeats {
    pub session: Uuid,
    /// What the settings say, which never changes.
    pub own: CollectorStatus,
    pub tracker: Option<Arc<Tracker>>,
    /// The last batch that the server has acknowledged.
    pub last_batch: Arc<AtomicI64>,
    pub health: Arc<LinkHealth>,
}

impl Heartbeats {
    pub fn status(&self) -> CollectorStatus {
        let cluster = self.tracker.as_deref().map(Tracker::status).unwrap_or_default();
        CollectorStatus {
            kubernetes_version: cluster.kubernetes_version,
            version_seen_at: cluster.version_seen_at,
            observing: cluster.observing,
            blind_spots: cluster.blind_spots,
            ..self.own.clone()
        }
    }

    /// One also goes out as soon as the status changes.
    pub async fn send_every(self, period: Duration, link: Arc<Link>) -> Result<Infallible, Error> {
        loop {
            let sent = with_retries(|| self.send(&link)).await?;
            let next = Instant::now() + period;
            while Instant::now() < next && (self.status(), self.health.status()) == sent {
                sleep(STATUS_POLL).await;
            }
        }
    }

    pub async fn send(&self, link: &Link) -> Result<(CollectorStatus, LinkStatus), Error> {
        let counts = self.tracker.as_deref().map(Tracker::counts).unwrap_or_default();
        let heartbeat =
            Heartbeat { last_batch: self.last_batch.load(Ordering::Relaxed), status: self.status(), counts };
        METRICS.observing.set(heartbeat.status.observing.into());
        METRICS.blind_spots.set(heartbeat.status.blind_spots.len() as i64);
        let request = heartbeat.with_link(self.health.status());
        METRICS.refused_findings.set(request.link.refused_findings.into());
        let sent = link.heartbeat(self.session, &request).await;
        METRICS.connected.set(sent.is_ok().into());
        sent.map(|()| (request.heartbeat.status, request.link))
    }
}
