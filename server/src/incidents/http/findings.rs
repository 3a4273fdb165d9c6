//! Findings, and the known issues that explain them. Those are matched at each reading, so a new entry explains old
//! findings too.

use actix_web::web::{Data, Json, Path};
use actix_web::{get, post};
use serde::Deserialize;
use unstick_core::api::{FleetFinding, Page};
use unstick_core::catalogue::{Catalogue, KnownIssue};
use unstick_core::protocol::{Batch, BatchReceipt, OpenFinding};
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use crate::access::domain::Collector;
use crate::access::http::auth::Viewer;
use crate::database::Pool;
use crate::error::{Error, Result};
use crate::filters::domain::SharedFilters;
use crate::http::body::{Body, CollectorBody};
use crate::http::parameters::Filters;
use crate::incidents::domain::advice::Adviser;
use crate::incidents::store::findings::{self, FindingFilters};
use crate::incidents::store::ingest;
use crate::input::with_plus_signs;
use crate::paging::Paging;
use crate::settings::Ingest;

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(send_batch)
        .service(list_own_open_findings)
        .service(list_findings)
        .service(get_finding)
        .service(list_known_issues);
}

/// Report findings that appeared, changed or cleared
///
/// A repeat is acknowledged and changes nothing. A gap in the numbers gets a 409 of type
/// `urn:unstick:problem:session-lost`.
#[utoipa::path(tag = "collector", request_body = Batch, responses((status = OK, description = "The batch is stored.", body = BatchReceipt)))]
#[post("/collector/sessions/{session}/batches")]
pub async fn send_batch(
    collector: Collector,
    pool: Data<Pool>,
    settings: Data<Ingest>,
    session: Path<Uuid>,
    Body(batch): CollectorBody<Batch>,
) -> Result<Json<BatchReceipt>> {
    ingest::take_batch(&pool, settings.into_inner(), collector, *session, batch).await.map(Json)
}

/// List the findings that are open in the caller's cluster
#[utoipa::path(tag = "collector", params(Paging), responses((status = OK, description = "A page of roots.", body = Page<OpenFinding>)))]
#[get("/collector/findings")]
pub async fn list_own_open_findings(
    collector: Collector,
    pool: Data<Pool>,
    paging: Paging,
) -> Result<Json<Page<OpenFinding>>> {
    findings::open_in(&pool, collector.cluster_id, &paging).await.map(Json)
}

fn complete(FleetFinding { finding, cluster, .. }: &mut FleetFinding, catalogue: &Catalogue, adviser: &Adviser) {
    finding.known_issues = catalogue.matching(&(&*finding).into());
    adviser.fit(&mut finding.advice, &finding.cause, cluster);
}

/// List findings, newest first
#[utoipa::path(tag = "findings", params(FindingFilters, Paging), responses((status = OK, description = "A page of findings.", body = Page<FleetFinding>)))]
#[get("/findings")]
pub async fn list_findings(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    catalogue: Data<Catalogue>,
    adviser: Adviser,
    Filters(filters): Filters<FindingFilters>,
    shared: SharedFilters,
    paging: Paging,
) -> Result<Json<Page<FleetFinding>>> {
    let mut page = findings::list(&pool, &caller.scope, &filters, &shared, &paging).await?;
    page.items.iter_mut().for_each(|found| complete(found, &catalogue, &adviser));
    Ok(Json(page))
}

/// Show a finding
#[utoipa::path(tag = "findings", responses((status = OK, description = "The finding.", body = FleetFinding)))]
#[get("/findings/{id}")]
pub async fn get_finding(
    Viewer(caller): Viewer,
    pool: Data<Pool>,
    catalogue: Data<Catalogue>,
    adviser: Adviser,
    id: Path<Uuid>,
) -> Result<Json<FleetFinding>> {
    let mut found = findings::one(&pool, &caller.scope, *id).await?;
    complete(&mut found, &catalogue, &adviser);
    Ok(Json(found))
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
        Some(version) => catalogue
            .affecting(&with_plus_signs(&version))
            .map_err(|error| Error::malformed(format!("query parameter version: {error}")))?,
        None => catalogue.all(),
    };
    paging.of_all(issues).map(Json)
}
