//! A cluster has one live session. Holding its row's lock puts all of that session's work in order.

use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, delete, post};
use chrono::{DateTime, Utc};
use serde_json::json;
use sqlx::{PgConnection, PgPool, types};
use unstick_core::protocol::{self, CollectorStatus, Heartbeat, MAX_HEARTBEAT_SECONDS, OpenSession};
use uuid::Uuid;

use super::exposure;
use crate::audit::{self, Entry};
use crate::auth::{Collector, unauthorised};
use crate::enrolment::{credentials, identity};
use crate::http::{Body, CollectorBody, Error, Result, check_line};

const MISSED_HEARTBEATS: u32 = 3;

/// The caller's session, locked until the transaction ends.
#[derive(sqlx::FromRow)]
pub struct Session {
    pub instance: Uuid,
    pub last_batch: i64,
    pub enrolled_at: DateTime<Utc>,
    pub now: DateTime<Utc>,
}

pub fn lost(why: &str) -> Error {
    Error::conflict(format!("{why}; open a new session and send a whole set")).of_type(protocol::SESSION_LOST)
}

pub fn held() -> Error {
    Error::conflict("another collector holds this cluster's session").of_type(protocol::SESSION_HELD)
}

pub async fn lock(database: &mut PgConnection, collector: &Collector, session: Uuid) -> Result<Session> {
    sqlx::query_as(
        "SELECT session_instance AS instance, last_batch, enrolled_at, coalesce($3, now()) AS now FROM clusters
         WHERE id = $1 AND session_id = $2 FOR NO KEY UPDATE",
    )
    .bind(collector.cluster_id)
    .bind(session)
    .bind(collector.simulated_at)
    .fetch_optional(database)
    .await?
    .ok_or_else(|| lost("this is not the cluster's live session"))
}

/// Open the cluster's session
///
/// A 409 of type `urn:unstick:problem:session-held` means that another collector has it: stand by, and ask again.
/// One of type `urn:unstick:problem:wrong-cluster` means that the token is another cluster's.
#[utoipa::path(tag = "collector", request_body = OpenSession, responses((status = NO_CONTENT, description = "The session is open.")))]
#[post("/collector/sessions")]
pub async fn open_session(
    collector: Collector,
    pool: Data<PgPool>,
    Body(open): CollectorBody<OpenSession>,
) -> Result<HttpResponse> {
    if !(1..=MAX_HEARTBEAT_SECONDS).contains(&open.heartbeat_seconds) {
        return Err(Error::invalid(format!("heartbeat_seconds: expected 1 to {MAX_HEARTBEAT_SECONDS}")));
    }
    identity::check(&pool, &collector, open.cluster_uid).await?;
    let mut transaction = pool.begin().await?;
    let (current, is_held): (Option<Uuid>, bool) = sqlx::query_as(
        "SELECT session_id, (session_instance <> $2 AND session_lease_until > now()) IS TRUE FROM clusters
         WHERE id = $1 AND (retired_at >= (SELECT created_at FROM tokens WHERE id = $3)) IS NOT TRUE FOR NO KEY UPDATE",
    )
    .bind(collector.cluster_id)
    .bind(open.instance)
    .bind(collector.credential)
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or_else(|| unauthorised("the cluster has been retired"))?;
    if is_held {
        return Err(held());
    }
    credentials::expire_earlier(&mut transaction, &collector).await?;
    if current != Some(open.id) {
        sqlx::query(
            "WITH unwatched AS (
                 INSERT INTO cluster_gaps SELECT id, coalesce(last_observed_at, enrolled_at), coalesce($5, now()) FROM clusters
                 WHERE id = $1 AND session_instance <> $3 ON CONFLICT (cluster_id, since) DO UPDATE SET until = excluded.until)
             UPDATE clusters SET session_id = $2, session_instance = $3, session_patience = make_interval(secs => $4),
                 last_batch = 0, observing_since = NULL, retired_at = NULL, enrolled_at = coalesce(enrolled_at, $5, now())
             WHERE id = $1",
        )
        .bind(collector.cluster_id)
        .bind(open.id)
        .bind(open.instance)
        .bind(f64::from(open.heartbeat_seconds * MISSED_HEARTBEATS))
        .bind(collector.simulated_at)
        .execute(&mut *transaction)
        .await?;
        let detail = json!({"session": open.id, "replaced": current, "allow": open.status.allow});
        audit::record(&mut transaction, &collector.actor(), [entry("session.opened", &collector, detail)]).await?;
    }
    note_status(&mut transaction, &collector, &open.status).await?;
    transaction.commit().await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Close the session, so that a standby can take over at once
#[utoipa::path(tag = "collector", responses((status = NO_CONTENT, description = "The session is not live any more.")))]
#[delete("/collector/sessions/{session}")]
pub async fn close_session(collector: Collector, pool: Data<PgPool>, session: Path<Uuid>) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    let closed = sqlx::query(
        "UPDATE clusters SET session_id = NULL, session_lease_until = NULL, observing_since = NULL, stale_at = now()
         WHERE id = $1 AND session_id = $2",
    )
    .bind(collector.cluster_id)
    .bind(*session)
    .execute(&mut *transaction)
    .await?;
    let closed =
        (closed.rows_affected() == 1).then(|| entry("session.closed", &collector, json!({"session": *session})));
    audit::record(&mut transaction, &collector.actor(), closed).await?;
    transaction.commit().await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Report the collector's status and counts
#[utoipa::path(tag = "collector", request_body = Heartbeat, responses((status = NO_CONTENT, description = "They are stored.")))]
#[post("/collector/sessions/{session}/heartbeats")]
pub async fn send_heartbeat(
    collector: Collector,
    pool: Data<PgPool>,
    session: Path<Uuid>,
    Body(heartbeat): CollectorBody<Heartbeat>,
) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    let session = lock(&mut transaction, &collector, *session).await?;
    if heartbeat.last_batch > session.last_batch {
        return Err(lost("the server lacks batches that it acknowledged"));
    }
    note_status(&mut transaction, &collector, &heartbeat.status).await?;
    exposure::add(&mut transaction, collector.cluster_id, &session, heartbeat.counts).await?;
    transaction.commit().await?;
    Ok(HttpResponse::NoContent().finish())
}

async fn note_status(database: &mut PgConnection, collector: &Collector, status: &CollectorStatus) -> Result<()> {
    // A collector that has just started does not know the version yet, so the last one stands.
    sqlx::query(
        "WITH was_blind AS (
             INSERT INTO cluster_gaps SELECT id, coalesce(last_observed_at, enrolled_at), coalesce($4, now()) FROM clusters
             WHERE id = $1 AND status -> 'observing' = 'false' ON CONFLICT (cluster_id, since) DO UPDATE SET until = excluded.until)
         UPDATE clusters SET status = status || jsonb_strip_nulls($2), last_seen_at = now(),
             last_observed_at = CASE WHEN $3 THEN coalesce($4, now()) ELSE last_observed_at END,
             stale_at = now() + session_patience, session_lease_until = now() + session_patience,
             observing_since = CASE WHEN NOT $3 THEN NULL
                                    WHEN stale_at > now() THEN coalesce(observing_since, now())
                                    ELSE now() END
         WHERE id = $1",
    )
    .bind(collector.cluster_id)
    .bind(types::Json(status))
    .bind(status.observing)
    .bind(collector.simulated_at)
    .execute(&mut *database)
    .await?;
    let Some(version) = &status.kubernetes_version else { return Ok(()) };
    check_line("status.kubernetes_version", version, 200)?;
    let changed = sqlx::query(
        "INSERT INTO cluster_versions (cluster_id, since, version)
         SELECT $1, greatest(least($3, clock_timestamp()), last.since + interval '1 microsecond'), $2
         FROM (SELECT) one LEFT JOIN (SELECT * FROM cluster_versions WHERE cluster_id = $1 ORDER BY since DESC LIMIT 1) last ON true
         WHERE $2 IS DISTINCT FROM last.version",
    )
    .bind(collector.cluster_id)
    .bind(version)
    .bind(status.version_seen_at.or(collector.simulated_at))
    .execute(&mut *database)
    .await?;
    let changed =
        (changed.rows_affected() == 1).then(|| entry("cluster.version-seen", collector, json!({"version": version})));
    Ok(audit::record(database, &collector.actor(), changed).await?)
}

fn entry(action: &str, collector: &Collector, detail: serde_json::Value) -> Entry {
    Entry::new(action, collector.cluster_id, detail).in_cluster(collector.cluster_id)
}
