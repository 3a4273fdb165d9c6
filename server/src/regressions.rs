//! Causes that are really more frequent on one version.

use actix_web::get;
use actix_web::web::{Data, Json};
use serde::Deserialize;
use sqlx::PgPool;
use unstick_analysis::{Level, regressions};
use unstick_core::api::Regressions;
use unstick_core::catalogue::Catalogue;
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::auth::Viewer;
use crate::history::{Detail, LOOKBACK_DAYS, Question, work_out};
use crate::http::{Filters, Paging, Result};

pub fn routes(config: &mut ServiceConfig) {
    config.service(list_regressions);
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct RegressionFilters {
    by: Option<Level>,
    /// Inclusive: a time in RFC 3339, a UTC date, or a time ago such as `7d`. Without it, 90 days.
    since: Option<String>,
    /// Exclusive. Without it, now.
    until: Option<String>,
    /// A cluster's name.
    cluster: Option<String>,
    /// Cluster labels, such as `env=prod,region=eu`.
    label: Option<String>,
    simulated: Option<bool>,
}

/// List the causes that are more frequent on one version, or in one cluster since an upgrade
///
/// An empty list clears nothing by itself: `versions` says where there is too little data.
#[utoipa::path(tag = "stats", params(RegressionFilters, Paging), responses((status = OK, description = "A page of regressions.", body = Regressions)))]
#[get("/regressions")]
async fn list_regressions(
    Viewer(caller): Viewer,
    pool: Data<PgPool>,
    catalogue: Data<Catalogue>,
    Filters(RegressionFilters { by, since, until, cluster, label, simulated }): Filters<RegressionFilters>,
    paging: Paging,
) -> Result<Json<Regressions>> {
    let question = Question { since, until, cluster, label, simulated };
    let (extent, history) =
        question.ask(&mut *pool.acquire().await?, &caller.scope, Some(LOOKBACK_DAYS), Detail::default()).await?;
    let found = work_out(move || regressions::find(&history, by.unwrap_or_default(), &catalogue)).await?;
    Ok(Json(Regressions { page: extent.page(&paging, found.regressions)?, versions: found.versions }))
}
