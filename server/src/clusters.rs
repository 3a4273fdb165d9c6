//! The clusters of the fleet, and how their collectors are doing.

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpResponse, get, post};
use serde::Deserialize;
use serde_json::json;
use sqlx::{PgPool, types};
use unstick_core::api::{Cluster, ClusterState, NewCluster, Page, WithToken};
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use crate::audit::{self, Entry};
use crate::auth::{self, Admin, Holder, Viewer};
use crate::http::{Body, Error, Filters, Listing, Paging, Result, check_line};

const MAX_LABELS: usize = 64;

pub fn routes(config: &mut ServiceConfig) {
    config.service(create_cluster).service(list_clusters).service(get_cluster);
}

/// The state follows from the clock, so silence makes a cluster stale with no one having to notice.
fn listing() -> Listing {
    Listing::new(
        r#"'{"allow": [], "blind_spots": []}' || c.status || to_jsonb(c) || to_jsonb(s)"#,
        "clusters c, LATERAL (SELECT CASE WHEN enrolled_at IS NULL THEN 'new'
                                          WHEN stale_at <= now() THEN 'stale'
                                          WHEN observing_since IS NULL THEN 'blind'
                                          ELSE 'live' END AS state) s",
        "c.id",
    )
}

/// Add a cluster and make its collector's token (admin)
#[utoipa::path(tag = "clusters", request_body = NewCluster, responses(
    (status = CREATED, description = "The token is shown only here.", body = WithToken<Cluster>),
))]
#[post("/clusters")]
async fn create_cluster(Admin(admin): Admin, pool: Data<PgPool>, Body(new): Body<NewCluster>) -> Result<HttpResponse> {
    check_line("name", &new.name, 200)?;
    if new.labels.len() > MAX_LABELS {
        return Err(Error::invalid(format!("labels: expected at most {MAX_LABELS}")));
    }
    for (key, value) in &new.labels {
        check_line("labels", key, 200)?;
        if !value.is_empty() {
            check_line(&format!("labels.{key}"), value, 200)?;
        }
    }
    let (id, token) = (Uuid::now_v7(), auth::new_token());
    let mut transaction = pool.begin().await?;
    sqlx::query("INSERT INTO clusters (id, name, labels) VALUES ($1, $2, $3)")
        .bind(id)
        .bind(&new.name)
        .bind(types::Json(&new.labels))
        .execute(&mut *transaction)
        .await
        .map_err(Error::if_duplicate(format!("a cluster named {:?} exists", new.name)))?;
    auth::store_token(&mut transaction, &token, Holder::Cluster(id)).await?;
    audit::record(&mut transaction, &admin.name, [Entry::new("cluster.created", id, json!(new)).in_cluster(id)])
        .await?;
    let created: Cluster = listing().one(&mut *transaction, "cluster", id).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Created().json(WithToken { created, token }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ClusterFilters {
    state: Option<ClusterState>,
    /// A cluster's name.
    cluster: Option<String>,
}

/// List clusters
#[utoipa::path(tag = "clusters", params(ClusterFilters, Paging), responses((status = OK, description = "A page of clusters.", body = Page<Cluster>)))]
#[get("/clusters")]
async fn list_clusters(
    _: Viewer,
    pool: Data<PgPool>,
    Filters(filters): Filters<ClusterFilters>,
    paging: Paging,
) -> Result<Json<Page<Cluster>>> {
    listing()
        .filter("s.state =", filters.state.map(|state| state.to_string()))
        .filter("c.name =", filters.cluster)
        .page::<Uuid, _>(&**pool, &paging)
        .await
}

/// Show a cluster
#[utoipa::path(tag = "clusters", responses((status = OK, description = "The cluster.", body = Cluster)))]
#[get("/clusters/{id}")]
async fn get_cluster(_: Viewer, pool: Data<PgPool>, id: Path<Uuid>) -> Result<Json<Cluster>> {
    listing().one(&**pool, "cluster", *id).await.map(Json)
}
