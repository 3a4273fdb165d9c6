//! Each notice, for each destination that is to get it.

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpResponse, get, post};
use serde::Deserialize;
use serde_json::json;
use sqlx::{PgConnection, PgPool, types};
use unstick_core::api::{Delivery, DeliveryState, Notice, Page, Topic};
use utoipa::IntoParams;
use uuid::Uuid;

use super::{destinations, notice};
use crate::audit::{self, Entry};
use crate::auth::Admin;
use crate::http::{Error, Filters, Listing, Paging, Result};

pub async fn add(database: &mut PgConnection, destination: Uuid, notice: &Notice) -> sqlx::Result<i64> {
    let add = sqlx::query_scalar("INSERT INTO outbox (destination_id, notice) VALUES ($1, $2) RETURNING id");
    add.bind(destination).bind(types::Json(notice)).fetch_one(database).await
}

fn listing() -> Listing {
    Listing::new(
        "to_jsonb(o) || jsonb_build_object('destination', d.name)",
        "outbox o JOIN destinations d ON d.id = o.destination_id",
        "o.id",
    )
}

async fn one(database: &mut PgConnection, id: i64) -> sqlx::Result<Delivery> {
    listing().filter("o.id =", Some(id)).oldest(database, 1).await?.pop().ok_or(sqlx::Error::RowNotFound)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct DeliveryFilters {
    /// A destination's name.
    destination: Option<String>,
    state: Option<DeliveryState>,
}

/// List what has been delivered and what waits, newest first (admin)
#[utoipa::path(tag = "delivery", params(DeliveryFilters, Paging), responses((status = OK, description = "A page of deliveries.", body = Page<Delivery>)))]
#[get("/deliveries")]
pub async fn list_deliveries(
    _: Admin,
    pool: Data<PgPool>,
    Filters(filters): Filters<DeliveryFilters>,
    paging: Paging,
) -> Result<Json<Page<Delivery>>> {
    listing()
        .filter("d.name =", filters.destination)
        .filter("o.state =", filters.state.map(|state| state.to_string()))
        .page::<i64, _>(&**pool, &paging)
        .await
}

/// Send a test notice, and try at once what waits before it (admin)
#[utoipa::path(tag = "delivery", responses((status = ACCEPTED, description = "It is in the outbox.", body = Delivery)))]
#[post("/destinations/{id}/tests")]
pub async fn test_destination(Admin(admin): Admin, pool: Data<PgPool>, id: Path<Uuid>) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    let destination = destinations::wake(&mut transaction, *id).await?;
    let text = [format!("{} is testing the destination {}.", admin.name, destination.name)];
    let added =
        add(&mut transaction, *id, &notice::new(Topic::Test, Uuid::now_v7(), "A test of Unstick", text)).await?;
    audit::record(&mut transaction, &admin.name, [Entry::new("destination.tested", *id, json!({}))]).await?;
    let delivery = one(&mut transaction, added).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Accepted().json(delivery))
}

/// Try a refused notice again (admin)
#[utoipa::path(tag = "delivery", responses((status = ACCEPTED, description = "It waits again.", body = Delivery)))]
#[post("/deliveries/{id}/retries")]
pub async fn retry_delivery(Admin(admin): Admin, pool: Data<PgPool>, id: Path<i64>) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    let retry = sqlx::query_scalar(
        "UPDATE outbox SET state = 'waiting', refusals = 0 WHERE id = (SELECT id FROM retriable WHERE id = $1) RETURNING destination_id",
    );
    let destination = retry.bind(*id).fetch_optional(&mut *transaction).await?;
    let destination = destination.ok_or_else(|| {
        Error::not_found(format!("delivery {id} was not refused, or a later notice has overtaken it"))
    })?;
    audit::record(
        &mut transaction,
        &admin.name,
        [Entry::new("destination.retried", destination, json!({"delivery": *id}))],
    )
    .await?;
    let delivery = one(&mut transaction, *id).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Accepted().json(delivery))
}
