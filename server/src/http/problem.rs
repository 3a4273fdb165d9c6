//! Any answer but success is an RFC 9457 problem document.

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, HttpResponseBuilder, ResponseError};
use unstick_core::api::Problem;

use crate::error::{Error, ErrorKind};

pub const PROBLEM_JSON: &str = "application/problem+json";

/// An [`Error`] with its status, or a refusal that only HTTP has, such as of a method or a body's size.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct HttpError {
    status: StatusCode,
    kind: &'static str,
    detail: String,
}

impl HttpError {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self { status, kind: "about:blank", detail: detail.into() }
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

impl ResponseError for HttpError {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        self.response().json(self.problem())
    }
}

impl From<&Error> for HttpError {
    fn from(error: &Error) -> Self {
        let status = match error.kind {
            ErrorKind::Malformed => StatusCode::BAD_REQUEST,
            ErrorKind::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Unauthenticated => StatusCode::UNAUTHORIZED,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Outdated => StatusCode::PRECONDITION_FAILED,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Unexpected => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let plain = Self::new(status, &error.detail);
        Self { kind: error.problem_type.unwrap_or(plain.kind), ..plain }
    }
}

impl ResponseError for Error {
    fn status_code(&self) -> StatusCode {
        HttpError::from(self).status
    }

    fn error_response(&self) -> HttpResponse {
        HttpError::from(self).error_response()
    }
}
