use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use actix_web::get;
use actix_web::http::StatusCode;
use actix_web::web::Data;
use sqlx::PgPool;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::http::{Error, PROBLEM_JSON, Result};

const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

pub fn routes(config: &mut ServiceConfig) {
    config.service(check_health).service(check_readiness).service(crate::metrics::get_metrics);
}

pub struct Readiness {
    pub pool: PgPool,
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
    let probe =
        sqlx::query_scalar("SELECT current_setting('transaction_read_only') = 'off'").fetch_one(&readiness.pool);
    let why = match tokio::time::timeout(PROBE_TIMEOUT, probe).await {
        _ if readiness.is_stopping.load(Ordering::Relaxed) => "the server is stopping",
        Ok(Ok(true)) => return Ok("ok\n"),
        Ok(Ok(false)) => "the database is read-only",
        _ => "the database is not available",
    };
    Err(Error::new(StatusCode::SERVICE_UNAVAILABLE, why))
}
