//! A full disk refuses only the writes that make a file grow, so no cheap query shows it.

use std::sync::atomic::{AtomicBool, Ordering};

use sqlx::{Executor, PgPool};

const DISK_FULL: &str = "53100";
const WRITE_A_MEGABYTE: &str =
    "CREATE UNLOGGED TABLE disk_probe AS SELECT repeat('x', 1000) FROM generate_series(1, 1000)";

static WAS_FULL: AtomicBool = AtomicBool::new(false);

pub(super) fn is_cause_of(error: &sqlx::Error) -> bool {
    error.as_database_error().and_then(|cause| cause.code()).is_some_and(|code| code == DISK_FULL)
}

pub(super) fn note_full() {
    WAS_FULL.store(true, Ordering::Relaxed);
}

/// True from a write that has failed for that reason until a trial one works.
pub async fn is_full(pool: &PgPool) -> sqlx::Result<bool> {
    if !WAS_FULL.load(Ordering::Relaxed) {
        return Ok(false);
    }
    let mut transaction = pool.begin().await?;
    let written = transaction.execute(WRITE_A_MEGABYTE).await;
    transaction.rollback().await?;
    match written {
        Err(error) if is_cause_of(&error) => Ok(true),
        written => written.map(|_| WAS_FULL.store(false, Ordering::Relaxed)).map(|()| false),
    }
}
