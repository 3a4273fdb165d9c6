use actix_web::get;
use actix_web::web::Data;
use sqlx::PgPool;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::http::{PROBLEM_JSON, Result};

pub fn routes(config: &mut ServiceConfig) {
    config.service(check_health).service(check_readiness);
}

/// Whether the process is up
#[utoipa::path(tag = "health", responses((status = OK, description = "It is.", body = String)))]
#[get("/healthz")]
async fn check_health() -> &'static str {
    "ok\n"
}

/// Whether the server can reach its database
#[utoipa::path(tag = "health", responses(
    (status = OK, description = "It can.", body = String),
    (status = SERVICE_UNAVAILABLE, description = "It cannot.", body = unstick_core::api::Problem, content_type = PROBLEM_JSON),
))]
#[get("/readyz")]
async fn check_readiness(pool: Data<PgPool>) -> Result<&'static str> {
    sqlx::query("SELECT 1").execute(&**pool).await?;
    Ok("ok\n")
}
