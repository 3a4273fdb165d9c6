//! Counts of findings, by cause and by the version under which they got stuck.

use actix_web::get;
use actix_web::web::{Data, Json};
use serde::Deserialize;
use sqlx::{AssertSqlSafe, PgPool, types};
use unstick_core::api::{FindingState, Page, Stat};
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::auth::Viewer;
use crate::http::{Error, Filters, Paging, Result};

/// Each name that `group_by` takes, with its SQL.
const DIMENSIONS: [(&str, &str); 4] = [
    ("cause", "f.cause"),
    ("minor", "coalesce(f.minor, 'unknown')"),
    ("version", "coalesce(f.kubernetes_version, 'unknown')"),
    ("cluster", "c.name"),
];

pub fn routes(config: &mut ServiceConfig) {
    config.service(get_stats);
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct StatsFilters {
    /// Any of `cause`, `minor`, `version` and `cluster`, between commas.
    #[param(default = "cause,minor")]
    group_by: Option<String>,
    /// Without it, open and resolved findings both count.
    state: Option<FindingState>,
}

/// Count findings, incidents and clusters by group
///
/// Counts include the backlog: findings that were stuck before their cluster was enrolled.
#[utoipa::path(tag = "stats", params(StatsFilters, Paging), responses((status = OK, description = "A page of groups.", body = Page<Stat>)))]
#[get("/stats")]
async fn get_stats(
    Viewer(caller): Viewer,
    pool: Data<PgPool>,
    Filters(filters): Filters<StatsFilters>,
    paging: Paging,
) -> Result<Json<Page<Stat>>> {
    let dimensions = dimensions(filters.group_by.as_deref().unwrap_or("cause,minor"))?;
    let columns: Vec<String> = dimensions.iter().map(|(name, sql)| format!("{sql} AS {name}")).collect();
    let groups: Vec<&str> = dimensions.iter().map(|(_, sql)| *sql).collect();
    let state = match filters.state {
        Some(FindingState::Open) => "f.resolved_at IS NULL",
        Some(FindingState::Resolved) => "f.resolved_at IS NOT NULL",
        None => "true",
    };
    let skipped = paging.offset()?;
    let query = AssertSqlSafe(format!(
        "SELECT to_jsonb(s) FROM (
             SELECT {columns}, count(*) AS findings, count(DISTINCT f.incident_id) AS incidents, count(DISTINCT f.cluster_id) AS clusters
             FROM findings f JOIN clusters c ON c.id = f.cluster_id WHERE {state} AND ($1::uuid[] IS NULL OR c.id = ANY ($1))
             GROUP BY {groups} ORDER BY {groups} LIMIT {limit} OFFSET {skipped}) s",
        columns = columns.join(", "),
        groups = groups.join(", "),
        limit = paging.limit() + 1,
    ));
    let rows: Vec<types::Json<Stat>> = sqlx::query_scalar(query).bind(caller.scope.ids()).fetch_all(&**pool).await?;
    paging.by_offset(rows.into_iter().map(|row| row.0).collect())
}

fn dimensions(group_by: &str) -> Result<Vec<(&'static str, &'static str)>> {
    let mut chosen = Vec::new();
    for name in group_by.split(',').map(str::trim) {
        let dimension = DIMENSIONS.into_iter().find(|(known, _)| *known == name).ok_or_else(|| {
            let known = DIMENSIONS.map(|(name, _)| name).join(", ");
            Error::malformed(format!(
                "query parameter group_by: {name:?} is not one of {known}; try group_by=cause,minor"
            ))
        })?;
        if !chosen.contains(&dimension) {
            chosen.push(dimension);
        }
    }
    Ok(chosen)
}
