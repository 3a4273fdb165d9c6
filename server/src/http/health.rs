//! Probes and metrics.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use actix_web::web::Data;
use actix_web::{HttpResponse, get};
use unstick_process::metrics::{TEXT_FORMAT, text};
use utoipa_actix_web::service_config::ServiceConfig;

use super::problem::PROBLEM_JSON;
use crate::database::{self, Pool};
use crate::error::{Error, ErrorKind, Result};

const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

pub fn routes(config: &mut ServiceConfig) {
    config.service(check_health).service(check_readiness).service(get_metrics);
}

pub struct Readiness {
    pub pool: Pool,
    pub is_stopping: AtomicBool,
}

/// Whether the process is up
#[utoipa::path(tag = "health", responses((status = OK, description = "It is.", body = String)))]
#[get("/healthz")]
async fn check_health() -> &'static str {
    "ok\n"
}

/// Whether the server can write to its database, and is not stopping
#[utoipa::path(tag = "health", responses(
    (status = OK, description = "It is ready.", body = String),
    (status = SERVICE_UNAVAILABLE, description = "It is not.", body = unstick_core::api::Problem, content_type = PROBLEM_JSON),
))]
#[get("/readyz")]
async fn check_readiness(readiness: Data<Readiness>) -> Result<&'static str> {
    let why = match tokio::time::timeout(PROBE_TIMEOUT, database::why_not_writable(&readiness.pool)).await {
        _ if readiness.is_stopping.load(Ordering::Relaxed) => "the server is stopping",
        Ok(Ok(None)) => return Ok("ok\n"),
        Ok(Ok(Some(why))) => why,
        _ => "the database is not available",
    };
    Err(Error::new(ErrorKind::Unavailable, why))
}

/// Whether `/metrics` is served beside the API.
pub struct MetricsAreOpen(pub bool);

/// Metrics for Prometheus, unless `UNSTICK_METRICS_LISTEN` moves them to a port of their own
#[utoipa::path(tag = "health", responses((status = OK, description = "The metrics.", body = String)))]
#[get("/metrics")]
pub async fn get_metrics(are_open: Data<MetricsAreOpen>) -> Result<HttpResponse> {
    match are_open.0 {
        true => Ok(HttpResponse::Ok().content_type(TEXT_FORMAT).body(text())),
        false => Err(Error::not_found("the metrics are at UNSTICK_METRICS_LISTEN")),
    }
}
