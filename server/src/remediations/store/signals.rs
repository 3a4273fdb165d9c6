//! Learns which clusters have work, and wakes their collectors' streams.
//!
//! A signal carries nothing and grants nothing: the claim that follows it checks the approval.

use std::collections::HashMap;
use std::convert::Infallible;

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use sqlx::PgPool;
use sqlx::postgres::PgListener;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use uuid::Uuid;

use crate::background::repeat;
use crate::events::store::WORK_CHANNEL;

/// Covers notifications lost while the listener reconnects, leases that run out, and rate caps that ease.
const POLL: Duration = Duration::from_secs(5);
/// A listener cannot tell a quiet connection from one that a firewall has dropped.
const LISTEN_AFRESH: Duration = Duration::from_secs(120);

/// The streams that this replica holds, by cluster.
#[derive(Default)]
pub struct Signals {
    streams: Mutex<HashMap<Uuid, watch::Sender<()>>>,
}

impl Signals {
    fn streams(&self) -> MutexGuard<'_, HashMap<Uuid, watch::Sender<()>>> {
        self.streams.lock().expect("no holder panics")
    }

    fn wake(&self, cluster: Uuid) {
        if let Some(stream) = self.streams().get(&cluster) {
            stream.send_replace(());
        }
    }

    /// The first signal is there at once. The cluster's earlier stream ends, so that none can hold many.
    pub fn subscribe(&self, cluster: Uuid) -> watch::Receiver<()> {
        let (signal, mut work) = watch::channel(());
        self.streams().insert(cluster, signal);
        work.mark_changed();
        work
    }

    /// Ends every stream, so that shutdown need not wait for them.
    pub fn close(&self) {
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
            clusters_with_work(pool).await.map(|clusters| clusters.into_iter().for_each(|id| self.wake(id)))
        });
        tokio::select! {
            never = listen => never,
            never = poll => never,
        }
    }

    async fn listen(&self, pool: &PgPool) -> sqlx::Result<Infallible> {
        let mut listener = PgListener::connect_with(pool).await?;
        listener.listen(WORK_CHANNEL).await?;
        loop {
            if let Ok(cluster) = listener.recv().await?.payload().parse() {
                self.wake(cluster);
            }
        }
    }
}

async fn clusters_with_work(pool: &PgPool) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar!(
        r#"SELECT cluster_id AS "id!" FROM claimable_targets UNION SELECT cluster_id FROM previewable_targets"#
    )
    .fetch_all(pool)
    .await
}
