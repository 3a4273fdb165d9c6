//! Counts, times and rates of findings.

use actix_web::get;
use actix_web::web::{Data, Json};
use serde::Deserialize;
use sqlx::PgPool;
use unstick_analysis::stats::{Dimension, Grouping, stats};
use unstick_core::api::{FindingState, RangedPage, Stat};
use unstick_core::catalogue::Catalogue;
use unstick_core::cause::Cause;
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::auth::Viewer;
use crate::history::{Detail, Grain, Question, work_out};
use crate::http::{Error, Filters, Paging, Result};
use crate::incidents::checked_cause;

pub fn routes(config: &mut ServiceConfig) {
    config.service(get_stats);
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct StatsFilters {
    /// Any of `cause`, `minor`, `patch`, `version`, `distribution`, `kubelet`, `runtime`, `cluster`, `label:NAME`,
    /// `known_issue` and `day`, between commas.
    #[param(default = "cause,minor")]
    group_by: Option<String>,
    /// Without it, open and resolved findings both count.
    state: Option<FindingState>,
    cause: Option<Cause>,
    /// Inclusive: a time in RFC 3339, a UTC date, or a time ago such as `7d`. Without it, 30 days, or all time for `state=open`.
    since: Option<String>,
    /// Exclusive. Without it, now.
    until: Option<String>,
    /// A cluster's name.
    cluster: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    label: Option<String>,
    simulated: Option<bool>,
}

/// Count findings by group, with their times and rates
///
/// A finding counts at the time that it was found, under the version that it got stuck under. Counts include the
/// backlog, and rates do not.
#[utoipa::path(tag = "stats", params(StatsFilters, Paging), responses((status = OK, description = "A page of groups.", body = RangedPage<Stat>)))]
#[get("/stats")]
async fn get_stats(
    Viewer(caller): Viewer,
    pool: Data<PgPool>,
    catalogue: Data<Catalogue>,
    Filters(filters): Filters<StatsFilters>,
    paging: Paging,
) -> Result<Json<RangedPage<Stat>>> {
    let StatsFilters { group_by, state, cause, since, until, cluster, label, simulated } = filters;
    let grouping: Grouping = group_by.as_deref().unwrap_or("cause,minor").parse().map_err(|problem| {
        Error::malformed(format!("query parameter group_by: {problem}; try group_by=cause,minor"))
    })?;
    let name = checked_cause(&pool, cause.clone()).await?;
    let exposure = match grouping.has(&Dimension::Day) {
        false => Grain::Whole,
        true if grouping.0.iter().all(|by| matches!(by, Dimension::Day | Dimension::Cause)) => Grain::FleetDaily,
        true => Grain::Daily,
    };
    let detail = Detail { cause: name.as_deref(), exposure };
    let (question, days) =
        (Question { since, until, cluster, label, simulated }, (state != Some(FindingState::Open)).then_some(30));
    let (extent, mut history) = question.ask(&mut *pool.acquire().await?, &caller.scope, days, detail).await?;
    let groups = work_out(move || {
        state.into_iter().for_each(|state| history.keep_only(state));
        stats(&history, &grouping, cause.as_ref(), &catalogue)
    });
    extent.page(&paging, groups.await?).map(Json)
}
