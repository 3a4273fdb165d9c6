//! Why a request is refused or has failed, in terms that every layer can use.

use std::fmt::Display;

pub type Result<T> = std::result::Result<T, Error>;

/// The caller reads `detail`, so it must hold no secret.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub kind: ErrorKind,
    /// Set where a program must tell this error from others of its kind.
    pub problem_type: Option<&'static str>,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request cannot be read.
    Malformed,
    /// It can be read, and a value in it is wrong.
    Invalid,
    TooLarge,
    Unauthenticated,
    Forbidden,
    NotFound,
    Conflict,
    /// Something has changed since the caller read it.
    Outdated,
    Unavailable,
    Unexpected,
}

impl Error {
    pub fn new(kind: ErrorKind, detail: impl Into<String>) -> Self {
        Self { kind, problem_type: None, detail: detail.into() }
    }

    pub fn malformed(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, detail)
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, detail)
    }

    pub fn unauthenticated(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unauthenticated, detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::Forbidden, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, detail)
    }

    pub fn conflict(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::Conflict, detail)
    }

    pub fn unknown_id(what: &str, id: impl Display) -> Self {
        Self::not_found(format!("no {what} has the id {id}"))
    }

    /// The cause goes to the log alone.
    pub fn unexpected(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Self::new(ErrorKind::Unexpected, "the request failed; the server's log has the cause")
    }

    pub fn of_type(self, problem_type: &'static str) -> Self {
        Self { problem_type: Some(problem_type), ..self }
    }
}
