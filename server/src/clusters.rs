//! The clusters of the fleet, and how their collectors are doing.

mod retirement;

use std::collections::BTreeMap;

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpResponse, get, post, put};
use serde::Deserialize;
use serde_json::json;
use sqlx::{PgConnection, PgPool, types};
use unstick_core::api::{Cluster, ClusterState, NewCluster, Page, WithToken};
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use crate::audit::{self, Entry};
use crate::auth::{Admin, Viewer};
use crate::http::{Body, Error, Filters, Listing, Paging, Result, check_line};
use crate::scope::{Scope, check_labels, label_filter};
use crate::tokens::{self, Holder};

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(create_cluster)
        .service(list_clusters)
        .service(get_cluster)
        .service(set_cluster_labels)
        .service(retirement::retire_cluster);
}

fn listing(scope: &Scope) -> Listing {
    Listing::new(
        r#"'{"allow": [], "blind_spots": [], "retention_min_age": "never"}' || c.status || to_jsonb(c) || to_jsonb(s)
           || jsonb_build_object('frozen', (SELECT reason FROM frozen_clusters z WHERE z.id = c.id LIMIT 1),
                                 'token_reused_at', CASE WHEN token_reused_at > now() - interval '1 day' THEN token_reused_at END,
                                 'open_incidents', (SELECT count(*) FROM incidents WHERE cluster_id = c.id AND state = 'open'))"#,
        "clusters c, LATERAL (SELECT state_of(c) AS state) s",
        "c.id",
    )
    .matching("c.id = ANY ($)", scope.ids())
}

/// Add a cluster and make its collector's token (admin)
#[utoipa::path(tag = "clusters", request_body = NewCluster, responses(
    (status = CREATED, description = "The token is shown only here.", body = WithToken<Cluster>),
))]
#[post("/clusters")]
async fn create_cluster(Admin(admin): Admin, pool: Data<PgPool>, Body(new): Body<NewCluster>) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    let (id, token) = (insert(&mut transaction, &admin.name, &new, None).await?, tokens::new_token());
    tokens::store(&mut transaction, &token, Holder::Cluster(id), Some(&admin), None).await?;
    let created: Cluster = listing(&admin.scope).one(&mut *transaction, "cluster", id).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Created().json(WithToken { created, token, token_expires_at: None }))
}

/// A retired cluster gives up its name, as when it has been rebuilt.
pub async fn insert(database: &mut PgConnection, actor: &str, new: &NewCluster, uid: Option<Uuid>) -> Result<Uuid> {
    check_line("name", &new.name, 200)?;
    check_labels("labels", &new.labels)?;
    let rename = sqlx::query(
        "UPDATE clusters SET name = left(name, 180) || '-retired-' || right(id::text, 8) WHERE name = $1 AND retired_at IS NOT NULL",
    );
    rename.bind(&new.name).execute(&mut *database).await?;
    let id = Uuid::now_v7();
    sqlx::query("INSERT INTO clusters (id, name, labels, simulated, uid) VALUES ($1, $2, $3, $4, $5)")
        .bind(id)
        .bind(&new.name)
        .bind(types::Json(&new.labels))
        .bind(new.simulated)
        .bind(uid)
        .execute(&mut *database)
        .await
        .map_err(Error::if_duplicate(format!(
            "a cluster named {:?} exists; choose another name, or retire it",
            new.name
        )))?;
    audit::record(database, actor, [Entry::new("cluster.created", id, json!(new)).in_cluster(id)]).await?;
    Ok(id)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ClusterFilters {
    state: Option<ClusterState>,
    /// A cluster's name.
    cluster: Option<String>,
    /// Part of a name.
    search: Option<String>,
    /// Its control plane's, such as `1.22`.
    minor: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    label: Option<String>,
}

/// List clusters
#[utoipa::path(tag = "clusters", params(ClusterFilters, Paging), responses((status = OK, description = "A page of clusters.", body = Page<Cluster>)))]
#[get("/clusters")]
async fn list_clusters(
    Viewer(caller): Viewer,
    pool: Data<PgPool>,
    Filters(filters): Filters<ClusterFilters>,
    paging: Paging,
) -> Result<Json<Page<Cluster>>> {
    listing(&caller.scope)
        .filter("s.state =", filters.state.map(|state| state.to_string()))
        .filter("c.name =", filters.cluster)
        .matching("strpos(lower(c.name), lower($)) > 0", filters.search)
        .filter(r"substring(c.status ->> 'kubernetes_version' FROM '\d+\.\d+') =", filters.minor)
        .filter("c.labels @>", label_filter(filters.label)?)
        .page::<Uuid, _>(&**pool, &paging)
        .await
}

/// Show a cluster
#[utoipa::path(tag = "clusters", responses((status = OK, description = "The cluster.", body = Cluster)))]
#[get("/clusters/{id}")]
async fn get_cluster(Viewer(caller): Viewer, pool: Data<PgPool>, id: Path<Uuid>) -> Result<Json<Cluster>> {
    listing(&caller.scope).one(&**pool, "cluster", *id).await.map(Json)
}

/// Replace a cluster's labels (admin)
///
/// Scopes, freezes, policies and the rules of pending plans follow the new labels at once. An approved plan stays approved.
#[utoipa::path(tag = "clusters", request_body = BTreeMap<String, String>, responses((status = OK, description = "The cluster.", body = Cluster)))]
#[put("/clusters/{id}/labels")]
async fn set_cluster_labels(
    Admin(admin): Admin,
    pool: Data<PgPool>,
    id: Path<Uuid>,
    Body(labels): Body<BTreeMap<String, String>>,
) -> Result<Json<Cluster>> {
    check_labels("labels", &labels)?;
    let mut transaction = pool.begin().await?;
    let update = sqlx::query("UPDATE clusters SET labels = $2 WHERE id = $1");
    update.bind(*id).bind(types::Json(&labels)).execute(&mut *transaction).await?;
    let cluster = listing(&admin.scope).one(&mut *transaction, "cluster", *id).await?;
    let entry = Entry::new("cluster.labelled", *id, json!({"labels": labels})).in_cluster(*id);
    audit::record(&mut transaction, &admin.name, [entry]).await?;
    transaction.commit().await?;
    Ok(Json(cluster))
}
