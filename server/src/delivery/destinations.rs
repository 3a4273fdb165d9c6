//! Where notices go. Only an admin sees or sets these.

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpResponse, delete, get, post, put};
use serde::Deserialize;
use serde_json::json;
use sqlx::{PgConnection, PgPool, types};
use unstick_core::api::{Destination, NewDestination, Page, Receiver, Route, Topic};
use utoipa::IntoParams;
use uuid::Uuid;

use super::{alerts, receiver};
use crate::audit::{self, Entry};
use crate::auth::{Admin, Person};
use crate::http::{Body, Error, Filters, Listing, Paging, Result, check_line};

fn listing() -> Listing {
    Listing::new(
        "d.shown || jsonb_build_object('id', id, 'name', name, 'route', route, 'last_error', last_error, 'created_at', created_at,
             'refused', (SELECT count(*) FROM retriable WHERE destination_id = d.id),
             'waiting', (SELECT count(*) FROM outbox WHERE destination_id = d.id AND state = 'waiting'))",
        "destinations d",
        "d.id",
    )
}

/// Cuts short the wait after a failure.
pub async fn wake(database: &mut PgConnection, id: Uuid) -> Result<Destination> {
    let wake =
        sqlx::query("UPDATE destinations SET next_attempt_at = now(), failures = 0 WHERE id = $1 AND sender IS NULL");
    wake.bind(id).execute(&mut *database).await?;
    listing().one(database, "destination", id).await
}

async fn check_route(database: &mut PgConnection, admin: &Person, route: &Route) -> Result<()> {
    if let Some(topic) = route.topics.iter().find(|topic| !topic.is_known()) {
        return Err(Error::invalid(format!("route.topics: {:?} is not one of {}", topic.as_str(), Topic::choices())));
    }
    let unknown = sqlx::query_scalar("SELECT unnest($1::text[]) EXCEPT SELECT name FROM report_schedules");
    if let Some::<String>(name) = unknown.bind(Vec::from_iter(&route.schedules)).fetch_optional(&mut *database).await? {
        return Err(Error::invalid(format!("route.schedules: no schedule is named {name:?}")));
    }
    admin.scope.narrow(database, "route.clusters", &mut route.clusters.clone()).await.map(drop)
}

/// Add a destination (admin)
///
/// It is told at once of the alerts that are firing.
#[utoipa::path(tag = "delivery", request_body = NewDestination, responses((status = CREATED, description = "The destination.", body = Destination)))]
#[post("/destinations")]
pub async fn create_destination(
    Admin(admin): Admin,
    pool: Data<PgPool>,
    Body(new): Body<NewDestination>,
) -> Result<HttpResponse> {
    let NewDestination { name, receiver, route } = new;
    check_line("name", &name, 200)?;
    let (id, shown) = (Uuid::now_v7(), receiver::check(&receiver)?);
    let mut transaction = pool.begin().await?;
    check_route(&mut transaction, &admin, &route).await?;
    sqlx::query("INSERT INTO destinations (id, name, receiver, shown, route) VALUES ($1, $2, $3, $4, $5)")
        .bind(id)
        .bind(&name)
        .bind(types::Json(receiver))
        .bind(&shown)
        .bind(types::Json(&route))
        .execute(&mut *transaction)
        .await
        .map_err(Error::if_duplicate(format!("a destination named {name:?} exists")))?;
    let detail = json!({"name": name, "receiver": shown, "route": route});
    audit::record(&mut transaction, &admin.name, [Entry::new("destination.created", id, detail)]).await?;
    let destination: Destination = listing().one(&mut *transaction, "destination", id).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Created().json(destination))
}

/// Change what a destination gets (admin)
///
/// Its alerts end, and those that the new route takes fire again.
#[utoipa::path(tag = "delivery", request_body = Route, responses((status = OK, description = "The destination.", body = Destination)))]
#[put("/destinations/{id}/route")]
pub async fn set_destination_route(
    Admin(admin): Admin,
    pool: Data<PgPool>,
    id: Path<Uuid>,
    Body(route): Body<Route>,
) -> Result<Json<Destination>> {
    let mut transaction = pool.begin().await?;
    check_route(&mut transaction, &admin, &route).await?;
    let update = sqlx::query("UPDATE destinations SET route = $2 WHERE id = $1 AND route <> $2");
    if update.bind(*id).bind(types::Json(&route)).execute(&mut *transaction).await?.rows_affected() == 1 {
        alerts::withdraw_all(&mut transaction, *id).await?;
        audit::record(&mut transaction, &admin.name, [Entry::new("destination.changed", *id, json!({"route": route}))])
            .await?;
    }
    let destination = listing().one(&mut *transaction, "destination", *id).await?;
    transaction.commit().await?;
    Ok(Json(destination))
}

/// Replace a destination's receiver, as when a secret changes (admin)
///
/// What waits, and what the old one refused, goes to the new one.
#[utoipa::path(tag = "delivery", request_body = Receiver, responses((status = OK, description = "The destination.", body = Destination)))]
#[put("/destinations/{id}/receiver")]
pub async fn set_destination_receiver(
    Admin(admin): Admin,
    pool: Data<PgPool>,
    id: Path<Uuid>,
    Body(receiver): Body<Receiver>,
) -> Result<Json<Destination>> {
    let shown = receiver::check(&receiver)?;
    let mut transaction = pool.begin().await?;
    let update = sqlx::query("WITH again AS (UPDATE outbox SET state = 'waiting', refusals = 0 WHERE id IN (SELECT id FROM retriable WHERE destination_id = $1))
         UPDATE destinations SET receiver = $2, shown = $3 WHERE id = $1");
    update.bind(*id).bind(types::Json(receiver)).bind(&shown).execute(&mut *transaction).await?;
    let destination = wake(&mut transaction, *id).await?;
    audit::record(&mut transaction, &admin.name, [Entry::new("destination.changed", *id, json!({"receiver": shown}))])
        .await?;
    transaction.commit().await?;
    Ok(Json(destination))
}

/// Delete a destination, with what waits for it (admin)
#[utoipa::path(tag = "delivery", responses((status = NO_CONTENT, description = "It gets nothing more.")))]
#[delete("/destinations/{id}")]
pub async fn delete_destination(Admin(admin): Admin, pool: Data<PgPool>, id: Path<Uuid>) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    let Destination { name, waiting, .. } = listing().one(&mut *transaction, "destination", *id).await?;
    sqlx::query("DELETE FROM destinations WHERE id = $1").bind(*id).execute(&mut *transaction).await?;
    let entry = Entry::new("destination.deleted", *id, json!({"name": name, "undelivered": waiting}));
    audit::record(&mut transaction, &admin.name, [entry]).await?;
    transaction.commit().await?;
    Ok(HttpResponse::NoContent().finish())
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct DestinationFilters {
    /// Whether its last attempt failed, or it has refused a notice.
    failing: Option<bool>,
}

/// List destinations (admin)
#[utoipa::path(tag = "delivery", params(DestinationFilters, Paging), responses((status = OK, description = "A page of destinations.", body = Page<Destination>)))]
#[get("/destinations")]
pub async fn list_destinations(
    _: Admin,
    pool: Data<PgPool>,
    Filters(filters): Filters<DestinationFilters>,
    paging: Paging,
) -> Result<Json<Page<Destination>>> {
    listing()
        .filter("(last_error IS NOT NULL OR d.id IN (SELECT destination_id FROM retriable)) =", filters.failing)
        .page::<Uuid, _>(&**pool, &paging)
        .await
}

/// Show a destination (admin)
#[utoipa::path(tag = "delivery", responses((status = OK, description = "The destination.", body = Destination)))]
#[get("/destinations/{id}")]
pub async fn get_destination(_: Admin, pool: Data<PgPool>, id: Path<Uuid>) -> Result<Json<Destination>> {
    listing().one(&**pool, "destination", *id).await.map(Json)
}
