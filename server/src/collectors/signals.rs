//! Tells collectors that work waits, over a stream that each of them holds open.
//!
//! A signal carries nothing and grants nothing: the claim that follows it checks the approval.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use actix_web::web::{Bytes, Data, Path};
use actix_web::{HttpResponse, get};
use sqlx::postgres::PgListener;
use sqlx::{PgConnection, PgPool};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use uuid::Uuid;

use super::sessions;
use crate::auth::Collector;
use crate::background::repeat;
use crate::http::Result;
use crate::remediations::claims;

const CHANNEL: &str = "unstick_work";
/// Covers notifications lost while the listener reconnects, leases that run out, and rate caps that ease.
const POLL: Duration = Duration::from_secs(5);
/// A listener cannot tell a quiet connection from one that a firewall has dropped.
const LISTEN_AFRESH: Duration = Duration::from_secs(120);
/// Under the idle timeout of common proxies.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// The streams that this replica holds, by cluster.
#[derive(Default)]
pub struct Signals {
    streams: Mutex<HashMap<Uuid, watch::Sender<()>>>,
    is_closing: AtomicBool,
}

/// Wakes the collectors that have work in this remediation, or in any. Every replica hears when the transaction commits.
pub async fn announce_work(database: &mut PgConnection, remediation: Option<Uuid>) -> sqlx::Result<()> {
    sqlx::query(
        "SELECT pg_notify($1, cluster_id::text) FROM (
             SELECT DISTINCT cluster_id FROM targets WHERE state <> 'done' AND ($2::uuid IS NULL OR remediation_id = $2)) c",
    )
    .bind(CHANNEL)
    .bind(remediation)
    .execute(database)
    .await
    .map(drop)
}

impl Signals {
    fn streams(&self) -> std::sync::MutexGuard<'_, HashMap<Uuid, watch::Sender<()>>> {
        self.streams.lock().expect("no holder panics")
    }

    fn wake(&self, cluster: Uuid) {
        if let Some(stream) = self.streams().get(&cluster) {
            stream.send_replace(());
        }
    }

    /// Ends every stream, so that shutdown need not wait for them.
    pub fn close(&self) {
        self.is_closing.store(true, Ordering::Relaxed);
        self.streams().clear();
    }

    pub async fn relay(&self, pool: &PgPool, direct: &PgPool) -> Infallible {
        let listen = async {
            loop {
                if let Ok(Err(error)) = timeout(LISTEN_AFRESH, self.listen(direct)).await {
                    tracing::warn!("cannot listen for work, and polls instead: {error}");
                    sleep(POLL).await;
                }
            }
        };
        let poll = repeat("poll for work", POLL, async || {
            claims::clusters_with_work(pool).await.map(|clusters| clusters.into_iter().for_each(|id| self.wake(id)))
        });
        tokio::select! {
            never = listen => never,
            never = poll => never,
        }
    }

    async fn listen(&self, pool: &PgPool) -> sqlx::Result<Infallible> {
        let mut listener = PgListener::connect_with(pool).await?;
        listener.listen(CHANNEL).await?;
        loop {
            if let Ok(cluster) = listener.recv().await?.payload().parse() {
                self.wake(cluster);
            }
        }
    }
}

/// A stream that breaks usually means a dead collector, whose successor should not wait out three
/// heartbeats. One that is alive reconnects within the short lease left to it.
struct Presence {
    pool: Data<PgPool>,
    signals: Data<Signals>,
    cluster: Uuid,
    session: Uuid,
}

impl Drop for Presence {
    fn drop(&mut self) {
        if self.signals.is_closing.load(Ordering::Relaxed) {
            return;
        }
        let shorten = sqlx::query(
            "UPDATE clusters SET session_lease_until = least(session_lease_until, now() + interval '5 seconds')
             WHERE id = $1 AND session_id = $2",
        );
        let (shorten, pool) = (shorten.bind(self.cluster).bind(self.session), self.pool.clone());
        // If this fails, the lease merely runs its course.
        tokio::spawn(async move { shorten.execute(&**pool).await });
    }
}

/// Wait for work
///
/// Server-sent events. A `work` event, which also opens the stream, asks the collector to claim an action.
#[utoipa::path(tag = "collector", responses((status = OK, description = "A stream that stays open.", body = String, content_type = "text/event-stream")))]
#[get("/collector/sessions/{session}/signals")]
pub async fn stream_signals(
    collector: Collector,
    pool: Data<PgPool>,
    signals: Data<Signals>,
    session: Path<Uuid>,
) -> Result<HttpResponse> {
    let (cluster, session) = (collector.cluster_id, *session);
    let renewed = sqlx::query(
        "UPDATE clusters SET session_lease_until = now() + session_patience WHERE id = $1 AND session_id = $2",
    );
    if renewed.bind(cluster).bind(session).execute(&**pool).await?.rows_affected() == 0 {
        return Err(sessions::lost("this is not the cluster's live session"));
    }
    let mut work = signals.streams().entry(cluster).or_default().subscribe();
    work.mark_changed();
    let events =
        futures::stream::unfold((work, Presence { pool, signals, cluster, session }), async |(mut work, presence)| {
            let event = match timeout(KEEP_ALIVE, work.changed()).await {
                Ok(changed) => changed.map(|()| "event: work\ndata: {}\n\n").ok()?,
                Err(_) => ":\n\n",
            };
            Some((Ok::<_, Infallible>(Bytes::from_static(event.as_bytes())), (work, presence)))
        });
    Ok(HttpResponse::Ok()
        .content_type("text/event-stream")
        .insert_header(("cache-control", "no-store"))
        .insert_header(("x-accel-buffering", "no"))
        .streaming(events))
}
