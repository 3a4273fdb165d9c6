//! A pool that sheds connections which have gone silent, or whose Postgres has become a standby.
//! sqlx by itself would wait on the first for ever, and keep the second.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Executor, PgConnection, PgPool, Row};

use super::WAIT_FOR_CONNECTION;

const SILENT: Duration = Duration::from_secs(3);
const JUST_CHECKED: Duration = Duration::from_millis(100);
/// A replica that vanishes in a transaction would otherwise hold its locks until TCP gave up.
/// Compiling a query takes longer than running any of these.
const SETTINGS: &str = "SET idle_in_transaction_session_timeout = '2min'; SET jit = off";

pub fn of(size: u32, options: PgConnectOptions) -> PgPool {
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(WAIT_FOR_CONNECTION)
        .after_connect(|connection, _| Box::pin(async move { connection.execute(SETTINGS).await.map(drop) }))
        .test_before_acquire(false)
        .after_release(|connection, _| Box::pin(can_write(connection)))
        .before_acquire(|connection, about| {
            Box::pin(async move { if about.idle_for < JUST_CHECKED { Ok(true) } else { can_write(connection).await } })
        })
        .connect_lazy_with(options)
}

async fn can_write(connection: &mut PgConnection) -> sqlx::Result<bool> {
    let answer = tokio::time::timeout(SILENT, connection.fetch_one("SHOW transaction_read_only"));
    Ok(answer.await.map_err(std::io::Error::from)??.try_get::<&str, _>(0)? == "off")
}
