//! Turns a collector's running totals into increases by hour and by day.

use std::collections::BTreeMap;

use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_core::protocol::Exposure;
use uuid::Uuid;

use super::sessions::Session;
use crate::http::{Error, Result};

const MAX_ROWS: usize = 1000;
const MAX_VERSION_BYTES: usize = 200;
/// Far above any real total, and far below what a sum of them would overflow.
const MAX_COUNT: u64 = 1 << 44;

fn versions(row: &Exposure) -> [String; 3] {
    [row.kubernetes_version.clone(), row.kubelet_version.clone(), row.runtime_version.clone()]
}

fn counts(row: &mut Exposure) -> [&mut u64; 3] {
    [&mut row.finished_batch_pods, &mut row.deleted_pods, &mut row.seconds_observed]
}

pub async fn add(database: &mut PgConnection, cluster: Uuid, session: &Session, reported: Vec<Exposure>) -> Result<()> {
    if reported.len() > MAX_ROWS {
        return Err(Error::invalid(format!("counts: expected at most {MAX_ROWS}")));
    }
    let stored: Option<Json<Vec<Exposure>>> =
        sqlx::query_scalar("SELECT totals FROM collector_totals WHERE cluster_id = $1 AND instance = $2")
            .bind(cluster)
            .bind(session.instance)
            .fetch_optional(&mut *database)
            .await?;
    let mut totals: BTreeMap<_, _> =
        stored.into_iter().flat_map(|rows| rows.0).map(|row| (versions(&row), row)).collect();
    let reported: BTreeMap<_, _> = reported.into_iter().map(|row| (versions(&row), row)).collect();

    let mut increases = Vec::new();
    // A Node can call its version anything, and one odd row must not cost the cluster its heartbeat.
    let is_storable =
        |key: &[String; 3]| key.iter().all(|version| version.len() <= MAX_VERSION_BYTES && !version.contains('\0'));
    for (key, mut row) in reported.into_iter().filter(|(key, _)| is_storable(key)) {
        let total = totals.entry(key).or_insert_with(|| {
            let mut zero = row.clone();
            counts(&mut zero).into_iter().for_each(|count| *count = 0);
            zero
        });
        // A heartbeat that was overtaken has lower totals, and adds nothing.
        for (count, total) in counts(&mut row).into_iter().zip(counts(total)) {
            *count = (*count).min(MAX_COUNT).saturating_sub(*total);
            *total += *count;
        }
        if counts(&mut row).iter().any(|count| **count > 0) {
            increases.push(row);
        }
    }
    if increases.is_empty() {
        return Ok(());
    }
    sqlx::query(
        "WITH remembered AS (
             INSERT INTO collector_totals (cluster_id, instance, totals) VALUES ($1, $2, $3)
             ON CONFLICT (cluster_id, instance) DO UPDATE SET totals = excluded.totals, updated_at = now())
         INSERT INTO exposure AS e
         SELECT $1, each.span, date_trunc(each.span, $5, 'UTC'), kubernetes_version, kubelet_version, runtime_version,
                finished_batch_pods, deleted_pods, seconds_observed, $5
         FROM jsonb_populate_recordset(NULL::exposure, $4), (VALUES ('hour'), ('day')) each (span)
         ON CONFLICT ON CONSTRAINT exposure_pkey DO UPDATE SET
             finished_batch_pods = e.finished_batch_pods + excluded.finished_batch_pods,
             deleted_pods = e.deleted_pods + excluded.deleted_pods,
             seconds_observed = e.seconds_observed + excluded.seconds_observed,
             last_seen = excluded.last_seen",
    )
    .bind(cluster)
    .bind(session.instance)
    .bind(Json(totals.values().collect::<Vec<_>>()))
    .bind(Json(increases))
    .bind(session.now)
    .execute(database)
    .await?;
    Ok(())
}
