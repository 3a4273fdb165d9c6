use actix_web::get;
use actix_web::web::{Data, Json};
use serde::Deserialize;
use unstick_analysis::upgrade::Subject;
use unstick_analysis::{Level, Releases};
use unstick_core::api::{Gate, RangedPage, Regressions, Stat, UpgradeAdvice};
use unstick_core::catalogue::Catalogue;
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;

use super::domain::Question;
use super::store::stats::StatsFilters;
use crate::access::http::auth::Viewer;
use crate::database::Pool;
use crate::error::{Error, Result};
use crate::filters::domain::SharedFilters;
use crate::http::parameters::Filters;
use crate::input::with_plus_signs;
use crate::paging::Paging;
use crate::statistics::store::{regressions, stats};

pub fn routes(config: &mut ServiceConfig) {
    config.service(get_stats).service(list_regressions).service(get_gate).service(list_upgrade_advice);
}

/// Count findings by group, with their times and rates
///
/// A finding counts at the time that it was found, under the version that it got stuck under. Counts include the
/// backlog, and rates do not. With no filter, a large fleet's answer can be a minute old, and `until` gives its
/// time.
#[utoipa::path(tag = "stats", params(StatsFilters, Paging), responses((status = OK, description = "A page of groups.", body = RangedPage<Stat>)))]
#[get("/stats")]
pub async fn get_stats(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    catalogue: Data<Catalogue>,
    Filters(filters): Filters<StatsFilters>,
    SharedFilters { clusters, objects, .. }: SharedFilters,
    paging: Paging,
) -> Result<Json<RangedPage<Stat>>> {
    let scope = caller.scope.narrowed(&objects);
    paging.of_range(stats::answer(&pool, catalogue.into_inner(), &scope, filters, clusters).await?).map(Json)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "the shared filters are listed for the document, and read through a SharedFilters")]
struct RegressionFilters {
    by: Option<Level>,
    /// Inclusive: a time in RFC 3339, a UTC date, or a time ago such as `7d`. Without it, 90 days.
    since: Option<String>,
    /// Exclusive. Without it, now.
    until: Option<String>,
    /// Clusters' names, between commas.
    cluster: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    label: Option<String>,
    simulated: Option<bool>,
}

/// List the causes that are more frequent on one version, or in one cluster since an upgrade
///
/// An empty list clears nothing by itself: `versions` says where there is too little data. With no filter, a large
/// fleet's answer can be ten minutes old, and `until` gives its time.
#[utoipa::path(tag = "stats", params(RegressionFilters, Paging), responses((status = OK, description = "A page of regressions.", body = Regressions)))]
#[get("/regressions")]
pub async fn list_regressions(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    catalogue: Data<Catalogue>,
    Filters(RegressionFilters { by, since, until, simulated, .. }): Filters<RegressionFilters>,
    SharedFilters { clusters, .. }: SharedFilters,
    paging: Paging,
) -> Result<Json<Regressions>> {
    let question = Question { since, until, clusters, simulated };
    let all =
        regressions::answer(&pool, catalogue.into_inner(), &caller.scope, question, by.unwrap_or_default()).await?;
    Ok(Json(Regressions { page: paging.of_range(all.page)?, versions: all.versions }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "the shared filters are listed for the document, and read through a SharedFilters")]
struct GateFilters {
    /// The version that is being rolled out: a minor such as `1.31`, or a patch such as `v1.31.2`.
    to: String,
    /// Inclusive: a time in RFC 3339, a UTC date, or a time ago such as `7d`. Without it, 90 days.
    since: Option<String>,
    /// Exclusive. Without it, now.
    until: Option<String>,
    /// Clusters' names, between commas. Include some that have not upgraded.
    cluster: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    label: Option<String>,
    simulated: Option<bool>,
}

/// Say whether the rollout of a version may go on
///
/// It is `stop` for a regression, `go` once a fivefold rise of every cause that has a rate is ruled out, and until then
/// `too-early`.
#[utoipa::path(tag = "stats", params(GateFilters), responses((status = OK, description = "The verdict.", body = Gate)))]
#[get("/regressions/gate")]
pub async fn get_gate(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    catalogue: Data<Catalogue>,
    Filters(GateFilters { to, since, until, simulated, .. }): Filters<GateFilters>,
    SharedFilters { clusters, .. }: SharedFilters,
) -> Result<Json<Gate>> {
    let release = with_plus_signs(&to).parse().map_err(|why| Error::malformed(format!("query parameter to: {why}")))?;
    let question = Question { since, until, clusters, simulated };
    regressions::gate(&pool, catalogue.into_inner(), &caller.scope, question, release).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "the shared filters are listed for the document, and read through a SharedFilters")]
struct AdviceFilters {
    by: Option<Subject>,
    /// Inclusive: a time in RFC 3339, a UTC date, or a time ago such as `7d`. Without it, 90 days.
    since: Option<String>,
    /// Clusters' names, between commas.
    cluster: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    label: Option<String>,
    simulated: Option<bool>,
}

/// Advise each cluster, or each version that runs, on what to upgrade to
///
/// The oldest version comes first. The range decides only which known issues count as hit.
#[utoipa::path(tag = "stats", params(AdviceFilters, Paging), responses((status = OK, description = "A page of advice.", body = RangedPage<UpgradeAdvice>)))]
#[get("/upgrade-advice")]
pub async fn list_upgrade_advice(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    catalogue: Data<Catalogue>,
    releases: Data<Releases>,
    Filters(AdviceFilters { by, since, simulated, .. }): Filters<AdviceFilters>,
    SharedFilters { clusters, .. }: SharedFilters,
    paging: Paging,
) -> Result<Json<RangedPage<UpgradeAdvice>>> {
    let (question, by) = (Question { since, until: None, clusters, simulated }, by.unwrap_or_default());
    let (catalogue, releases) = (catalogue.into_inner(), releases.into_inner());
    paging
        .of_range(regressions::advise_upgrades(&pool, catalogue, releases, &caller.scope, question, by).await?)
        .map(Json)
}
