//! The connection to Postgres, be it the operator's or the server's own.

mod account;
mod embedded;
mod programs;

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::postgres::PgPoolOptions;
use sqlx::{Connection, PgConnection, PgPool};

use self::embedded::Embedded;
use crate::settings::DatabaseSettings;

const POOL_SIZE: u32 = 16;
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(10);

pub struct Database {
    pool: PgPool,
    embedded: Option<Embedded>,
}

impl Database {
    /// Connects, and brings the schema up to date.
    pub async fn open(settings: DatabaseSettings) -> Result<Self> {
        let (options, embedded) = match settings {
            DatabaseSettings::External(options) => (*options, None),
            DatabaseSettings::Embedded { data_dir, programs } => {
                let started = Embedded::start(&data_dir, programs).await;
                let embedded = started
                    .with_context(|| format!("cannot run Postgres in UNSTICK_DATA_DIR ({})", data_dir.display()))?;
                (embedded.options(), Some(embedded))
            }
        };
        // A pool would retry until it timed out, and then hide the reason.
        let connect = async {
            anyhow::Ok(tokio::time::timeout(WAIT_FOR_CONNECTION, PgConnection::connect_with(&options)).await??)
        };
        let mut connection = connect.await.map_err(|error| {
            anyhow::anyhow!("cannot connect to DATABASE_URL: {error}; expected a running Postgres, and a database that this user may use")
        })?;
        sqlx::migrate!()
            .run(&mut connection)
            .await
            .map_err(|error| anyhow::anyhow!("cannot migrate the database: {error}"))?;
        connection.close().await?;
        let pool = PgPoolOptions::new()
            .max_connections(POOL_SIZE)
            .acquire_timeout(WAIT_FOR_CONNECTION)
            .connect_lazy_with(options);
        Ok(Self { pool, embedded })
    }

    pub fn pool(&self) -> &PgPool {
        &self.pool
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
