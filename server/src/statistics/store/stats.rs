//! Counts, times and rates of findings.

use std::sync::Arc;

use serde::Deserialize;
use sqlx::PgPool;
use unstick_analysis::records::{Filter, Records};
use unstick_analysis::stats::{Counter, Grouping};
use unstick_core::api::{ClusterSelector, FindingState, RangedPage, Stat};
use unstick_core::catalogue::Catalogue;
use unstick_core::cause::Cause;
use utoipa::IntoParams;

use super::cache::Cache;
use super::history::MAX_ROWS;
use super::take_turn;
use crate::error::{Error, Result};
use crate::scope::domain::Scope;
use crate::statistics::domain::Question;

const OWNERS: [&str; 3] = ["namespace", "team", "workload"];
const USUAL_DAYS: i64 = 30;
const USUAL_GROUPING: &str = "cause,minor";
/// The default grouping, and the console's trend and total.
static USUAL: [(&str, Cache<RangedPage<Stat>>); 3] =
    [(USUAL_GROUPING, Cache::for_seconds(60)), ("day", Cache::for_seconds(60)), ("none", Cache::for_seconds(60))];

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "the shared filters are listed for the document, and read through a SharedFilters")]
pub struct StatsFilters {
    /// Any of `cause`, `minor`, `patch`, `version`, `distribution`, `kubelet`, `runtime`, `cluster`, `label:NAME`,
    /// `known_issue`, `day`, `namespace`, `team` and `workload`, between commas. With `none`, one group holds everything.
    #[param(default = "cause,minor")]
    pub group_by: Option<String>,
    /// Without it, open and resolved findings both count.
    pub state: Option<FindingState>,
    pub cause: Option<Cause>,
    /// Inclusive: a time in RFC 3339, a UTC date, or a time ago such as `7d`. Without it, 30 days, or for `state=open`
    /// as far back as any is.
    pub since: Option<String>,
    /// Exclusive. Without it, now.
    pub until: Option<String>,
    /// Clusters' names, between commas.
    pub cluster: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    pub label: Option<String>,
    /// Several go between commas.
    pub namespace: Option<String>,
    /// Likewise.
    pub team: Option<String>,
    pub simulated: Option<bool>,
}

pub async fn answer(
    pool: &PgPool,
    catalogue: Arc<Catalogue>,
    scope: &Scope,
    filters: StatsFilters,
    clusters: ClusterSelector,
) -> Result<RangedPage<Stat>> {
    let StatsFilters { group_by, state, cause, since, until, simulated, .. } = filters;
    let (group_by, question) =
        (group_by.as_deref().unwrap_or(USUAL_GROUPING), Question { since, until, clusters, simulated });
    let is_usual = question == Question::default() && state.is_none() && cause.is_none() && scope.has_everything();
    let counted = count(pool, scope, catalogue, question, group_by, Filter { cause, state, ..Filter::default() });
    match USUAL.iter().find(|(grouping, _)| is_usual && *grouping == group_by) {
        Some((_, cache)) => cache.get(counted).await,
        None => Ok(counted.await?.0),
    }
}

/// With the number of rows that were read.
async fn count(
    pool: &PgPool,
    scope: &Scope,
    catalogue: Arc<Catalogue>,
    question: Question,
    group_by: &str,
    mut filter: Filter,
) -> Result<(RangedPage<Stat>, usize)> {
    let rest: Vec<String>;
    (filter.owners, rest) =
        group_by.split(',').map(|name| name.trim().to_owned()).partition(|name| OWNERS.contains(&name.as_str()));
    let grouping = if rest.is_empty() { Ok(Grouping::default()) } else { rest.join(",").parse::<Grouping>() };
    let grouping = grouping.map_err(|problem| {
        Error::malformed(format!("query parameter group_by: {problem}; try group_by=cause,minor"))
    })?;
    let (cause, is_by_owner, with_names) =
        (filter.cause.clone(), !filter.owners.is_empty(), grouping.tells_clusters_apart());
    let count = move |sites: Vec<_>, records: &mut dyn Iterator<Item = Result<Records>>| {
        let mut counter = Counter::new(&sites, &grouping, cause.as_ref(), &catalogue);
        for records in records {
            counter.add(&records?);
            if counter.groups() > MAX_ROWS {
                return Err(Error::invalid(format!(
                    "the answer has over {MAX_ROWS} groups; ask for a shorter range, fewer clusters or a coarser grouping"
                )));
            }
        }
        Ok(counter.finish())
    };
    let (_turn, mut database) = (take_turn().await, pool.acquire().await?);
    let (extent, clusters) = question.ask(&mut database, scope, USUAL_DAYS, &filter, with_names).await?;
    let (mut groups, rows) = clusters.read(&mut database, extent, filter, count).await?;
    // A cluster that was watched and had no finding is no team's.
    groups.retain(|group| !is_by_owner || group.findings > 0);
    Ok((extent.holding(groups), rows))
}
