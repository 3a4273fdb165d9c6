//! Forgets the detail of what ended long ago. Tallies, remediations and the audit log stay.

use std::time::Duration;

use chrono::{DateTime, Utc};
use sqlx::PgPool;

/// Each is run until it changes nothing, in steps that hold their locks briefly. `$1` is the horizon.
const STEPS: [&str; 9] = [
    "DELETE FROM findings WHERE id IN (
         SELECT id FROM findings f WHERE opened_at < $1 AND resolved_at < $1
           AND NOT EXISTS (SELECT FROM targets WHERE finding_id = f.id AND state <> 'done') LIMIT 5000 FOR UPDATE SKIP LOCKED)",
    // A silence passes from an incident to its recurrence.
    "DELETE FROM incidents WHERE id IN (
         SELECT id FROM incidents i WHERE resolved_at < $1 AND (silenced_until > now()) IS NOT TRUE
           AND NOT EXISTS (SELECT FROM findings WHERE incident_id = i.id) ORDER BY id LIMIT 1000 FOR UPDATE SKIP LOCKED)",
    "DELETE FROM copies WHERE target_id IN (
         SELECT id FROM copies JOIN targets ON id = target_id WHERE state = 'done' AND begun_at < $1 LIMIT 5000)",
    "WITH oldest AS (SELECT date_trunc('day', min(hour), 'UTC') AS day FROM exposure
                     WHERE hour < $1 AND hour <> date_trunc('day', hour, 'UTC')),
          hours AS (DELETE FROM exposure USING oldest WHERE hour > day AND hour < day + interval '24 hours' RETURNING *)
     INSERT INTO exposure AS e
     SELECT cluster_id, day, kubernetes_version, kubelet_version, runtime_version,
            sum(finished_batch_pods), sum(deleted_pods), sum(seconds_observed), sum(node_seconds), max(last_seen)
     FROM hours GROUP BY 1, 2, 3, 4, 5
     ON CONFLICT ON CONSTRAINT exposure_pkey DO UPDATE SET
         finished_batch_pods = e.finished_batch_pods + excluded.finished_batch_pods,
         deleted_pods = e.deleted_pods + excluded.deleted_pods,
         seconds_observed = e.seconds_observed + excluded.seconds_observed,
         node_seconds = e.node_seconds + excluded.node_seconds, last_seen = greatest(e.last_seen, excluded.last_seen)",
    "DELETE FROM reports WHERE created_at < $1",
    "DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE delivered_at < $1 LIMIT 5000)",
    "DELETE FROM tokens WHERE is_session AND expires_at < $1",
    "DELETE FROM idempotency_keys WHERE created_at < $1",
    // A collector that returns from a long outage must not have its totals counted again.
    "DELETE FROM collector_totals t USING clusters c WHERE c.id = cluster_id AND instance <> session_instance AND updated_at < $1",
];

pub async fn prune(pool: &PgPool, keep: Option<Duration>) -> sqlx::Result<()> {
    let Some(keep) = keep else { return Ok(()) };
    // The horizon moves first, so that no reader looks for findings that are gone.
    let horizon: DateTime<Utc> = sqlx::query_scalar(
        "WITH kept AS (SELECT date_trunc('day', now() - make_interval(secs => $1), 'UTC') AS since)
         UPDATE pruning SET horizon = greatest(horizon, since) FROM kept RETURNING since",
    )
    .bind(keep.as_secs_f64())
    .fetch_one(pool)
    .await?;
    for step in STEPS {
        while sqlx::query(step).bind(horizon).execute(pool).await?.rows_affected() > 0 {}
    }
    Ok(())
}
