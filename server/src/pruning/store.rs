//! Forgets what ended long ago. Each step is run until it changes nothing, and holds its locks briefly.

use std::time::Duration;

use chrono::{DateTime, Utc};
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{PgPool, Postgres};

use crate::settings::HistorySettings;

type Step = fn(DateTime<Utc>) -> Query<'static, Postgres, PgArguments>;

const DETAIL: &[Step] = &[
    |horizon| {
        sqlx::query!("DELETE FROM findings WHERE id IN (
         SELECT id FROM findings f WHERE opened_at < $1 AND resolved_at < $1
           AND NOT EXISTS (SELECT FROM targets WHERE finding_id = f.id AND state <> 'done') LIMIT 5000 FOR UPDATE SKIP LOCKED)", horizon)
    },
    // A silence passes from an incident to its recurrence.
    |horizon| {
        sqlx::query!("DELETE FROM incidents WHERE id IN (
         SELECT id FROM incidents i WHERE resolved_at < $1 AND (silenced_until > now()) IS NOT TRUE
           AND NOT EXISTS (SELECT FROM scoped_triage WHERE incident_id = i.id AND silenced_until > now())
           AND NOT EXISTS (SELECT FROM findings WHERE incident_id = i.id) ORDER BY id LIMIT 1000 FOR UPDATE SKIP LOCKED)", horizon)
    },
    |horizon| {
        sqlx::query!(
            "DELETE FROM copies WHERE target_id IN (
         SELECT id FROM copies JOIN targets ON id = target_id WHERE state = 'done' AND saved_at < $1 LIMIT 5000)",
            horizon
        )
    },
    |horizon| {
        sqlx::query!(
            "DELETE FROM exposure WHERE span = 'hour'
                 AND start = (SELECT min(start) FROM exposure WHERE span = 'hour' AND start < $1)",
            horizon
        )
    },
    |horizon| {
        sqlx::query!(
            "DELETE FROM packed_days WHERE part IN ('findings', 'hourly-exposure') AND day < ($1::timestamptz AT TIME ZONE 'UTC')::date",
            horizon
        )
    },
    |horizon| sqlx::query!("DELETE FROM replicas WHERE looked_at < $1", horizon),
    |horizon| sqlx::query!("DELETE FROM reports WHERE created_at < $1", horizon),
    // These go first, or one that a delivered notice has overtaken could be retried.
    |horizon| {
        sqlx::query!("DELETE FROM outbox WHERE state = 'refused' AND (notice ->> 'at')::timestamptz < $1", horizon)
    },
    |horizon| {
        sqlx::query!(
            "DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE delivered_at < $1 LIMIT 5000)",
            horizon
        )
    },
    |horizon| sqlx::query!("DELETE FROM tokens WHERE is_session AND expires_at < $1", horizon),
    |horizon| sqlx::query!("DELETE FROM idempotency_keys WHERE created_at < $1", horizon),
    // A collector that returns from a long outage must not have its totals counted again.
    |horizon| {
        sqlx::query!(
            "DELETE FROM collector_totals t USING clusters c
             WHERE c.id = cluster_id AND instance <> session_instance AND updated_at < $1",
            horizon
        )
    },
];

const STATISTICS: &[Step] = &[
    // A finding that is still there can change its tally.
    |horizon| {
        sqlx::query!(
            "WITH old AS (
                 DELETE FROM tallies WHERE (day, incident_id, digest) IN (
                     SELECT day, incident_id, digest FROM tallies t WHERE day < ($1::timestamptz AT TIME ZONE 'UTC')::date
                       AND NOT EXISTS (SELECT FROM findings WHERE incident_id = t.incident_id AND opened_at < $1) LIMIT 5000)
                 RETURNING day, cluster_id)
             INSERT INTO changed_days AS c (source, day, cluster_id) SELECT DISTINCT 'tallies', day, cluster_id FROM old
             ON CONFLICT (source, day, cluster_id) DO UPDATE SET changes = c.changes + 1",
            horizon
        )
    },
    |horizon| {
        sqlx::query!(
            "DELETE FROM exposure WHERE span = 'day'
                 AND start = (SELECT min(start) FROM exposure WHERE span = 'day' AND start < $1)",
            horizon
        )
    },
    |horizon| {
        sqlx::query!(
            "WITH unpacked AS (DELETE FROM packed_days WHERE day < ($1::timestamptz AT TIME ZONE 'UTC')::date AND (
                 part <> 'tallies' OR ('tallies', day) IN (SELECT source, day FROM changed_days)))
             DELETE FROM changed_days WHERE day < ($1 AT TIME ZONE 'UTC')::date",
            horizon
        )
    },
    |horizon| sqlx::query!("DELETE FROM cluster_gaps WHERE until < $1", horizon),
    |horizon| sqlx::query!("DELETE FROM retention_counts WHERE counted_at < $1", horizon),
    |horizon| {
        sqlx::query!(
            "DELETE FROM cluster_versions v WHERE EXISTS (
                 SELECT FROM cluster_versions WHERE cluster_id = v.cluster_id AND since > v.since AND since < $1)",
            horizon
        )
    },
];

const REMEDIATIONS: &[Step] = &[
    // A policy's budget counts its plans, and no policy asks again for what a person has rejected or cancelled.
    |horizon| {
        sqlx::query!(
            "WITH old AS (
                 SELECT id FROM remediations r
                 WHERE requested_at < $1 AND state NOT IN ('pending', 'approved', 'running')
                   AND NOT EXISTS (SELECT FROM targets WHERE remediation_id = r.id AND state <> 'done')
                   AND NOT EXISTS (SELECT FROM remediations WHERE replaces = r.id)
                   AND NOT EXISTS (SELECT FROM policies WHERE incident ->> 'remediation_id' = r.id::text)
                   AND NOT EXISTS (
                       SELECT FROM policies WHERE id = r.policy_id AND state IN ('pending', 'active', 'stopped')
                         AND (r.state IN ('rejected', 'cancelled') OR r.requested_at > now() - make_interval(secs => budget_seconds)))
                   AND NOT (state IN ('rejected', 'cancelled') AND (policy_id IS NULL OR EXISTS (
                       SELECT FROM targets t LEFT JOIN findings own ON own.id = t.finding_id
                       JOIN findings f ON f.cluster_id = t.cluster_id AND f.uid IN (t.uid, own.uid)
                       WHERE remediation_id = r.id AND f.resolved_at IS NULL)))
                 LIMIT 20 FOR UPDATE SKIP LOCKED),
             targets AS (DELETE FROM targets WHERE remediation_id IN (SELECT id FROM old) RETURNING id),
             copies AS (DELETE FROM copies WHERE target_id IN (SELECT id FROM targets)),
             approvals AS (DELETE FROM approvals WHERE subject IN (SELECT id FROM old)),
             void_approvals AS (DELETE FROM void_approvals WHERE subject IN (SELECT id FROM old))
             DELETE FROM remediations WHERE id IN (SELECT id FROM old)",
            horizon
        )
    },
    // `apply` goes by the last policy of a name, and would make an ended one again.
    |horizon| {
        sqlx::query!(
            "WITH old AS (SELECT id FROM policies p WHERE ends_at < $1 AND state NOT IN ('pending', 'active', 'stopped')
                            AND (incident IS NOT NULL OR EXISTS (SELECT FROM policies WHERE name = p.name AND id > p.id))
                            AND NOT EXISTS (SELECT FROM remediations WHERE policy_id = p.id) LIMIT 100 FOR UPDATE SKIP LOCKED),
             sweeps AS (DELETE FROM retention_sweeps WHERE policy_id IN (SELECT id FROM old)),
             approvals AS (DELETE FROM approvals WHERE subject IN (SELECT id FROM old)),
             void_approvals AS (DELETE FROM void_approvals WHERE subject IN (SELECT id FROM old))
             DELETE FROM policies WHERE id IN (SELECT id FROM old)",
            horizon
        )
    },
    |horizon| sqlx::query!("DELETE FROM freezes WHERE least(lifted_at, until) < $1", horizon),
];

const WITH_AUDIT_LOG: &[Step] = &[
    // A revoked credential of a cluster bars the join tokens from before it, so it stays while one of those is live.
    |horizon| {
        sqlx::query!(
            "DELETE FROM tokens t WHERE least(revoked_at, expires_at) < $1
               AND (principal_id IS NULL OR created_by IS NOT NULL OR is_session)
               AND NOT EXISTS (SELECT FROM join_tokens j WHERE t.cluster_id IS NOT NULL AND j.created_at <= t.revoked_at
                                 AND j.revoked_at IS NULL AND j.expires_at > now())",
            horizon
        )
    },
    |horizon| sqlx::query!("DELETE FROM join_tokens WHERE least(revoked_at, expires_at) < $1", horizon),
    |horizon| {
        sqlx::query!("DELETE FROM outbox WHERE state = 'waiting' AND (notice ->> 'at')::timestamptz < $1", horizon)
    },
];

pub async fn prune(pool: &PgPool, settings: &HistorySettings) -> sqlx::Result<()> {
    let HistorySettings { detail, statistics, remediations, audit, .. } = *settings;
    if let Some(horizon) = horizon(pool, detail).await? {
        // The horizon moves first, so that no reader looks for findings that are gone.
        sqlx::query!("UPDATE pruning SET horizon = greatest(horizon, $1)", horizon).execute(pool).await?;
        run(pool, DETAIL, horizon).await?;
    }
    for (keep, steps) in [(statistics, STATISTICS), (remediations, REMEDIATIONS), (audit, WITH_AUDIT_LOG)] {
        if let Some(horizon) = horizon(pool, keep).await? {
            run(pool, steps, horizon).await?;
        }
    }
    Ok(())
}

async fn run(pool: &PgPool, steps: &[Step], horizon: DateTime<Utc>) -> sqlx::Result<()> {
    for step in steps {
        while step(horizon).execute(pool).await?.rows_affected() > 0 {}
    }
    Ok(())
}

async fn horizon(pool: &PgPool, keep: Option<Duration>) -> sqlx::Result<Option<DateTime<Utc>>> {
    sqlx::query_scalar!(
        "SELECT date_trunc('day', now() - make_interval(secs => $1), 'UTC')",
        keep.map(|keep| keep.as_secs_f64())
    )
    .fetch_one(pool)
    .await
}
