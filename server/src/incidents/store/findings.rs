use serde::Deserialize;
use sqlx::PgPool;
use unstick_core::api::{FindingState, FleetFinding, Page};
use unstick_core::cause::{Cause, Severity};
use unstick_core::finding::Finding;
use unstick_core::protocol::OpenFinding;
use utoipa::IntoParams;
use uuid::Uuid;

use crate::database::list::{List, Rows};
use crate::error::Result;
use crate::filters::domain::{SharedFilters, time_filter};
use crate::incidents::domain::changes::is_near;
use crate::paging::Paging;
use crate::scope::domain::Scope;

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "the shared filters are listed for the document, and read through a SharedFilters")]
pub struct FindingFilters {
    pub state: Option<FindingState>,
    pub cause: Option<Cause>,
    pub severity: Option<Severity>,
    /// Clusters' names, between commas.
    pub cluster: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    pub label: Option<String>,
    /// Several go between commas.
    pub namespace: Option<String>,
    /// Several go between commas.
    pub team: Option<String>,
    /// Part of the name of the object, of its workload, or of what waits on it, in any case.
    pub q: Option<String>,
    /// The one that it counts under: minors or patches between commas, such as `1.22` or `v1.22.4`.
    pub minor: Option<String>,
    pub incident_id: Option<Uuid>,
    /// It was found at this time or later: RFC 3339, a UTC date, or a time ago such as `7d`.
    pub since: Option<String>,
    /// And before this time.
    pub until: Option<String>,
}

/// The columns come last, since they keep the versions and the time that were first reported. One that is
/// resolved has the evidence that confirmed it, and not what was left of that as it came free.
fn select(scope: &Scope, filters: &FindingFilters, shared: &SharedFilters, rows: Rows) -> Result<List<FleetFinding>> {
    let (names, minors, patches) = (shared.names(), shared.minors(), shared.with_patches());
    Ok(rows.of(sqlx::query_scalar!(
        r#"SELECT jsonb_build_array(
               f.report || f.circumstances || to_jsonb(f) - 'report' - 'owner' - 'confirmed'
                   || CASE WHEN f.resolved_at IS NULL THEN '{}' ELSE coalesce(f.confirmed, '{}') END
                   || jsonb_build_object('cluster', c.name, 'simulated', c.simulated,
                   'state', CASE WHEN f.resolved_at IS NULL THEN 'open' ELSE 'resolved' END),
               f.id) AS "row!: _"
           FROM findings f JOIN clusters c ON c.id = f.cluster_id
           WHERE ($4::uuid[] IS NULL OR c.id = ANY ($4))
             AND ($5::boolean IS NULL OR $5 AND f.resolved_at IS NULL OR NOT $5 AND f.resolved_at IS NOT NULL)
             AND ($6::text IS NULL OR f.cause = $6) AND ($7::text IS NULL OR f.severity::text = $7)
             AND ($8::text[] IS NULL OR c.name = ANY ($8)) AND ($9::jsonb IS NULL OR c.labels @> $9)
             AND ($10::text[] IS NULL OR f.minor = ANY ($10))
             AND ($11::text[] IS NULL OR is_of_versions(f.minor, f.circumstances, $11))
             AND ($12::jsonb IS NULL OR selects_object($12, owner_of(f)))
             AND ($14::text IS NULL OR strpos(lower(owner_of(f) ->> 'names'), lower($14)) > 0)
             AND ($13::uuid IS NULL OR f.incident_id = $13)
             AND ($15::timestamptz IS NULL OR f.opened_at >= $15) AND ($16::timestamptz IS NULL OR f.opened_at < $16)
             AND ($1::uuid IS NULL OR f.id = $1) AND ($2::uuid IS NULL OR f.id < $2) ORDER BY f.id DESC LIMIT $3"#,
        rows.only,
        rows.before,
        rows.limit,
        scope.ids(),
        filters.state.map(|state| state == FindingState::Open),
        shared.cause,
        filters.severity.map(|severity| severity.to_string()),
        names.as_deref(),
        shared.labels(),
        minors.as_deref(),
        patches.as_deref(),
        scope.narrowed(&shared.objects).objects(),
        filters.incident_id,
        filters.q.as_deref().map(str::trim),
        time_filter("since", &filters.since)?,
        time_filter("until", &filters.until)?,
    )))
}

pub async fn one(pool: &PgPool, scope: &Scope, id: Uuid) -> Result<FleetFinding> {
    let mut found = select(scope, &FindingFilters::default(), &SharedFilters::default(), Rows::one(id))?
        .one(pool, "finding")
        .await?;
    hide_others(scope, &mut found.finding);
    Ok(found)
}

/// What waits on an object can be in another namespace.
fn hide_others(scope: &Scope, Finding { object, waiting, waiting_through, .. }: &mut Finding) {
    if scope.is_limited() {
        waiting.retain(|waiter| is_near(waiter, object));
        waiting_through.retain(|link| is_near(&link.object, object) && is_near(&link.through, object));
    }
}

pub async fn list(
    pool: &PgPool,
    scope: &Scope,
    filters: &FindingFilters,
    shared: &SharedFilters,
    paging: &Paging,
) -> Result<Page<FleetFinding>> {
    let mut page = select(scope, filters, shared, Rows::page(paging)?)?.page(pool, paging).await?;
    page.items.iter_mut().for_each(|found| hide_others(scope, &mut found.finding));
    Ok(page)
}

/// With the truncated ones, which only the collector can clear.
pub async fn open_in(pool: &PgPool, cluster: Uuid, paging: &Paging) -> Result<Page<OpenFinding>> {
    let rows: Rows = Rows::page(paging)?;
    let findings = sqlx::query_scalar!(
        r#"SELECT jsonb_build_array(report - 'evidence' - 'advice' - 'remedies', id) AS "row!: _" FROM (
               (SELECT id, report FROM findings WHERE resolved_at IS NULL AND cluster_id = $1
                  AND ($2::uuid IS NULL OR id < $2) ORDER BY id DESC LIMIT $3)
               UNION ALL (SELECT id, outline FROM truncated_findings WHERE cluster_id = $1
                            AND ($2 IS NULL OR id < $2) ORDER BY id DESC LIMIT $3)
               ORDER BY id DESC LIMIT $3) open"#,
        cluster,
        rows.before,
        rows.limit,
    );
    rows.of(findings).page(pool, paging).await
}
