pub mod simulation;

use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, delete, post};
use unstick_core::protocol::{Credential, HeartbeatRequest, SessionRequest};
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use super::store::{credentials, heartbeats, sessions};
use crate::access::domain::Collector;
use crate::database::Pool;
use crate::error::Result;
use crate::http::body::{Body, CollectorBody};
use crate::http::{created, no_content};

pub fn routes(config: &mut ServiceConfig) {
    config.service(open_session).service(close_session).service(send_heartbeat).service(rotate_credential);
}

/// Open the cluster's session
///
/// A 409 of type `urn:unstick:problem:session-held` means that another collector has it: stand by, and ask again.
/// One of type `urn:unstick:problem:wrong-cluster` means that the token is another cluster's.
#[utoipa::path(tag = "collector", request_body = SessionRequest, responses((status = NO_CONTENT, description = "The session is open.")))]
#[post("/collector/sessions")]
pub async fn open_session(
    collector: Collector,
    pool: Data<Pool>,
    Body(open): CollectorBody<SessionRequest>,
) -> Result<HttpResponse> {
    sessions::open(&pool, &collector, open).await.map(no_content)
}

/// Close the session, so that a standby can take over at once
#[utoipa::path(tag = "collector", responses((status = NO_CONTENT, description = "The session is not live any more.")))]
#[delete("/collector/sessions/{session}")]
pub async fn close_session(collector: Collector, pool: Data<Pool>, session: Path<Uuid>) -> Result<HttpResponse> {
    sessions::close(&pool, &collector, *session).await.map(no_content)
}

/// Report the collector's status and counts
#[utoipa::path(tag = "collector", request_body = HeartbeatRequest, responses((status = NO_CONTENT, description = "They are stored.")))]
#[post("/collector/sessions/{session}/heartbeats")]
pub async fn send_heartbeat(
    collector: Collector,
    pool: Data<Pool>,
    session: Path<Uuid>,
    Body(heartbeat): CollectorBody<HeartbeatRequest>,
) -> Result<HttpResponse> {
    heartbeats::take(&pool, collector, *session, heartbeat).await.map(no_content)
}

/// Get the cluster's next credential
///
/// Only a credential that came of joining can be traded so.
#[utoipa::path(tag = "collector", responses((status = CREATED, description = "The credential is shown only here.", body = Credential)))]
#[post("/collector/credentials")]
pub async fn rotate_credential(collector: Collector, pool: Data<Pool>) -> Result<HttpResponse> {
    credentials::rotate(&pool, collector).await.map(created)
}
