use actix_web::web::{Data, Json, Path};
use actix_web::{HttpResponse, delete, get, post, put};
use serde::Deserialize;
use unstick_core::api::{Delivery, Destination, DestinationSpec, Match, Page, Receiver, Route};
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use super::store::destinations::{self, Change};
use super::store::outbox::{self, DeliveryFilters};
use crate::access::http::auth::Admin;
use crate::database::Pool;
use crate::encryption::Keys;
use crate::error::Result;
use crate::http::body::Body;
use crate::http::parameters::Filters;
use crate::http::{created, warned};
use crate::paging::Paging;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(create_destination)
        .service(list_destinations)
        .service(get_destination)
        .service(set_destination_route)
        .service(set_destination_match)
        .service(set_destination_receiver)
        .service(delete_destination)
        .service(test_destination)
        .service(list_deliveries)
        .service(retry_delivery);
}

/// Add a destination (admin)
///
/// It is told at once of the alerts that are firing.
#[utoipa::path(tag = "delivery", request_body = DestinationSpec, responses((status = CREATED, description = "The destination.", body = Destination)))]
#[post("/destinations")]
pub async fn create_destination(
    Admin(admin): Admin,
    pool: Data<Pool>,
    keys: Data<Keys>,
    Body(new): Body<DestinationSpec>,
) -> Result<HttpResponse> {
    destinations::create(&pool, &keys, &admin, new).await.map(created)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct DestinationFilters {
    /// Whether its last attempt failed, or it has refused a notice or a recipient.
    failing: Option<bool>,
}

/// List destinations (admin)
#[utoipa::path(tag = "delivery", params(DestinationFilters, Paging), responses((status = OK, description = "A page of destinations.", body = Page<Destination>)))]
#[get("/destinations")]
pub async fn list_destinations(
    _: Admin,
    pool: Data<Pool>,
    Filters(filters): Filters<DestinationFilters>,
    paging: Paging,
) -> Result<Json<Page<Destination>>> {
    destinations::list(&pool, filters.failing, &paging).await.map(Json)
}

/// Show a destination (admin)
#[utoipa::path(tag = "delivery", responses((status = OK, description = "The destination.", body = Destination)))]
#[get("/destinations/{id}")]
pub async fn get_destination(_: Admin, pool: Data<Pool>, id: Path<Uuid>) -> Result<Json<Destination>> {
    destinations::one(&**pool, *id).await.map(Json)
}

/// Change what a destination gets (admin)
///
/// Its alerts end, and those that the new route takes fire again. In PagerDuty, only those that no longer fit end.
#[utoipa::path(tag = "delivery", request_body = Route, responses((status = OK, description = "The destination.", body = Destination)))]
#[put("/destinations/{id}/route")]
pub async fn set_destination_route(
    Admin(admin): Admin,
    pool: Data<Pool>,
    keys: Data<Keys>,
    id: Path<Uuid>,
    Body(route): Body<Route>,
) -> Result<Json<Destination>> {
    Ok(Json(
        destinations::change(&pool, &keys, &admin, *id, Change { route: Some(route), ..Change::default() }).await?.0,
    ))
}

/// Change whose objects a destination is told of, and how its alerts are grouped (admin)
///
/// Its alerts end, and those that now match fire again. In PagerDuty, only those that no longer fit end.
#[utoipa::path(tag = "delivery", request_body = Match, responses((status = OK, description = "The destination.", body = Destination)))]
#[put("/destinations/{id}/match")]
pub async fn set_destination_match(
    Admin(admin): Admin,
    pool: Data<Pool>,
    keys: Data<Keys>,
    id: Path<Uuid>,
    Body(matching): Body<Match>,
) -> Result<Json<Destination>> {
    Ok(Json(
        destinations::change(&pool, &keys, &admin, *id, Change { matching: Some(matching), ..Change::default() })
            .await?
            .0,
    ))
}

/// Replace a destination's receiver, as when a secret changes (admin)
///
/// What waits, and what the old one refused, goes to the new one. Alerts that are open in Alertmanager or PagerDuty are
/// ended there, and a `Warning` header says if that has not worked yet.
#[utoipa::path(tag = "delivery", request_body = Receiver, responses((status = OK, description = "The destination.", body = Destination)))]
#[put("/destinations/{id}/receiver")]
pub async fn set_destination_receiver(
    Admin(admin): Admin,
    pool: Data<Pool>,
    keys: Data<Keys>,
    id: Path<Uuid>,
    Body(receiver): Body<Receiver>,
) -> Result<HttpResponse> {
    let change = Change { receiver: Some(receiver), ..Change::default() };
    let (destination, warnings) = destinations::change(&pool, &keys, &admin, *id, change).await?;
    Ok(warned(HttpResponse::Ok(), &warnings).json(destination))
}

/// Delete a destination, with what waits for it (admin)
///
/// Alerts that are open in Alertmanager or PagerDuty are ended, and a `Warning` header says if that has not worked yet.
#[utoipa::path(tag = "delivery", responses((status = NO_CONTENT, description = "It gets nothing more.")))]
#[delete("/destinations/{id}")]
pub async fn delete_destination(Admin(admin): Admin, pool: Data<Pool>, id: Path<Uuid>) -> Result<HttpResponse> {
    Ok(warned(HttpResponse::NoContent(), &destinations::delete(&pool, &admin, *id).await?).finish())
}

/// Send a test notice, and try at once what waits before it (admin)
#[utoipa::path(tag = "delivery", responses((status = ACCEPTED, description = "It is in the outbox.", body = Delivery)))]
#[post("/destinations/{id}/tests")]
pub async fn test_destination(Admin(admin): Admin, pool: Data<Pool>, id: Path<Uuid>) -> Result<HttpResponse> {
    Ok(HttpResponse::Accepted().json(outbox::send_test(&pool, &admin, *id).await?))
}

/// List what has been delivered and what waits, newest first (admin)
#[utoipa::path(tag = "delivery", params(DeliveryFilters, Paging), responses((status = OK, description = "A page of deliveries.", body = Page<Delivery>)))]
#[get("/deliveries")]
pub async fn list_deliveries(
    _: Admin,
    pool: Data<Pool>,
    Filters(filters): Filters<DeliveryFilters>,
    paging: Paging,
) -> Result<Json<Page<Delivery>>> {
    outbox::list(&pool, &filters, &paging).await.map(Json)
}

/// Try a refused notice again (admin)
#[utoipa::path(tag = "delivery", responses((status = ACCEPTED, description = "It waits again.", body = Delivery)))]
#[post("/deliveries/{id}/retries")]
pub async fn retry_delivery(Admin(admin): Admin, pool: Data<Pool>, id: Path<i64>) -> Result<HttpResponse> {
    Ok(HttpResponse::Accepted().json(outbox::retry(&pool, &admin, *id).await?))
}
