//! Keeps how many Pods a cluster has run and deleted, by hour and by day.

use std::collections::HashMap;

use serde_json::json;
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_core::protocol::Exposure;

use super::sessions::Session;
use crate::collectors::domain;

/// Each session with the totals that its collector has reported.
pub async fn add(database: &mut PgConnection, all: &[(&Session, &[Exposure])]) -> sqlx::Result<()> {
    let (clusters, instances): (Vec<_>, Vec<_>) =
        all.iter().map(|(session, _)| (session.cluster, session.instance)).unzip();
    let stored = sqlx::query!(
        r#"SELECT cluster_id, totals AS "totals: Json<Vec<Exposure>>" FROM collector_totals
           WHERE cluster_id = ANY ($1) AND (cluster_id, instance) IN (SELECT * FROM unnest($1::uuid[], $2::uuid[]))"#,
        &clusters,
        &instances,
    );
    let stored = stored.map(|row| (row.cluster_id, row.totals.0)).fetch_all(&mut *database).await?;
    let (mut stored, mut grown) = (HashMap::<_, _>::from_iter(stored), Vec::new());
    for (Session { cluster, instance, now, .. }, reported) in all {
        let (totals, increases) = domain::add_up(stored.remove(cluster).unwrap_or_default(), reported.to_vec());
        if !increases.is_empty() {
            grown.push(
                json!({"cluster": cluster, "instance": instance, "at": now, "totals": totals, "increases": increases}),
            );
        }
    }
    if grown.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "WITH grown AS (SELECT * FROM jsonb_to_recordset($1)
                            AS g (cluster uuid, instance uuid, at timestamptz, totals jsonb, increases jsonb)),
         remembered AS (
             INSERT INTO collector_totals (cluster_id, instance, totals) SELECT cluster, instance, totals FROM grown
             ON CONFLICT (cluster_id, instance) DO UPDATE SET totals = excluded.totals, updated_at = now())
         INSERT INTO exposure AS e
         SELECT cluster, each.span, date_trunc(each.span, at, 'UTC'), kubernetes_version, kubelet_version, runtime_version,
                finished_batch_pods, deleted_pods, seconds_observed, at
         FROM grown, jsonb_populate_recordset(NULL::exposure, increases), (VALUES ('hour'), ('day')) each (span)
         ON CONFLICT ON CONSTRAINT exposure_pkey DO UPDATE SET
             finished_batch_pods = e.finished_batch_pods + excluded.finished_batch_pods,
             deleted_pods = e.deleted_pods + excluded.deleted_pods,
             seconds_observed = e.seconds_observed + excluded.seconds_observed,
             last_seen = excluded.last_seen",
        Json(grown) as _,
    )
    .execute(database)
    .await
    .map(drop)
}
