//! Reading incidents. [`crate::ingest`] opens and resolves them, and [`triage`] holds what people add.

mod triage;

use actix_web::get;
use actix_web::web::{Data, Json, Path};
use serde::Deserialize;
use sqlx::PgPool;
use unstick_core::api::{Incident, IncidentState, Page};
use unstick_core::cause::{Cause, Severity};
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use crate::auth::Viewer;
use crate::http::{Error, Filters, Listing, Paging, Result};
use crate::scope::{Scope, label_filter};

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(list_incidents)
        .service(get_incident)
        .service(triage::change_incident)
        .service(triage::comment_on_incident)
        .service(triage::list_incident_timeline);
}

fn listing(scope: &Scope) -> Listing {
    Listing::new(
        "to_jsonb(i) || jsonb_build_object('cluster', c.name, 'simulated', c.simulated, 'culprit', nullif(i.culprit, ''),
            'acknowledged_by', (SELECT name FROM principals WHERE id = i.acknowledged_by),
            'assignee', (SELECT name FROM principals WHERE id = i.assignee),
            'silenced_until', CASE WHEN i.silenced_until > now() THEN i.silenced_until END, 'advice', coalesce(
            (SELECT report -> 'advice' FROM findings WHERE incident_id = i.id AND resolved_at IS NULL
             ORDER BY severity DESC, id DESC LIMIT 1),
            (SELECT report -> 'advice' FROM findings WHERE incident_id = i.id ORDER BY id DESC LIMIT 1)))",
        "incidents i JOIN clusters c ON c.id = i.cluster_id",
        "i.id",
    )
    .matching("c.id = ANY ($)", scope.ids())
}

/// A mistyped cause must not read as "nothing is stuck". One that only a newer collector knows is fine.
pub async fn checked_cause(pool: &PgPool, cause: Option<Cause>) -> Result<Option<String>> {
    if let Some(Cause::Unknown(name)) = &cause {
        let was_reported = sqlx::query_scalar("SELECT EXISTS (SELECT FROM incidents WHERE cause = $1)").bind(name);
        if !was_reported.fetch_one(pool).await? {
            return Err(Error::malformed(format!("query parameter cause: expected one of {}", Cause::choices())));
        }
    }
    Ok(cause.map(String::from))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct IncidentFilters {
    /// Without it, all but the superseded.
    state: Option<IncidentState>,
    cause: Option<Cause>,
    severity: Option<Severity>,
    /// A cluster's name.
    cluster: Option<String>,
    /// That of one of its findings, such as `1.22`.
    minor: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    label: Option<String>,
    /// Such as `webhook/NAME`.
    culprit: Option<String>,
    /// That of one of its findings.
    namespace: Option<String>,
    acknowledged: Option<bool>,
    silenced: Option<bool>,
    /// A principal's name.
    assignee: Option<String>,
}

/// List incidents, newest first
#[utoipa::path(tag = "incidents", params(IncidentFilters, Paging), responses((status = OK, description = "A page of incidents.", body = Page<Incident>)))]
#[get("/incidents")]
async fn list_incidents(
    Viewer(caller): Viewer,
    pool: Data<PgPool>,
    Filters(filters): Filters<IncidentFilters>,
    paging: Paging,
) -> Result<Json<Page<Incident>>> {
    listing(&caller.scope)
        .only(Some(match filters.state {
            Some(IncidentState::Open) => "i.state = 'open'",
            Some(IncidentState::Resolved) => "i.state = 'resolved'",
            Some(IncidentState::Superseded) => "i.state = 'superseded'",
            None => "i.state <> 'superseded'",
        }))
        .filter("i.cause =", checked_cause(&pool, filters.cause).await?)
        .filter("i.severity::text =", filters.severity.map(|severity| severity.to_string()))
        .filter("c.name =", filters.cluster)
        .matching("EXISTS (SELECT FROM findings WHERE incident_id = i.id AND minor = $)", filters.minor)
        .filter("c.labels @>", label_filter(filters.label)?)
        .filter("i.culprit =", filters.culprit)
        .matching(
            "EXISTS (SELECT FROM findings WHERE incident_id = i.id AND report #>> '{object,namespace}' = $)",
            filters.namespace,
        )
        .filter("(i.acknowledged_at IS NOT NULL) =", filters.acknowledged)
        .filter("((i.silenced_until > now()) IS TRUE) =", filters.silenced)
        .matching("i.assignee = (SELECT id FROM principals WHERE name = $)", filters.assignee)
        .page::<Uuid, _>(&**pool, &paging)
        .await
}

/// Show an incident
#[utoipa::path(tag = "incidents", responses((status = OK, description = "The incident.", body = Incident)))]
#[get("/incidents/{id}")]
async fn get_incident(Viewer(caller): Viewer, pool: Data<PgPool>, id: Path<Uuid>) -> Result<Json<Incident>> {
    listing(&caller.scope).one(&**pool, "incident", *id).await.map(Json)
}
