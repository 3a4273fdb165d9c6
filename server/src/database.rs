//! The connection to Postgres, be it the operator's or the server's own.

pub mod disk;
pub mod error;
pub mod groups;
pub mod idempotency;
pub mod list;
mod pool;

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::postgres::PgConnectOptions;
use sqlx::{Connection, PgConnection, PgPool};
use unstick_postgres::Embedded;

use crate::settings::DatabaseSettings;

const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(10);

/// Layers other than the store only pass it on.
pub type Pool = PgPool;

pub struct Database {
    pub pool: PgPool,
    /// For the readiness probe, which a busy pool must not fail.
    pub spare: PgPool,
    /// Past any transaction pooler, for LISTEN.
    pub direct: PgPool,
    embedded: Option<Embedded>,
}

impl Database {
    /// Connects, and brings the schema up to date.
    pub async fn open(settings: DatabaseSettings) -> Result<Self> {
        let (pooled, direct, embedded) = match settings {
            DatabaseSettings::External { pooled, direct } => (*pooled, *direct, None),
            DatabaseSettings::Embedded { data_dir, programs } => {
                let started = Embedded::start(&data_dir, programs).await;
                let embedded = started
                    .with_context(|| format!("cannot run Postgres in UNSTICK_DATA_DIR ({})", data_dir.display()))?;
                (embedded.options(), embedded.options(), Some(embedded))
            }
        };
        connect(&pooled, "DATABASE_URL").await?.close().await?;
        let mut connection = connect(&direct, "UNSTICK_DIRECT_DATABASE_URL").await?;
        let mut migrations = sqlx::migrate!();
        // In a rolling upgrade, an older replica can restart after a newer one has migrated.
        let migrated = migrations.set_ignore_missing(true).run(&mut connection).await;
        migrated.map_err(|error| anyhow::anyhow!("cannot migrate the database: {error}"))?;
        connection.close().await?;
        Ok(Self {
            pool: pool::of(16, pooled.clone()),
            spare: pool::of(1, pooled),
            direct: pool::of(1, direct),
            embedded,
        })
    }

    /// Starts an embedded Postgres again whenever it ends.
    pub async fn supervise(&mut self) -> Infallible {
        match &mut self.embedded {
            Some(embedded) => embedded.supervise().await,
            None => std::future::pending().await,
        }
    }

    pub async fn close(self) {
        if let Some(embedded) = self.embedded {
            embedded.stop().await;
        }
    }
}

/// A pool would retry until it timed out, and then hide the reason.
async fn connect(options: &PgConnectOptions, setting: &str) -> Result<PgConnection> {
    let connect =
        async { anyhow::Ok(tokio::time::timeout(WAIT_FOR_CONNECTION, PgConnection::connect_with(options)).await??) };
    connect.await.map_err(|error| {
        anyhow::anyhow!(
            "cannot connect to {setting}: {error}; expected a running Postgres, and a database that this user may use"
        )
    })
}

pub async fn why_not_writable(pool: &PgPool) -> sqlx::Result<Option<&'static str>> {
    let is_read_only =
        sqlx::query_scalar!(r#"SELECT current_setting('transaction_read_only') = 'on' AS "is_read_only!""#);
    Ok(match is_read_only.fetch_one(pool).await? {
        true => Some("the database is read-only"),
        false => disk::is_full(pool).await?.then_some("the database's disk is full"),
    })
}
