use std::sync::atomic::{AtomicI64, Ordering};

use sqlx::PgPool;
use unstick_core::cause::Cause;
use unstick_core::risk::RiskKind;

use crate::metrics::{METRICS, Metrics};

/// Read in the background, so that a scrape costs the database nothing.
pub async fn read_gauges(pool: &PgPool) -> sqlx::Result<()> {
    let rows = sqlx::query!(
        r#"SELECT gauge AS "gauge!", string_to_array(labels, ' ') AS "labels!", 0 AS "value!" FROM (VALUES
             ('clusters', 'live'), ('clusters', 'stale'), ('clusters', 'blind'),
             ('remediations', 'pending'),
             ('freezes', 'server'), ('freezes', 'person')) zeros (gauge, labels)
         UNION ALL SELECT 'clusters', ARRAY[state_of(c)], count(*) FROM clusters c WHERE NOT simulated GROUP BY 2
         UNION ALL SELECT 'truncated', '{}', coalesce(sum(c.truncated), 0)::bigint FROM clusters c
             WHERE c.truncated > 0 AND NOT simulated
         UNION ALL SELECT 'remediations', ARRAY[state], count(*) FROM remediations
             WHERE state IN ('pending', 'approved', 'running') GROUP BY 2
         UNION ALL SELECT 'remediations', '{halted}', count(*) FROM remediations
             WHERE halted_at > now() - interval '1 hour'
         UNION ALL SELECT 'freezes', ARRAY[CASE WHEN created_by IS NULL THEN 'server' ELSE 'person' END], count(*)
                   FROM active_freezes GROUP BY 2
         UNION ALL SELECT 'risks', ARRAY[CASE WHEN report ->> 'risk' = ANY ($1) THEN report ->> 'risk' ELSE 'other' END,
                                         is_accepted(r)::text], count(*)
                   FROM risks r JOIN clusters c ON c.id = r.cluster_id
                   WHERE ended_at IS NULL AND retired_at IS NULL AND NOT simulated GROUP BY 2
         UNION ALL SELECT 'notices', '{waiting}', count(*) FROM outbox WHERE state = 'waiting'
         UNION ALL SELECT 'notices', '{refused}', count(*) FROM retriable"#,
        &Vec::from_iter(RiskKind::KNOWN.iter().map(ToString::to_string)),
    )
    .map(|row| (row.gauge, row.labels, row.value))
    .fetch_all(pool)
    .await?;
    let Metrics { clusters, remediations, freezes, notices, risks, .. } = &*METRICS;
    let gauges = [
        ("clusters", clusters),
        ("remediations", remediations),
        ("freezes", freezes),
        ("notices", notices),
        ("risks", risks),
    ];
    for (name, gauge) in gauges {
        gauge.reset();
        rows.iter()
            .filter(|row| row.0 == name)
            .for_each(|(_, labels, value)| gauge.with_label_values(labels).add(*value));
    }
    METRICS.truncated_findings.set(rows.iter().filter(|row| row.0 == "truncated").map(|row| row.2).sum());
    read_findings(pool).await
}

/// Only after a change, since there can be very many.
async fn read_findings(pool: &PgPool) -> sqlx::Result<()> {
    static LAST_CHANGE: AtomicI64 = AtomicI64::new(-1);
    let change =
        sqlx::query_scalar!("SELECT CASE WHEN NOT EXISTS (SELECT FROM alert_changes) THEN changes END FROM vigil");
    let change = change.fetch_one(pool).await?;
    if change == Some(LAST_CHANGE.load(Ordering::Relaxed)) {
        return Ok(());
    }
    let rows = sqlx::query!(
        r#"SELECT CASE WHEN cause = ANY ($1) THEN cause ELSE 'other' END AS "cause!", severity::text AS "severity!",
                  findings AS "findings!"
           FROM (SELECT cause, severity, sum(open_findings)::bigint AS findings FROM incidents
                 WHERE state = 'open' AND cluster_id NOT IN (SELECT id FROM clusters WHERE simulated) GROUP BY 1, 2
                 UNION ALL SELECT 'other', 'low', 0) sums"#,
        &Vec::from_iter(Cause::KNOWN.iter().map(ToString::to_string)),
    )
    .fetch_all(pool)
    .await?;
    METRICS.findings.reset();
    rows.iter().for_each(|row| METRICS.findings.with_label_values(&[&row.cause, &row.severity]).add(row.findings));
    LAST_CHANGE.store(change.unwrap_or(-1), Ordering::Relaxed);
    Ok(())
}
