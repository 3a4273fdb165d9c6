//! Who did what. An entry is written in the transaction of the change that it records.

use actix_web::get;
use actix_web::web::{Data, Json};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{PgConnection, PgPool, types};
use unstick_core::api::{AuditEntry, Page};
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use crate::auth::Viewer;
use crate::http::{Filters, Listing, Paging, Result};

/// The actor of what the server does by itself.
pub const SERVER: &str = "system:server";

pub fn routes(config: &mut ServiceConfig) {
    config.service(list_audit);
}

#[derive(Serialize)]
pub struct Entry {
    action: String,
    subject: Uuid,
    cluster_id: Option<Uuid>,
    detail: Value,
}

impl Entry {
    pub fn new(action: impl Into<String>, subject: Uuid, detail: Value) -> Self {
        Self { action: action.into(), subject, cluster_id: None, detail }
    }

    pub fn in_cluster(self, cluster_id: Uuid) -> Self {
        Self { cluster_id: Some(cluster_id), ..self }
    }
}

pub async fn record(
    database: &mut PgConnection,
    actor: &str,
    entries: impl IntoIterator<Item = Entry>,
) -> sqlx::Result<()> {
    let entries: Vec<Entry> = entries.into_iter().collect();
    if entries.is_empty() {
        return Ok(());
    }
    sqlx::query(
        "INSERT INTO audit (actor, action, subject, cluster_id, detail)
         SELECT $1, action, subject, cluster_id, detail
         FROM jsonb_to_recordset($2) AS entry (action text, subject uuid, cluster_id uuid, detail jsonb)",
    )
    .bind(actor)
    .bind(types::Json(entries))
    .execute(database)
    .await
    .map(drop)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct AuditFilters {
    actor: Option<String>,
    /// Such as `remediation.approved`.
    action: Option<String>,
    /// The id of a principal, cluster, incident or remediation.
    subject: Option<Uuid>,
    /// A cluster's name.
    cluster: Option<String>,
}

/// List the audit log, newest first
#[utoipa::path(tag = "audit", params(AuditFilters, Paging), responses((status = OK, description = "A page of entries.", body = Page<AuditEntry>)))]
#[get("/audit")]
async fn list_audit(
    _: Viewer,
    pool: Data<PgPool>,
    Filters(filters): Filters<AuditFilters>,
    paging: Paging,
) -> Result<Json<Page<AuditEntry>>> {
    Listing::new(
        "to_jsonb(a) || jsonb_build_object('cluster', c.name)",
        "audit a LEFT JOIN clusters c ON c.id = a.cluster_id",
        "a.id",
    )
    .filter("a.actor =", filters.actor)
    .filter("a.action =", filters.action)
    .filter("a.subject =", filters.subject)
    .filter("c.name =", filters.cluster)
    .page::<i64, _>(&**pool, &paging)
    .await
}
