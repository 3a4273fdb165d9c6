use std::fmt::Display;

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, HttpResponseBuilder, ResponseError};
use unstick_core::api::Problem;

pub const PROBLEM_JSON: &str = "application/problem+json";

pub type Result<T> = std::result::Result<T, Error>;

/// Any answer but success. It is sent as an RFC 9457 problem, so `detail` must suit the caller's eyes.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    status: StatusCode,
    kind: &'static str,
    detail: String,
}

impl Error {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self { status, kind: "about:blank", detail: detail.into() }
    }

    pub fn malformed(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub fn conflict(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, detail)
    }

    /// The cause goes to the log alone.
    pub fn unexpected(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the request failed; the server's log has the cause")
    }

    pub fn of_type(self, kind: &'static str) -> Self {
        Self { kind, ..self }
    }

    /// For `map_err`: a unique index has refused the row.
    pub fn if_duplicate(detail: impl Into<String>) -> impl FnOnce(sqlx::Error) -> Self {
        move |error| match error.as_database_error() {
            Some(cause) if cause.is_unique_violation() => Self::conflict(detail),
            _ => error.into(),
        }
    }

    pub fn problem(&self) -> Problem {
        Problem {
            kind: self.kind.to_owned(),
            title: self.status.canonical_reason().unwrap_or_default().to_owned(),
            status: self.status.as_u16(),
            detail: self.detail.clone(),
        }
    }

    pub fn response(&self) -> HttpResponseBuilder {
        let mut response = HttpResponse::build(self.status);
        response.content_type(PROBLEM_JSON);
        if self.status == StatusCode::UNAUTHORIZED {
            response.insert_header(("www-authenticate", "Bearer"));
        }
        if self.status == StatusCode::TOO_MANY_REQUESTS {
            response.insert_header(("retry-after", "1"));
        }
        response
    }
}

impl ResponseError for Error {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        self.response().json(self.problem())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|cause| cause.code()).unwrap_or_default();
        // Postgres can store no NUL, in text or in JSON, whichever field it came in.
        if matches!(&*code, "22021" | "22P05") {
            return Self::invalid("text must not hold the character U+0000");
        }
        let is_away = matches!(
            error,
            sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed
        );
        // A lost connection, a standby, an idle transaction, a rollback by Postgres, a lack of resources, a shutdown.
        if is_away || ["08", "25006", "25P03", "40", "53", "57P"].iter().any(|class| code.starts_with(class)) {
            tracing::error!("database: {error}");
            Self::new(StatusCode::SERVICE_UNAVAILABLE, "the database is not available; try again")
        } else {
            Self::unexpected(format!("database: {error}"))
        }
    }
}
