//! Brings what each destination takes to be firing into line with what is.
//!
//! A look takes only the causes and culprits that have changed, which triggers note in `alert_changes`.
//!
//! The one row of the table `vigil` says since when the server has been looking without a break.

use std::collections::HashMap;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::json;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{AlertStatus, Match, Notice, Route};
use uuid::Uuid;

use super::conditions::{self, Keys};
use crate::delivery::domain::{self, Alert, AlertState, Condition};
use crate::events::store::notices;

/// A longer time between two looks was an outage.
const BREAK_SECONDS: f64 = 30.0;

/// A missed alert would be worse than the work, so every alert is also worked out afresh this often.
const RESYNC_SECONDS: f64 = 3600.0;

struct Alerted {
    id: Uuid,
    route: Json<Route>,
    matching: Json<Match>,
    takes_incidents: bool,
    takes_stale: bool,
    wants_acknowledgement: bool,
}

pub async fn raise_alerts(pool: &PgPool, stale_after: Duration) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    let database = &mut *transaction;
    // The row's lock lets one replica look at a time.
    let take_turn = sqlx::query!(
        r#"UPDATE vigil v SET last_look_at = now(), own_look_at = now(),
               older_look_at = CASE WHEN v.last_look_at = v.own_look_at THEN v.older_look_at ELSE v.last_look_at END,
               unbroken_since = CASE WHEN now() - v.last_look_at > make_interval(secs => $1) THEN now()
                   ELSE v.unbroken_since END
           FROM (SELECT * FROM vigil FOR UPDATE SKIP LOCKED) before
           RETURNING before.last_look_at, v.whole_look_at < now() - make_interval(secs => $2)
                                          OR before.last_look_at <> before.own_look_at AS "is_whole_due!""#,
        BREAK_SECONDS,
        RESYNC_SECONDS,
    );
    let Some(turn) = take_turn.fetch_optional(&mut *database).await? else { return Ok(()) };
    let (changed, untold) = take_changes(database, turn.last_look_at).await?;
    let changed = changed.filter(|_| !turn.is_whole_due);
    if changed.as_ref().is_none_or(|keys| !keys.is_empty()) {
        sqlx::query!(
            "UPDATE vigil SET changes = changes + 1, whole_look_at = CASE WHEN $1 THEN now() ELSE whole_look_at END",
            changed.is_none(),
        )
        .execute(&mut *database)
        .await?;
    }

    let destinations = sqlx::query_as!(
        Alerted,
        r#"SELECT id, route AS "route: _", matching AS "matching: _", takes(d, 'incident') AS "takes_incidents!",
                  takes(d, 'stale-cluster') AS "takes_stale!", shown ->> 'kind' = 'pagerduty' AS "wants_acknowledgement!"
           FROM destinations d WHERE removed_by IS NULL FOR KEY SHARE"#
    );
    for destination in destinations.fetch_all(&mut *database).await? {
        let (mut conditions, mut keys) = (Vec::new(), changed.clone());
        if let Some(keys) = &mut keys {
            keys.extend(behind(database, &destination).await?);
        }
        if destination.takes_incidents && keys.as_ref().is_none_or(|keys| !keys.is_empty()) {
            let Alerted { route, matching, .. } = &destination;
            conditions.extend(conditions::incidents(database, route, matching, keys.as_ref(), &untold).await?);
        }
        if destination.takes_stale {
            conditions.extend(conditions::unwatched(database, &destination.route, stale_after).await?);
        }
        reconcile(database, &destination, keys, conditions).await?;
    }

    notices::backlog::announce(database).await?;
    transaction.commit().await
}

/// Returns the keys, or `None` for all, and the incidents that are new since the last look.
async fn take_changes(
    database: &mut PgConnection,
    last_look: DateTime<Utc>,
) -> sqlx::Result<(Option<Keys>, Vec<Uuid>)> {
    // One that is already over fires at this look, and ends at the next.
    let changes = sqlx::query!(
        r#"WITH noted AS (DELETE FROM alert_changes RETURNING *), untold AS (DELETE FROM untold_incidents RETURNING id),
           new AS (SELECT id, cause, culprit, state FROM incidents WHERE id = ANY (array(SELECT id FROM untold))),
           again AS (INSERT INTO alert_changes SELECT DISTINCT cause, culprit FROM new WHERE state <> 'open')
           SELECT cause, culprit, NULL::uuid AS "untold" FROM noted
           UNION SELECT cause, culprit, id FROM new
           UNION SELECT cause, culprit, NULL FROM incidents WHERE silenced_until > $1 AND silenced_until <= now()
           UNION SELECT cause, culprit, NULL FROM incidents WHERE id = ANY (array(
               SELECT incident_id FROM scoped_triage WHERE silenced_until > $1 AND silenced_until <= now()))"#,
        last_look,
    )
    .fetch_all(database)
    .await?;
    let untold = changes.iter().filter_map(|change| change.untold).collect();
    Ok((changes.into_iter().map(|change| change.cause.zip(change.culprit)).collect(), untold))
}

/// The alerts of which the destination may now get the update that it had to wait for.
async fn behind(database: &mut PgConnection, alerted: &Alerted) -> sqlx::Result<Vec<(String, String)>> {
    sqlx::query!(
        r#"SELECT coalesce(notice ->> 'cause', '') AS "cause!", coalesce(notice ->> 'culprit', '') AS "culprit!" FROM alerts
           WHERE destination_id = $1 AND is_behind AND told_at <= now() - make_interval(secs => $2)"#,
        alerted.id,
        alerted.route.update_every.seconds(),
    )
    .map(|alert| (alert.cause, alert.culprit))
    .fetch_all(database)
    .await
}

/// `conditions` are all that there are of these keys, and of stale clusters.
async fn reconcile(
    database: &mut PgConnection,
    alerted: &Alerted,
    keys: Option<Keys>,
    conditions: Vec<Condition>,
) -> sqlx::Result<()> {
    let (destination, is_whole) = (alerted.id, keys.is_none());
    // The alerts of stale clusters have neither.
    let (causes, culprits): (Vec<_>, Vec<_>) = keys.into_iter().flatten().chain([Default::default()]).unzip();
    let firing = sqlx::query!(
        r#"SELECT notice AS "notice!: Json<Notice>", told_digest AS "told_digest!", finding, is_behind AS "is_behind!",
                  told_at + make_interval(secs => $2) <= now() AS "may_update!"
           FROM (SELECT * FROM alerts WHERE destination_id = $1 AND $3
                 UNION ALL SELECT a.* FROM unnest($4::text[], $5::text[]) k (cause, culprit), LATERAL (
                     SELECT * FROM alerts WHERE destination_id = $1 AND coalesce(notice ->> 'cause', '') = cause
                                            AND coalesce(notice ->> 'culprit', '') = culprit OFFSET 0) a
                 WHERE NOT $3) own"#,
        destination,
        alerted.route.update_every.seconds(),
        is_whole,
        &causes,
        &culprits,
    )
    .map(|row| Alert {
        notice: row.notice.0,
        told_digest: row.told_digest,
        may_update: row.may_update,
        is_behind: row.is_behind,
        finding: row.finding,
    })
    .fetch_all(&mut *database)
    .await?;
    let mut firing: HashMap<String, Alert> =
        firing.into_iter().map(|alert| (alert.notice.key.clone(), alert)).collect();
    for condition in conditions {
        match (&condition.state, firing.remove(&condition.notice.key)) {
            (AlertState::Firing, alert) => follow(database, alerted, condition, alert).await?,
            (AlertState::Muted, Some(alert)) => {
                if conditions::ending(database, &alerted.matching, &alert).await?.is_some() {
                    end(database, destination, alert.notice, AlertStatus::Silenced).await?;
                }
            }
            (AlertState::Muted, None) | (AlertState::Pending, _) => {}
        }
    }
    for alert in firing.into_values() {
        if let Some(status) = conditions::ending(database, &alerted.matching, &alert).await? {
            end(database, destination, alert.notice, status).await?;
        }
    }
    Ok(())
}

async fn follow(
    database: &mut PgConnection,
    &Alerted { id: destination, wants_acknowledgement, .. }: &Alerted,
    Condition { notice: now, digest, finding, .. }: Condition,
    alert: Option<Alert>,
) -> sqlx::Result<()> {
    let Some(now) = domain::follow(now, &digest, alert, wants_acknowledgement) else { return Ok(()) };
    let (key, is_news) = (now.key.clone(), now.status.is_some());
    if is_news {
        notices::add_to_outbox(database, destination, &now).await?;
    }
    sqlx::query!(
        "INSERT INTO alerts AS a (destination_id, key, notice, told_digest, told_at, finding)
         VALUES ($1, $2, $3, $4, now(), $6)
         ON CONFLICT (destination_id, key) DO UPDATE SET notice = $3, finding = $6, is_behind = NOT $5 AND a.told_digest <> $4,
             told_digest = CASE WHEN $5 THEN $4 ELSE a.told_digest END, told_at = CASE WHEN $5 THEN now()
                 ELSE a.told_at END",
        destination,
        key,
        json!(Notice { status: Some(AlertStatus::Firing), previous_severity: None, ..now }),
        digest,
        is_news,
        finding,
    )
    .execute(database)
    .await
    .map(drop)
}

async fn end(database: &mut PgConnection, destination: Uuid, last: Notice, status: AlertStatus) -> sqlx::Result<()> {
    let forget = sqlx::query!("DELETE FROM alerts WHERE destination_id = $1 AND key = $2", destination, last.key);
    forget.execute(&mut *database).await?;
    let notice = Notice { id: Uuid::now_v7(), at: Utc::now(), status: Some(status), text: Vec::new(), ..last };
    notices::add_to_outbox(database, destination, &notice).await.map(drop)
}

/// No alert begins or ends until the transaction does.
pub(super) async fn hold(database: &mut PgConnection) -> sqlx::Result<()> {
    sqlx::query!("SELECT FROM vigil FOR UPDATE").execute(database).await.map(drop)
}

/// Ends a destination's alerts without calling them resolved. Those that its new route takes fire again.
pub(super) async fn withdraw_all(database: &mut PgConnection, destination: Uuid) -> sqlx::Result<()> {
    hold(database).await?;
    let firing = sqlx::query_scalar!(
        r#"SELECT notice AS "notice: Json<Notice>" FROM alerts WHERE destination_id = $1"#,
        destination
    );
    for Json(notice) in firing.fetch_all(&mut *database).await? {
        end(database, destination, notice, AlertStatus::Silenced).await?;
    }
    Ok(())
}
