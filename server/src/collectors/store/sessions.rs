//! A cluster has one live session. Holding its row's lock puts all of that session's work in order.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::protocol::{self, LinkStatus, MAX_HEARTBEAT_SECONDS, SessionRequest};
use uuid::Uuid;

use super::{credentials, identity, status};
use crate::access::domain::Collector;
use crate::collectors::domain;
use crate::database::groups::Groups;
use crate::error::{Error, Result};
use crate::events::domain::Entry;
use crate::events::store::Transaction;

const MISSED_HEARTBEATS: u32 = 3;

/// The caller's session, locked until the transaction ends.
pub struct Session {
    pub id: Uuid,
    pub cluster: Uuid,
    pub instance: Uuid,
    pub last_batch: i64,
    pub enrolled_at: DateTime<Utc>,
    pub rules_since: Option<DateTime<Utc>>,
    pub forbidden_until: Json<HashMap<String, DateTime<Utc>>>,
    /// The number of its truncated findings.
    pub over_limit: i64,
    pub now: DateTime<Utc>,
}

pub fn lost(why: &str) -> Error {
    Error::conflict(format!("{why}; open a new session and send a whole set")).of_type(protocol::SESSION_LOST)
}

pub fn held() -> Error {
    Error::conflict("another collector holds this cluster's session").of_type(protocol::SESSION_HELD)
}

pub fn not_live() -> Error {
    lost("this is not the cluster's live session")
}

pub async fn lock(database: &mut PgConnection, collector: &Collector, session: Uuid) -> Result<()> {
    let lock = sqlx::query!(
        "SELECT FROM clusters WHERE id = $1 AND session_id = $2 FOR NO KEY UPDATE",
        collector.cluster_id,
        session,
    );
    if lock.execute(database).await?.rows_affected() == 1 { Ok(()) } else { Err(not_live()) }
}

/// What a collector has sent in its session.
pub struct Sent<T> {
    pub collector: Collector,
    pub session: Uuid,
    pub body: T,
}

/// A request that is small enough goes in a group. One that the group passes over waits for its cluster by itself.
pub async fn take<T: 'static, Out: 'static>(
    pool: &PgPool,
    groups: Option<&'static Groups<Sent<T>, Option<Out>>>,
    sent: Sent<T>,
    work: impl AsyncFn(&mut Transaction, Vec<(&Sent<T>, Session)>) -> Result<Vec<Result<Out>>> + Clone + 'static,
) -> Result<Out> {
    let sent = Arc::new(sent);
    if let Some(groups) = groups.filter(|_| sent.collector.simulated_at.is_none()) {
        let (pool, work) = (pool.clone(), work.clone());
        let together =
            async move |group: &[Arc<Sent<T>>]| take_free(Transaction::begin(&pool).await?, group, &work).await;
        if let Some(outcome) = groups.join(sent.clone(), together).await? {
            return Ok(outcome);
        }
    }
    let mut transaction = Transaction::begin(pool).await?;
    lock(&mut transaction, &sent.collector, sent.session).await?;
    take_free(transaction, &[sent], &work).await?.remove(0)?.ok_or_else(not_live)
}

/// Gives `None` for a request whose cluster is locked, or comes twice, or whose session is not live.
async fn take_free<T, Out>(
    mut transaction: Transaction,
    group: &[Arc<Sent<T>>],
    work: &impl AsyncFn(&mut Transaction, Vec<(&Sent<T>, Session)>) -> Result<Vec<Result<Out>>>,
) -> Result<Vec<Result<Option<Out>>>> {
    let (clusters, ids): (Vec<_>, Vec<_>) = group.iter().map(|sent| (sent.collector.cluster_id, sent.session)).unzip();
    let locked = sqlx::query_as!(
        Session,
        r#"SELECT id AS cluster, session_id AS "id!", session_instance AS "instance!", last_batch,
                  enrolled_at AS "enrolled_at!", rules_since, forbidden_until AS "forbidden_until: _", over_limit,
                  coalesce($3, now()) AS "now!"
           FROM clusters WHERE id = ANY ($1) AND session_id = ANY ($2) FOR NO KEY UPDATE SKIP LOCKED"#,
        &clusters,
        &ids,
        group[0].collector.simulated_at,
    )
    .fetch_all(&mut *transaction)
    .await?;
    let mut locked =
        HashMap::<_, _>::from_iter(locked.into_iter().map(|session| ((session.cluster, session.id), session)));
    let sessions = Vec::from_iter(clusters.into_iter().zip(ids).map(|key| locked.remove(&key)));
    let is_taken = Vec::from_iter(sessions.iter().map(Option::is_some));
    let taken = Vec::from_iter(group.iter().zip(sessions).filter_map(|(sent, session)| Some((&**sent, session?))));
    let mut outcomes = if taken.is_empty() { Vec::new() } else { work(&mut transaction, taken).await? }.into_iter();
    transaction.commit().await?;
    Ok(is_taken.into_iter().map(|is_taken| is_taken.then(|| outcomes.next()).flatten().transpose()).collect())
}

pub async fn open(pool: &PgPool, collector: &Collector, request: SessionRequest) -> Result<()> {
    let SessionRequest { session: open, rules_edition, .. } = request;
    if !(1..=MAX_HEARTBEAT_SECONDS).contains(&open.heartbeat_seconds) {
        return Err(Error::invalid(format!("heartbeat_seconds: expected 1 to {MAX_HEARTBEAT_SECONDS}")));
    }
    identity::check(pool, collector, open.cluster_uid).await?;
    let mut transaction = Transaction::begin(pool).await?;
    let current = sqlx::query!(
        r#"SELECT session_id, (session_instance <> $2 AND session_lease_until > now()) IS TRUE AS "is_held!"
           FROM clusters
         WHERE id = $1 AND (retired_at >= (SELECT created_at FROM tokens WHERE id = $3)) IS NOT TRUE
         FOR NO KEY UPDATE"#,
        collector.cluster_id,
        open.instance,
        collector.credential,
    )
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or_else(|| Error::unauthenticated("the cluster has been retired"))?;
    if current.is_held {
        return Err(held());
    }
    credentials::expire_earlier(&mut transaction, collector).await?;
    if current.session_id != Some(open.id) {
        sqlx::query!(
            "WITH unwatched AS (
                 INSERT INTO cluster_gaps SELECT id, coalesce(last_observed_at, enrolled_at), coalesce($5, now())
                 FROM clusters
                 WHERE id = $1 AND session_instance <> $3
                 ON CONFLICT (cluster_id, since) DO UPDATE SET until = excluded.until)
             UPDATE clusters SET session_id = $2, session_instance = $3, session_patience = make_interval(secs => $4),
                 last_batch = 0, observing_since = NULL, retired_at = NULL, risks_not_judged = NULL,
                 enrolled_at = coalesce(enrolled_at, $5, now()), rules_edition = $6,
                 rules_since = CASE WHEN $6 > rules_edition THEN coalesce($5, now()) ELSE rules_since END
             WHERE id = $1",
            collector.cluster_id,
            open.id,
            open.instance,
            f64::from(open.heartbeat_seconds * MISSED_HEARTBEATS),
            collector.simulated_at,
            i32::from(rules_edition),
        )
        .execute(&mut *transaction)
        .await?;
        let detail = json!({"session": open.id, "replaced": current.session_id, "allow": open.status.allow});
        record(&mut transaction, collector, "session.opened", detail);
    }
    let status = domain::bounded_status(&open.status, &LinkStatus::default())?;
    status::note(&mut transaction, &[(collector, &open.status, &status)]).await?;
    Ok(transaction.commit().await?)
}

pub async fn close(pool: &PgPool, collector: &Collector, session: Uuid) -> Result<()> {
    let mut transaction = Transaction::begin(pool).await?;
    let close = sqlx::query!(
        "UPDATE clusters SET session_id = NULL, session_lease_until = NULL, observing_since = NULL, stale_at = now()
         WHERE id = $1 AND session_id = $2",
        collector.cluster_id,
        session,
    );
    if close.execute(&mut *transaction).await?.rows_affected() == 1 {
        record(&mut transaction, collector, "session.closed", json!({"session": session}));
    }
    Ok(transaction.commit().await?)
}

pub async fn renew_lease(pool: &PgPool, cluster: Uuid, session: Uuid) -> Result<()> {
    let renew = sqlx::query!(
        "UPDATE clusters SET session_lease_until = now() + session_patience WHERE id = $1 AND session_id = $2",
        cluster,
        session
    );
    match renew.execute(pool).await?.rows_affected() {
        0 => Err(not_live()),
        _ => Ok(()),
    }
}

/// If this fails, the lease merely runs its course.
pub async fn shorten_lease(pool: &PgPool, cluster: Uuid, session: Uuid) {
    let shorten = sqlx::query!(
        "UPDATE clusters SET session_lease_until = least(session_lease_until, now() + interval '5 seconds')
         WHERE id = $1 AND session_id = $2",
        cluster,
        session,
    );
    drop(shorten.execute(pool).await);
}

pub(super) fn record(transaction: &mut Transaction, collector: &Collector, action: &str, detail: Value) {
    let cluster = collector.cluster_id;
    transaction.record(&collector.actor(), Entry::new(action, cluster, detail).in_cluster(cluster));
}
