//! The catalogue of upstream defects. Findings are matched as they are read, so a new entry also explains old ones.

use actix_web::get;
use actix_web::web::{Data, Json};
use serde::Deserialize;
use unstick_core::api::Page;
use unstick_core::catalogue::{Catalogue, KnownIssue};
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::auth::Viewer;
use crate::http::{Error, Filters, Paging, Result};

pub fn routes(config: &mut ServiceConfig) {
    config.service(list_known_issues);
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct KnownIssueFilters {
    /// Only those that this version has, such as `v1.28.5-gke.1200` or `containerd://1.7.14`.
    version: Option<String>,
}

/// List known upstream defects
#[utoipa::path(tag = "known issues", params(KnownIssueFilters, Paging), responses((status = OK, description = "A page of them.", body = Page<KnownIssue>)))]
#[get("/known-issues")]
async fn list_known_issues(
    _: Viewer,
    catalogue: Data<Catalogue>,
    Filters(filters): Filters<KnownIssueFilters>,
    paging: Paging,
) -> Result<Json<Page<KnownIssue>>> {
    let issues = match filters.version {
        // The plus sign of `+k3s1`, left unescaped in a URL, arrives as a space.
        Some(version) => catalogue
            .affecting(&version.replace(' ', "+"))
            .map_err(|error| Error::malformed(format!("query parameter version: {error}")))?,
        None => catalogue.all(),
    };
    paging.of_all(issues)
}
