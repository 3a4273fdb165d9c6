//! What an error of Postgres means to the caller.

use super::disk;
use crate::error::{Error, ErrorKind};

/// For `map_err`: a unique index has refused the row.
pub fn if_duplicate(detail: impl Into<String>) -> impl FnOnce(sqlx::Error) -> Error {
    move |error| match error.as_database_error() {
        Some(cause) if cause.is_unique_violation() => Error::conflict(detail),
        _ => error.into(),
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|cause| cause.code()).unwrap_or_default();
        // Postgres can store no NUL, in text or in JSON, whichever field it came in.
        if matches!(&*code, "22021" | "22P05") {
            return Self::invalid("text must not hold the character U+0000");
        }
        if disk::is_cause_of(&error) {
            tracing::error!("database: {error}");
            disk::note_full();
            return Self::new(ErrorKind::Unavailable, "the database's disk is full; make room, and try again");
        }
        let is_away = matches!(
            error,
            sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed
        );
        // A lost connection, a standby, an idle transaction, a rollback by Postgres, a lack of resources, a shutdown.
        if is_away || ["08", "25006", "25P03", "40", "53", "57P"].iter().any(|class| code.starts_with(class)) {
            tracing::error!("database: {error}");
            Self::new(ErrorKind::Unavailable, "the database is not available; try again")
        } else {
            Self::unexpected(format!("database: {error}"))
        }
    }
}
