use actix_web::get;
use actix_web::web::{Data, Json, Path};
use serde::Deserialize;
use sqlx::{PgExecutor, PgPool};
use unstick_core::api::{Page, Policy, PolicyPreview, PolicyState};
use utoipa::IntoParams;
use uuid::Uuid;

use super::stored::Stored;
use super::{reach, standing};
use crate::auth::Viewer;
use crate::http::{Error, Filters, Listing, Paging, Result};
use crate::scope::Scope;

fn listing(scope: &Scope) -> Listing {
    Listing::new(
        "to_jsonb(p) || to_jsonb(s) || jsonb_build_object(
             'requested_by', (SELECT name FROM principals WHERE id = p.requested_by),
             'budget', jsonb_build_object('objects', p.budget_objects, 'per', p.budget_seconds || 's'),
             'budget_used', budget_used(p.id), 'approvals', approvals_of(p.id), 'comments', comments_on(p.id))",
        r#"policies p, LATERAL (SELECT CASE
             WHEN p.state = 'stopped' THEN 'It has stopped, since ' || p.stop_reason || '. It runs again once it is approved afresh.'
             WHEN p.state = 'active' AND p.end_announced
             THEN 'It ends at ' || to_char(p.ends_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') || '. Request its successor before then.'
           END AS notice) s"#,
        "p.id",
    )
    .matching("EXISTS (SELECT FROM clusters c WHERE c.id = ANY ($) AND selects(p.clusters, c.name, c.labels))", scope.ids())
}

pub async fn one(database: impl PgExecutor<'_>, scope: &Scope, id: Uuid) -> Result<Policy> {
    let mut policy: Policy = listing(scope).one(database, "policy", id).await?;
    scope.hide_other_names(&mut policy.clusters);
    Ok(policy)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PolicyFilters {
    state: Option<PolicyState>,
    /// Whether it has stopped or ends soon.
    has_notice: Option<bool>,
}

/// List policies, newest first
#[utoipa::path(tag = "policies", params(PolicyFilters, Paging), responses((status = OK, description = "A page of policies.", body = Page<Policy>)))]
#[get("/policies")]
pub async fn list_policies(
    Viewer(caller): Viewer,
    pool: Data<PgPool>,
    Filters(filters): Filters<PolicyFilters>,
    paging: Paging,
) -> Result<Json<Page<Policy>>> {
    let mut page: Json<Page<Policy>> = listing(&caller.scope)
        .filter("p.state =", filters.state.map(|state| state.to_string()))
        .filter("(s.notice IS NOT NULL) =", filters.has_notice)
        .page::<Uuid, _>(&**pool, &paging)
        .await?;
    page.items.iter_mut().for_each(|policy| caller.scope.hide_other_names(&mut policy.clusters));
    Ok(page)
}

/// Show a policy
#[utoipa::path(tag = "policies", responses((status = OK, description = "The policy.", body = Policy)))]
#[get("/policies/{id}")]
pub async fn get_policy(Viewer(caller): Viewer, pool: Data<PgPool>, id: Path<Uuid>) -> Result<Json<Policy>> {
    one(&**pool, &caller.scope, *id).await.map(Json)
}

/// Show what a policy would do in each of its clusters, and what keeps it from that
///
/// It works before approval too. For retention it gives what is due and why the rest is kept, a heartbeat after the request.
#[utoipa::path(tag = "policies", params(Paging), responses((status = OK, description = "A page of clusters.", body = Page<PolicyPreview>)))]
#[get("/policies/{id}/preview")]
pub async fn preview_policy(
    Viewer(caller): Viewer,
    pool: Data<PgPool>,
    id: Path<Uuid>,
    paging: Paging,
) -> Result<Json<Page<PolicyPreview>>> {
    let database = &mut *pool.acquire().await?;
    one(&mut *database, &caller.scope, *id).await?;
    let policy =
        Stored::read(database, *id).await?.ok_or_else(|| Error::not_found(format!("no policy has the id {id}")))?;
    let mut page: Json<Page<PolicyPreview>> = Listing::new(
        "jsonb_build_object('cluster', c.name, 'obstacles', '[]'::jsonb, 'retention', s.summary, 'reported_at', s.reported_at)",
        "policies p JOIN clusters c ON selects(p.clusters, c.name, c.labels)
         LEFT JOIN retention_sweeps s ON s.policy_id = p.id AND s.cluster_id = c.id",
        "c.id",
    )
    .filter("p.id =", Some(*id))
    .matching("c.id = ANY ($)", caller.scope.ids())
    .page::<Uuid, _>(&mut *database, &paging)
    .await?;

    let reaches = reach::of(database, &policy, caller.scope.ids()).await?;
    let shown = reaches.iter().filter(|reach| page.items.iter().any(|item| item.cluster == reach.place.name));
    let targets = standing::targets(database, &policy, shown.map(|reach| reach.place.id).collect()).await?;
    for item in &mut page.items {
        let Some(reach) = reaches.iter().find(|reach| reach.place.name == item.cluster) else { continue };
        item.obstacles = reach.obstacles.iter().chain(&reach.limits).cloned().collect();
        let own = targets.iter().filter(|target| target.cluster_id == reach.place.id);
        item.targets = policy.retention.is_none().then(|| own.count() as i64);
    }
    Ok(page)
}
