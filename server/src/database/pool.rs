//! A pool that sheds connections which have gone silent, or whose Postgres has become a standby.
//! sqlx by itself would wait on the first for ever, and keep the second.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, Executor, PgPool, Row};

use super::WAIT_FOR_CONNECTION;

const SILENT: Duration = Duration::from_secs(3);

pub fn of(size: u32, options: PgConnectOptions) -> PgPool {
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(WAIT_FOR_CONNECTION)
        // A replica that vanishes in a transaction would otherwise hold its locks until TCP gave up.
        .after_connect(|connection, _| {
            Box::pin(
                async move { connection.execute("SET idle_in_transaction_session_timeout = '2min'").await.map(drop) },
            )
        })
        .test_before_acquire(false)
        .before_acquire(|connection, _| {
            Box::pin(promptly(async move {
                Ok(connection.fetch_one("SHOW transaction_read_only").await?.try_get::<&str, _>(0)? == "off")
            }))
        })
        .after_release(|connection, _| Box::pin(promptly(async move { connection.ping().await.map(|()| true) })))
        .connect_lazy_with(options)
}

async fn promptly(check: impl Future<Output = sqlx::Result<bool>>) -> sqlx::Result<bool> {
    tokio::time::timeout(SILENT, check).await.map_err(std::io::Error::from)?
}
