//! Keeps what collectors say of themselves and their clusters.

use serde_json::{Value, json};
use unstick_core::protocol::CollectorStatus;

use super::sessions::record;
use crate::access::domain::Collector;
use crate::events::store::Transaction;

const MOST_FORBIDDEN_GROUPS: usize = 100;

/// Each with its status as that is stored. The caller holds their clusters' locks.
pub async fn note(transaction: &mut Transaction, all: &[(&Collector, &CollectorStatus, &Value)]) -> sqlx::Result<()> {
    let row = |(collector, status, stored): &(&Collector, &CollectorStatus, &Value)| {
        let kinds = status.blind_spots.iter().map(|spot| &spot.kind);
        let forbidden = kinds.filter(|kind| kind.starts_with("*.") && kind.len() <= 255).take(MOST_FORBIDDEN_GROUPS);
        json!({"id": collector.cluster_id, "status": stored, "observing": status.observing, "at": collector.simulated_at,
               "forbidden": Vec::from_iter(forbidden), "version": status.kubernetes_version})
    };
    // A collector that has just started does not know the version yet, so the last one stands.
    let upgraded = sqlx::query!(
        "WITH said AS (
             SELECT id, status, observing, coalesce(at, now()) AS at, forbidden, version, coalesce(seen_at, at) AS seen_at
             FROM ROWS FROM (jsonb_to_recordset($2) AS (id uuid, status jsonb, observing boolean, at timestamptz,
                                                        forbidden text[], version text),
                             unnest($3::timestamptz[])) AS s (id, status, observing, at, forbidden, version, seen_at)),
         was_blind AS (
             INSERT INTO cluster_gaps SELECT id, coalesce(last_observed_at, enrolled_at), at
             FROM clusters c JOIN said USING (id) WHERE c.id = ANY ($1) AND c.status -> 'observing' = 'false'
             ON CONFLICT (cluster_id, since) DO UPDATE SET until = excluded.until),
         noted AS (
             UPDATE clusters c SET status = c.status || jsonb_strip_nulls(said.status), last_seen_at = now(),
                 last_observed_at = CASE WHEN observing THEN at ELSE last_observed_at END,
                 forbidden_until = CASE WHEN forbidden = '{}' THEN forbidden_until ELSE (
                     SELECT jsonb_object_agg(key, value) FROM (
                         SELECT * FROM jsonb_each(forbidden_until || (SELECT jsonb_object_agg(kind, at) FROM unnest(forbidden) kind))
                         ORDER BY value DESC LIMIT 1000) latest) END,
                 stale_at = now() + session_patience, session_lease_until = now() + session_patience,
                 observing_since = CASE WHEN NOT observing THEN NULL
                                        WHEN stale_at > now() THEN coalesce(observing_since, now())
                                        ELSE now() END
             FROM said WHERE c.id = said.id AND c.id = ANY ($1))
         INSERT INTO cluster_versions (cluster_id, since, version)
         SELECT id, greatest(least(seen_at, clock_timestamp()), last.since + interval '1 microsecond'), said.version
         FROM said LEFT JOIN LATERAL (SELECT * FROM cluster_versions WHERE cluster_id = said.id
                                      ORDER BY since DESC LIMIT 1) last ON true
         WHERE said.version IS NOT NULL AND said.version IS DISTINCT FROM last.version
         RETURNING cluster_id, version",
        &Vec::from_iter(all.iter().map(|(collector, ..)| collector.cluster_id)),
        Value::from_iter(all.iter().map(row)),
        Vec::from_iter(all.iter().map(|(_, status, _)| status.version_seen_at)) as _,
    )
    .fetch_all(&mut **transaction)
    .await?;
    for (collector, ..) in all {
        if let Some(seen) = upgraded.iter().find(|seen| seen.cluster_id == collector.cluster_id) {
            record(transaction, collector, "cluster.version-seen", json!({"version": seen.version}));
        }
    }
    Ok(())
}
