//! The routes by which collectors learn of work, claim it and report on it.

use std::convert::Infallible;
use std::time::Duration;

use actix_web::web::{Bytes, Data, Json, Path};
use actix_web::{HttpRequest, HttpResponse, get, post};
use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::timeout;
use unstick_core::protocol::{Action, LeaseRenewal, TargetResult, WriteIntent, WritePermit};
use utoipa::IntoParams;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use crate::access::domain::Collector;
use crate::collectors::store::sessions;
use crate::database::Pool;
use crate::error::Result;
use crate::http::body::{Body, CollectorBody};
use crate::http::no_content;
use crate::http::parameters::query;
use crate::remediations::store::signals::Signals;
use crate::remediations::store::{claims, results, writes};
use crate::settings::Rules;

/// Under the idle timeout of common proxies.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub fn routes(config: &mut ServiceConfig) {
    config
        .service(stream_signals)
        .service(claim_action)
        .service(renew_lease)
        .service(report_dry_runs)
        .service(begin_write)
        .service(begin_writes)
        .service(report_results);
}

/// A stream that breaks usually means a dead collector, whose successor should not wait out three
/// heartbeats. One that is alive reconnects within the short lease left to it.
struct Presence {
    pool: Data<Pool>,
    /// Closed if the server has ended the stream.
    work: watch::Receiver<()>,
    cluster: Uuid,
    session: Uuid,
}

impl Drop for Presence {
    fn drop(&mut self) {
        if self.work.has_changed().is_ok() {
            let (pool, cluster, session) = (self.pool.clone(), self.cluster, self.session);
            tokio::spawn(async move { sessions::shorten_lease(&pool, cluster, session).await });
        }
    }
}

/// Wait for work
///
/// Server-sent events. A `work` event, which also opens the stream, asks the collector to claim an action.
#[utoipa::path(tag = "collector", responses((status = OK, description = "A stream that stays open.", body = String, content_type = "text/event-stream")))]
#[get("/collector/sessions/{session}/signals")]
pub async fn stream_signals(
    collector: Collector,
    pool: Data<Pool>,
    signals: Data<Signals>,
    session: Path<Uuid>,
) -> Result<HttpResponse> {
    let (cluster, session) = (collector.cluster_id, *session);
    sessions::renew_lease(&pool, cluster, session).await?;
    let work = signals.subscribe(cluster);
    let events = futures::stream::unfold(Presence { pool, work, cluster, session }, async |mut presence| {
        let event = match timeout(KEEP_ALIVE, presence.work.changed()).await {
            Ok(changed) => changed.map(|()| "event: work\ndata: {}\n\n").ok()?,
            Err(_) => ":\n\n",
        };
        Some((Ok::<_, Infallible>(Bytes::from_static(event.as_bytes())), presence))
    });
    Ok(HttpResponse::Ok()
        .content_type("text/event-stream")
        .insert_header(("cache-control", "no-store"))
        .insert_header(("x-accel-buffering", "no"))
        .streaming(events))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Claim {
    /// The most approved targets to take: 10 by default, and never more than 100.
    limit: Option<usize>,
}

/// Claim a few approved targets, or failing that, a few to dry-run
#[utoipa::path(tag = "collector", params(Claim), responses((status = OK, description = "The targets, which may be none.", body = Action)))]
#[post("/collector/sessions/{session}/actions")]
pub async fn claim_action(
    collector: Collector,
    pool: Data<Pool>,
    rules: Data<Rules>,
    session: Path<Uuid>,
    request: HttpRequest,
) -> Result<Json<Action>> {
    let Claim { limit } = query(&request, |_| true)?;
    claims::claim_action(&pool, &rules, &collector, *session, limit).await.map(Json)
}

/// Keep the targets of an action that is still under way
///
/// One call to an API server can outlast a lease. A lease that has run out stays so, and none lasts over 15 minutes.
#[utoipa::path(tag = "collector", responses((status = OK, description = "The new lease.", body = LeaseRenewal)))]
#[post("/collector/sessions/{session}/actions/{action}/lease")]
pub async fn renew_lease(
    collector: Collector,
    pool: Data<Pool>,
    path: Path<(Uuid, Uuid)>,
) -> Result<Json<LeaseRenewal>> {
    let (session, action) = *path;
    claims::renew_lease(&pool, &collector, session, action).await.map(Json)
}

/// Report what came of an action's dry runs
///
/// A target keeps its first result, so what an approver has read does not change.
#[utoipa::path(tag = "collector", request_body = Vec<TargetResult>, responses((status = NO_CONTENT, description = "The results are stored.")))]
#[post("/collector/dry-runs")]
pub async fn report_dry_runs(
    collector: Collector,
    pool: Data<Pool>,
    Body(results): CollectorBody<Vec<TargetResult>>,
) -> Result<HttpResponse> {
    results::take_dry_runs(&pool, &collector, results).await.map(no_content)
}

/// Ask for permission to write, and save the object's redacted copy
///
/// It is given only to the live session, for a target under its lease, while the approval holds and no freeze does.
#[utoipa::path(tag = "collector", request_body = WriteIntent, responses((status = OK, description = "The answer.", body = WritePermit)))]
#[post("/collector/sessions/{session}/writes")]
pub async fn begin_write(
    collector: Collector,
    pool: Data<Pool>,
    rules: Data<Rules>,
    session: Path<Uuid>,
    Body(intent): CollectorBody<WriteIntent>,
) -> Result<Json<WritePermit>> {
    Ok(Json(writes::begin(&pool, &rules, &collector, *session, vec![intent]).await?.remove(0)))
}

/// Ask for permission for up to ten writes
///
/// Each is answered as it would be alone.
#[utoipa::path(tag = "collector", request_body = Vec<WriteIntent>, responses((status = OK, description = "The answers, in the same order.", body = Vec<WritePermit>)))]
#[post("/collector/sessions/{session}/permits")]
pub async fn begin_writes(
    collector: Collector,
    pool: Data<Pool>,
    rules: Data<Rules>,
    session: Path<Uuid>,
    Body(intents): CollectorBody<Vec<WriteIntent>>,
) -> Result<Json<Vec<WritePermit>>> {
    writes::begin(&pool, &rules, &collector, *session, intents).await.map(Json)
}

/// Report what came of an action's targets
///
/// A result for a target that has one, or that was claimed again since, changes nothing.
#[utoipa::path(tag = "collector", request_body = Vec<TargetResult>, responses((status = NO_CONTENT, description = "The results are stored.")))]
#[post("/collector/actions/{action}/results")]
pub async fn report_results(
    collector: Collector,
    pool: Data<Pool>,
    rules: Data<Rules>,
    action: Path<Uuid>,
    Body(results): CollectorBody<Vec<TargetResult>>,
) -> Result<HttpResponse> {
    results::take_writes(&pool, &rules, &collector, *action, results).await.map(no_content)
}
