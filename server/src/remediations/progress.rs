//! Gives each target its one outcome. A remediation's final state follows from those.
//!
//! Except where it says otherwise, a function here expects its caller to hold the remediation's lock.

use std::convert::Infallible;
use std::time::Duration;

use serde_json::{Value, json};
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{Outcome, RemediationState};
use uuid::Uuid;

use crate::audit::{self, Entry};

pub async fn lock(database: &mut PgConnection, remediations: &[Uuid]) -> sqlx::Result<()> {
    let lock = sqlx::query("SELECT FROM remediations WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE");
    lock.bind(remediations).execute(database).await.map(drop)
}

pub async fn set_state(
    database: &mut PgConnection,
    actor: &str,
    id: Uuid,
    state: RemediationState,
    detail: Value,
) -> sqlx::Result<()> {
    sqlx::query("UPDATE remediations SET state = $2 WHERE id = $1")
        .bind(id)
        .bind(state.to_string())
        .execute(&mut *database)
        .await?;
    audit::record(database, actor, [Entry::new(format!("remediation.{state}"), id, detail)]).await
}

/// With no `detail`, a target keeps the one it has.
pub async fn finish(
    database: &mut PgConnection,
    actor: &str,
    targets: &[Uuid],
    outcome: Outcome,
    detail: Option<&str>,
) -> sqlx::Result<()> {
    let finished: Vec<(Uuid, Uuid, Value)> = sqlx::query_as(
        "UPDATE targets SET state = 'done', outcome = $2, detail = coalesce($3, detail), deadline = NULL
         WHERE id = ANY ($1) AND state <> 'done'
         RETURNING remediation_id, cluster_id, jsonb_build_object('target', id, 'object', object, 'detail', detail)",
    )
    .bind(targets)
    .bind(outcome.to_string())
    .bind(detail)
    .fetch_all(&mut *database)
    .await?;
    let entry = |(remediation, cluster, detail)| {
        Entry::new(format!("target.{outcome}"), remediation, detail).in_cluster(cluster)
    };
    audit::record(database, actor, finished.into_iter().map(entry)).await
}

/// Ends those of the remediations that are running and have no target left.
pub async fn conclude(database: &mut PgConnection, actor: &str, remediations: &[Uuid]) -> sqlx::Result<()> {
    let ended: Vec<(Uuid, bool)> = sqlx::query_as(
        "SELECT id, NOT EXISTS (SELECT FROM targets WHERE remediation_id = r.id AND outcome NOT IN ('freed', 'gone'))
         FROM remediations r
         WHERE id = ANY ($1) AND state = 'running'
           AND NOT EXISTS (SELECT FROM targets WHERE remediation_id = r.id AND state IN ('queued', 'claimed', 'written'))",
    )
    .bind(remediations)
    .fetch_all(&mut *database)
    .await?;
    for (id, all_free) in ended {
        let state = if all_free { RemediationState::Succeeded } else { RemediationState::Failed };
        set_state(database, actor, id, state, json!({})).await?;
    }
    Ok(())
}

/// Rejects, cancels or expires a remediation. Targets already with a collector still get their outcome.
pub async fn end_early(
    database: &mut PgConnection,
    actor: &str,
    id: Uuid,
    state: RemediationState,
    detail: Value,
) -> sqlx::Result<()> {
    set_state(database, actor, id, state, detail).await?;
    let queued = sqlx::query_scalar("SELECT id FROM targets WHERE remediation_id = $1 AND state = 'queued'");
    let queued: Vec<Uuid> = queued.bind(id).fetch_all(&mut *database).await?;
    finish(database, actor, &queued, Outcome::NotRun, Some(&format!("the remediation was {state} first"))).await
}

/// Success is the problem being seen to clear. The caller holds the cluster's lock, and no other.
pub async fn findings_cleared(database: &mut PgConnection, actor: &str, findings: &[Uuid]) -> sqlx::Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    let written =
        sqlx::query_as("SELECT id, remediation_id FROM targets WHERE finding_id = ANY ($1) AND state = 'written'");
    let written: Vec<(Uuid, Uuid)> = written.bind(findings).fetch_all(&mut *database).await?;
    if written.is_empty() {
        return Ok(());
    }
    let (targets, remediations): (Vec<Uuid>, Vec<Uuid>) = written.into_iter().unzip();
    lock(database, &remediations).await?;
    finish(database, actor, &targets, Outcome::Freed, None).await?;
    conclude(database, actor, &remediations).await
}

/// Applies what the passing of time decides. Any number of replicas may run it at once.
pub async fn sweep_for_ever(pool: &PgPool, verify_within: Duration) -> Infallible {
    loop {
        if let Err(error) = sweep(pool, verify_within).await {
            tracing::warn!("cannot sweep remediations: {error}");
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}

async fn sweep(pool: &PgPool, verify_within: Duration) -> sqlx::Result<()> {
    let due: Vec<Uuid> = sqlx::query_scalar(
        "SELECT id FROM remediations WHERE state IN ('pending', 'approved', 'running') AND expires_at <= now()
         UNION SELECT remediation_id FROM targets WHERE deadline <= now()",
    )
    .fetch_all(pool)
    .await?;
    for id in due {
        let mut transaction = pool.begin().await?;
        lock(&mut transaction, &[id]).await?;
        sweep_one(&mut transaction, id, verify_within).await?;
        transaction.commit().await?;
    }
    Ok(())
}

async fn sweep_one(database: &mut PgConnection, id: Uuid, verify_within: Duration) -> sqlx::Result<()> {
    let has_expired = sqlx::query_scalar(
        "SELECT state IN ('pending', 'approved', 'running') AND expires_at <= now()
                AND EXISTS (SELECT FROM targets WHERE remediation_id = r.id AND state = 'queued')
         FROM remediations r WHERE id = $1",
    );
    if has_expired.bind(id).fetch_one(&mut *database).await? {
        end_early(database, audit::SERVER, id, RemediationState::Expired, json!({})).await?;
    }

    let abandoned = sqlx::query_scalar(
        "SELECT id FROM targets WHERE remediation_id = $1 AND state = 'claimed' AND deadline <= now()
         EXCEPT SELECT id FROM claimable_targets WHERE remediation_id = $1",
    );
    let abandoned: Vec<Uuid> = abandoned.bind(id).fetch_all(&mut *database).await?;
    let unknown = "the collector claimed it and gave no result, so the write may or may not have been made";
    finish(database, audit::SERVER, &abandoned, Outcome::Failed, Some(unknown)).await?;

    // Only a collector that was watching all along, and has spoken since, can vouch that nothing cleared.
    let still_stuck = sqlx::query_scalar(
        "SELECT t.id FROM targets t JOIN clusters c ON c.id = t.cluster_id
         WHERE t.remediation_id = $1 AND t.state = 'written'
           AND c.observing_since IS NOT NULL
           AND c.last_seen_at > greatest(t.deadline, c.observing_since + make_interval(secs => $2))",
    );
    let still_stuck: Vec<Uuid> =
        still_stuck.bind(id).bind(verify_within.as_secs_f64()).fetch_all(&mut *database).await?;
    finish(database, audit::SERVER, &still_stuck, Outcome::StillStuck, None).await?;
    conclude(database, audit::SERVER, &[id]).await
}
