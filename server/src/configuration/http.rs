use actix_web::web::{Data, Json};
use actix_web::{get, post};
use serde_json::{Value, json};
use unstick_core::api::{Applied, ApplyRequest, Config, MAX_CONFIG_BYTES};
use utoipa::{PartialSchema, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

use super::store::{apply, stored};
use crate::access::http::auth::Admin;
use crate::database::Pool;
use crate::encryption::Keys;
use crate::error::Result;
use crate::http::body::Body;
use crate::settings::{Access, Rules};

pub fn routes(config: &mut ServiceConfig) {
    config.service(export_config).service(apply_config);
}

/// Show the settings as a file would have them (admin)
///
/// Secrets are references. People who sign on, and follow-up approvals, are left out.
#[utoipa::path(tag = "configuration", responses((status = OK, description = "The settings.", body = Config)))]
#[get("/config")]
pub async fn export_config(_: Admin, pool: Data<Pool>, keys: Data<Keys>) -> Result<Json<Config>> {
    stored::export(&pool, &keys).await.map(Json)
}

/// Make the settings match (admin)
///
/// All of it takes effect, or none. An error begins with the place at fault, such as `destinations[2].route.topics`.
#[utoipa::path(tag = "configuration", request_body = ApplyRequest, responses((status = OK, description = "What has changed, or would.", body = Applied)))]
#[post("/config/applications")]
pub async fn apply_config(
    Admin(admin): Admin,
    pool: Data<Pool>,
    rules: Data<Rules>,
    access: Data<Access>,
    keys: Data<Keys>,
    Body(request): Body<ApplyRequest, MAX_CONFIG_BYTES>,
) -> Result<Json<Applied>> {
    apply::run(&pool, &rules, &access, &keys, &admin, request).await.map(Json)
}

#[get("/config.schema.json")]
pub async fn serve_schema() -> Json<Value> {
    Json(config_schema())
}

/// The JSON Schema of a file for `unstick apply`.
pub fn config_schema() -> Value {
    let mut parts = Vec::new();
    Config::schemas(&mut parts);
    let mut schema = json!(Config::schema());
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["title"] = json!("Unstick configuration");
    schema["$defs"] = parts.into_iter().map(|(name, part)| (name, json!(part))).collect();
    serde_json::from_str(&schema.to_string().replace("#/components/schemas/", "#/$defs/")).expect("it was JSON before")
}
