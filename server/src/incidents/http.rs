pub mod findings;

use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::web::{Data, Json, Path};
use actix_web::{FromRequest, HttpRequest, HttpResponse, get, patch, post};
use serde::Deserialize;
use unstick_core::api::{AuditEntry, Comment, Incident, IncidentChange, NewComment, Overview, Page, Role};
use unstick_core::catalogue::Catalogue;
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use super::domain::advice::Adviser;
use super::store::read::{self, IncidentFilters};
use super::store::{overview, triage};
use crate::access::http::auth::{Operator, Viewer};
use crate::database::Pool;
use crate::delivery::store::secrets;
use crate::encryption::Keys;
use crate::error::{Error, Result};
use crate::filters::domain::SharedFilters;
use crate::freezes::store::restore;
use crate::http::body::Body;
use crate::http::created;
use crate::http::parameters::Filters;
use crate::paging::Paging;
use crate::settings::Access;

pub fn routes(config: &mut ServiceConfig) {
    config
        .configure(findings::routes)
        .service(get_overview)
        .service(list_incidents)
        .service(get_incident)
        .service(change_incident)
        .service(comment_on_incident)
        .service(list_incident_timeline);
}

impl FromRequest for Adviser {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let stated = request.app_data::<Data<Access>>().and_then(|access| access.public_url.clone());
        let seen = request.connection_info();
        let url = stated.map_or_else(|| format!("{}://{}", seen.scheme(), seen.host()).parse(), Ok);
        ready(url.map(Self).map_err(|error| Error::invalid(format!("the Host header is not valid: {error}"))))
    }
}

fn with_fitted_advice(mut incident: Incident, adviser: &Adviser) -> Incident {
    incident.advice.iter_mut().for_each(|advice| adviser.fit(advice, &incident.cause, &incident.cluster));
    incident
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OverviewOptions {
    /// With true, `troubles` lists up to 1,000 in place of ten.
    all: Option<bool>,
}

/// Show what needs attention now
#[utoipa::path(tag = "incidents", params(OverviewOptions), responses((status = OK, description = "Counts, and the most pressing incidents.", body = Overview)))]
#[get("/overview")]
pub async fn get_overview(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    keys: Data<Keys>,
    Filters(options): Filters<OverviewOptions>,
) -> Result<Json<Overview>> {
    let mut overview = overview::read(&pool, &caller.scope, if options.all == Some(true) { 1000 } else { 10 }).await?;
    if caller.role == Role::Admin {
        overview.server_warnings.extend(restore::warning(&pool).await?);
        overview.server_warnings.extend(secrets::warning(&pool, &keys).await?);
    }
    Ok(Json(overview))
}

/// List incidents, newest first
#[utoipa::path(tag = "incidents", params(IncidentFilters, Paging), responses((status = OK, description = "A page of incidents.", body = Page<Incident>)))]
#[get("/incidents")]
pub async fn list_incidents(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    catalogue: Data<Catalogue>,
    adviser: Adviser,
    Filters(filters): Filters<IncidentFilters>,
    shared: SharedFilters,
    paging: Paging,
) -> Result<Json<Page<Incident>>> {
    let Page { items, next } = read::list(&pool, &catalogue, &caller.scope, &filters, &shared, &paging).await?;
    Ok(Json(Page { items: items.into_iter().map(|incident| with_fitted_advice(incident, &adviser)).collect(), next }))
}

/// Show an incident
#[utoipa::path(tag = "incidents", responses((status = OK, description = "The incident.", body = Incident)))]
#[get("/incidents/{id}")]
pub async fn get_incident(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    adviser: Adviser,
    id: Path<Uuid>,
) -> Result<Json<Incident>> {
    Ok(Json(with_fitted_advice(read::one(&**pool, &caller.scope, *id).await?, &adviser)))
}

/// Acknowledge, assign or silence an incident (operator)
///
/// None of these changes what is written to a cluster. From someone who is limited to namespaces or teams, they hold for
/// those alone.
#[utoipa::path(tag = "incidents", request_body = IncidentChange, responses((status = OK, description = "The incident.", body = Incident)))]
#[patch("/incidents/{id}")]
pub async fn change_incident(
    Operator(caller): Operator,
    pool: Data<Pool>,
    id: Path<Uuid>,
    adviser: Adviser,
    Body(change): Body<IncidentChange>,
) -> Result<Json<Incident>> {
    Ok(Json(with_fitted_advice(triage::change(&pool, &caller, *id, &change).await?, &adviser)))
}

/// Annotate an incident (operator)
#[utoipa::path(tag = "incidents", request_body = NewComment, responses((status = CREATED, description = "It is in the timeline.", body = Comment)))]
#[post("/incidents/{id}/comments")]
pub async fn comment_on_incident(
    Operator(caller): Operator,
    pool: Data<Pool>,
    id: Path<Uuid>,
    Body(comment): Body<NewComment>,
) -> Result<HttpResponse> {
    triage::comment(&pool, &caller, *id, comment).await.map(created)
}

/// List what has happened to an incident, newest first
///
/// These are its own entries in the audit log, and the requests, approvals and endings of its remediations.
#[utoipa::path(tag = "incidents", params(Paging), responses((status = OK, description = "A page of entries.", body = Page<AuditEntry>)))]
#[get("/incidents/{id}/timeline")]
pub async fn list_incident_timeline(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    id: Path<Uuid>,
    paging: Paging,
) -> Result<Json<Page<AuditEntry>>> {
    triage::timeline(&pool, caller, *id, &paging).await.map(Json)
}
