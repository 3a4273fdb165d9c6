//! Brings what each destination takes to be firing into line with what is.

mod conditions;

use std::collections::HashMap;
use std::time::Duration;

use chrono::Utc;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{AlertStatus, Notice, Route};
use uuid::Uuid;

use self::conditions::{Condition, State};
use super::{news, outbox};

/// A longer time between two looks was an outage.
const BREAK_SECONDS: f64 = 30.0;

#[derive(sqlx::FromRow)]
struct Alert {
    #[sqlx(json)]
    notice: Notice,
    told_digest: String,
    may_update: bool,
}

pub async fn raise_alerts(pool: &PgPool, stale_after: Duration) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    let database = &mut *transaction;
    // The row's lock lets one replica look at a time.
    let has_turn = sqlx::query(
        "UPDATE vigil SET last_look_at = now(),
             unbroken_since = CASE WHEN now() - last_look_at > make_interval(secs => $1) THEN now() ELSE unbroken_since END
         WHERE EXISTS (SELECT FROM vigil FOR UPDATE SKIP LOCKED)",
    );
    if has_turn.bind(BREAK_SECONDS).execute(&mut *database).await?.rows_affected() == 0 {
        return Ok(());
    }
    let untold: Vec<Uuid> =
        sqlx::query_scalar("DELETE FROM untold_incidents RETURNING id").fetch_all(&mut *database).await?;
    let destinations: Vec<(Uuid, Json<Route>, bool, bool)> = sqlx::query_as(
        "SELECT id, route, takes(d, 'incident'), takes(d, 'stale-cluster') FROM destinations d FOR KEY SHARE",
    )
    .fetch_all(&mut *database)
    .await?;
    for (id, route, takes_incidents, takes_stale) in destinations {
        let mut conditions = Vec::new();
        if takes_incidents {
            conditions.extend(conditions::incidents(database, &route, &untold).await?);
        }
        if takes_stale {
            conditions.extend(conditions::unwatched(database, &route, stale_after).await?);
        }
        reconcile(database, id, &route, conditions).await?;
    }
    news::tell_backlogs(database).await?;
    transaction.commit().await
}

async fn reconcile(
    database: &mut PgConnection,
    destination: Uuid,
    route: &Route,
    conditions: Vec<Condition>,
) -> sqlx::Result<()> {
    let firing: Vec<Alert> = sqlx::query_as(
        "SELECT notice, told_digest, told_at + make_interval(secs => $2) <= now() AS may_update FROM alerts WHERE destination_id = $1",
    )
    .bind(destination)
    .bind(route.update_every.seconds())
    .fetch_all(&mut *database)
    .await?;
    let mut firing: HashMap<String, Alert> =
        firing.into_iter().map(|alert| (alert.notice.key.clone(), alert)).collect();
    for Condition { notice, digest, state } in conditions {
        match (state, firing.remove(&notice.key)) {
            (State::Loud, alert) => follow(database, destination, notice, digest, alert).await?,
            (State::Quiet, Some(alert)) => end(database, destination, alert.notice, AlertStatus::Silenced).await?,
            (State::Quiet, None) | (State::Unsure, _) => {}
        }
    }
    for alert in firing.into_values() {
        let is_over = conditions::are_over(database, &alert.notice.subjects).await?;
        end(database, destination, alert.notice, if is_over { AlertStatus::Resolved } else { AlertStatus::Silenced })
            .await?;
    }
    Ok(())
}

async fn follow(
    database: &mut PgConnection,
    destination: Uuid,
    mut now: Notice,
    digest: String,
    alert: Option<Alert>,
) -> sqlx::Result<()> {
    let mut status = Some(AlertStatus::Firing);
    if let Some(Alert { notice: before, told_digest, may_update }) = alert {
        now.since = before.since;
        // It falls only as a cluster leaves, or it would swing with every Pod.
        if now.clusters == before.clusters {
            now.severity = now.severity.max(before.severity);
        }
        now.previous_severity = Some(before.severity).filter(|before| *before != now.severity);
        let is_news = now.previous_severity.is_some() || (may_update && digest != told_digest);
        status = is_news.then_some(AlertStatus::Updated);
        if !is_news && (&now.clusters, &now.text, &now.subjects) == (&before.clusters, &before.text, &before.subjects) {
            return Ok(());
        }
    }
    if status.is_some() {
        outbox::add(database, destination, &Notice { status, ..now.clone() }).await?;
    }
    sqlx::query(
        "INSERT INTO alerts AS a (destination_id, key, notice, told_digest, told_at) VALUES ($1, $2, $3, $4, now())
         ON CONFLICT (destination_id, key) DO UPDATE SET notice = $3,
             told_digest = CASE WHEN $5 THEN $4 ELSE a.told_digest END, told_at = CASE WHEN $5 THEN now() ELSE a.told_at END",
    )
    .bind(destination)
    .bind(now.key.clone())
    .bind(Json(Notice { status: Some(AlertStatus::Firing), previous_severity: None, ..now }))
    .bind(digest)
    .bind(status.is_some())
    .execute(database)
    .await
    .map(drop)
}

async fn end(database: &mut PgConnection, destination: Uuid, last: Notice, status: AlertStatus) -> sqlx::Result<()> {
    let forget = sqlx::query("DELETE FROM alerts WHERE destination_id = $1 AND key = $2");
    forget.bind(destination).bind(&last.key).execute(&mut *database).await?;
    let notice = Notice { id: Uuid::now_v7(), at: Utc::now(), status: Some(status), text: Vec::new(), ..last };
    outbox::add(database, destination, &notice).await.map(drop)
}

/// Ends a destination's alerts without calling them resolved. Those that its new route takes fire again.
pub(super) async fn withdraw_all(database: &mut PgConnection, destination: Uuid) -> sqlx::Result<()> {
    sqlx::query("SELECT FROM vigil FOR UPDATE").execute(&mut *database).await?;
    let firing = sqlx::query_scalar("SELECT notice FROM alerts WHERE destination_id = $1").bind(destination);
    let firing: Vec<Json<Notice>> = firing.fetch_all(&mut *database).await?;
    for Json(notice) in firing {
        end(database, destination, notice, AlertStatus::Silenced).await?;
    }
    Ok(())
}
