use std::collections::BTreeMap;

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpResponse, get, post, put};
use unstick_core::api::{Cluster, NewCluster, NewClusterName, Page, WithToken, Withdrawal};
use unstick_core::protocol::{Credential, Enrolment};
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use super::store::{self, ClusterFilters, enrolment, retirement};
use crate::access::domain::Joiner;
use crate::access::http::auth::{Admin, Viewer};
use crate::database::Pool;
use crate::error::Result;
use crate::filters::domain::SharedFilters;
use crate::http::body::Body;
use crate::http::created;
use crate::http::parameters::Filters;
use crate::input::Precondition;
use crate::paging::Paging;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(create_cluster)
        .service(list_clusters)
        .service(get_cluster)
        .service(set_cluster_labels)
        .service(rename_cluster)
        .service(retire_cluster)
        .service(enrol);
}

/// Add a cluster and make its collector's token (admin)
#[utoipa::path(tag = "clusters", request_body = NewCluster, responses(
    (status = CREATED, description = "The token is shown only here.", body = WithToken<Cluster>),
))]
#[post("/clusters")]
pub async fn create_cluster(
    Admin(admin): Admin,
    pool: Data<Pool>,
    Body(new): Body<NewCluster>,
) -> Result<HttpResponse> {
    store::create(&pool, &admin, new).await.map(created)
}

/// List clusters
#[utoipa::path(tag = "clusters", params(ClusterFilters, Paging), responses((status = OK, description = "A page of clusters.", body = Page<Cluster>)))]
#[get("/clusters")]
pub async fn list_clusters(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    Filters(filters): Filters<ClusterFilters>,
    shared: SharedFilters,
    paging: Paging,
) -> Result<Json<Page<Cluster>>> {
    store::list(&pool, &caller.scope, &filters, &shared, &paging).await.map(Json)
}

/// Show a cluster
#[utoipa::path(tag = "clusters", responses((status = OK, description = "The cluster.", body = Cluster)))]
#[get("/clusters/{id}")]
pub async fn get_cluster(Viewer(caller): Viewer, pool: Data<Pool>, id: Path<Uuid>) -> Result<Json<Cluster>> {
    store::one(&**pool, &caller.scope, *id).await.map(Json)
}

/// Replace a cluster's labels (admin)
///
/// Scopes, freezes, policies and the rules of pending plans follow the new labels at once. An approved plan stays
/// approved, unless the cluster leaves an approver's scope.
#[utoipa::path(
    tag = "clusters",
    params(("If-Match" = Option<String>, Header, nullable = false, description = "The `labels_etag` that was read. If the labels have changed since, the answer is 412.")),
    request_body = BTreeMap<String, String>,
    responses((status = OK, description = "The cluster.", body = Cluster)),
)]
#[put("/clusters/{id}/labels")]
pub async fn set_cluster_labels(
    Admin(admin): Admin,
    pool: Data<Pool>,
    precondition: Precondition,
    id: Path<Uuid>,
    Body(labels): Body<BTreeMap<String, String>>,
) -> Result<Json<Cluster>> {
    store::set_labels(&pool, &admin, *id, &precondition, labels).await.map(Json)
}

/// Rename a cluster (admin)
///
/// Scopes, freezes, policies, approval rules, routes and schedules that name it get the new name. Files and
/// `UNSTICK_OIDC_GROUPS` do not.
#[utoipa::path(tag = "clusters", request_body = NewClusterName, responses((status = OK, description = "The cluster.", body = Cluster)))]
#[put("/clusters/{id}/name")]
pub async fn rename_cluster(
    Admin(admin): Admin,
    pool: Data<Pool>,
    id: Path<Uuid>,
    Body(new): Body<NewClusterName>,
) -> Result<Json<Cluster>> {
    store::renaming::rename(&pool, &admin, *id, new.name).await.map(Json)
}

/// Retire a cluster (admin)
///
/// Its tokens are revoked, its waiting targets are not run, and its findings end when they were last seen. It comes
/// back if a collector connects with a token or a join token that is made later.
#[utoipa::path(tag = "clusters", request_body = Withdrawal, responses((status = OK, description = "The cluster.", body = Cluster)))]
#[post("/clusters/{id}/retirement")]
pub async fn retire_cluster(
    Admin(admin): Admin,
    pool: Data<Pool>,
    id: Path<Uuid>,
    Body(why): Body<Withdrawal>,
) -> Result<Json<Cluster>> {
    retirement::retire(&pool, &admin, *id, why).await.map(Json)
}

/// Trade a join token for a cluster's own credential
///
/// A cluster whose UID is known keeps its name, labels and history. It gets `urn:unstick:problem:session-held` while
/// another collector is live in it.
#[utoipa::path(tag = "collector", request_body = Enrolment, responses((status = CREATED, description = "The credential is shown only here.", body = Credential)))]
#[post("/collector/enrolments")]
pub async fn enrol(joiner: Joiner, pool: Data<Pool>, Body(enrolment): Body<Enrolment>) -> Result<HttpResponse> {
    enrolment::enrol(&pool, &joiner, enrolment).await.map(created)
}
