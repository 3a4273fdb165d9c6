use actix_web::get;
use actix_web::web::{Data, Json, Path};
use serde::Deserialize;
use sqlx::{PgExecutor, PgPool};
use unstick_core::api::{Page, Remediation, RemediationState, RemediationSummary};
use utoipa::IntoParams;
use uuid::Uuid;

use crate::auth::Viewer;
use crate::http::{Filters, Listing, Paging, Result};

const FROM: &str = "remediations r, LATERAL (
    SELECT (SELECT name FROM principals WHERE id = r.requested_by) AS requested_by,
           (SELECT coalesce(jsonb_agg(jsonb_build_object('principal', p.name, 'at', a.at) ORDER BY a.at), '[]')
            FROM approvals a JOIN principals p ON p.id = a.principal_id WHERE a.remediation_id = r.id) AS approvals) people";

pub async fn one(database: impl PgExecutor<'_>, id: Uuid) -> Result<Remediation> {
    let item = "to_jsonb(r) || to_jsonb(people) || jsonb_build_object('targets', (
        SELECT jsonb_agg(to_jsonb(t) || jsonb_build_object('cluster', c.name) ORDER BY t.id)
        FROM targets t JOIN clusters c ON c.id = t.cluster_id WHERE t.remediation_id = r.id))";
    Listing::new(item, FROM, "r.id").one(database, "remediation", id).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RemediationFilters {
    state: Option<RemediationState>,
}

/// List remediations, newest first
#[utoipa::path(tag = "remediations", params(RemediationFilters, Paging), responses(
    (status = OK, description = "A page of remediations, without their targets.", body = Page<RemediationSummary>),
))]
#[get("/remediations")]
pub async fn list_remediations(
    _: Viewer,
    pool: Data<PgPool>,
    Filters(filters): Filters<RemediationFilters>,
    paging: Paging,
) -> Result<Json<Page<RemediationSummary>>> {
    Listing::new("to_jsonb(r) - 'skipped' || to_jsonb(people)", FROM, "r.id")
        .filter("r.state =", filters.state.map(|state| state.to_string()))
        .page::<Uuid, _>(&**pool, &paging)
        .await
}

/// Show a remediation, with each target and its outcome
#[utoipa::path(tag = "remediations", responses((status = OK, description = "The remediation.", body = Remediation)))]
#[get("/remediations/{id}")]
pub async fn get_remediation(_: Viewer, pool: Data<PgPool>, id: Path<Uuid>) -> Result<Json<Remediation>> {
    one(&**pool, *id).await.map(Json)
}
