//! Packs each past day into a few values, since Postgres takes far longer over its rows.
//!
//! No lock is needed against those who change a past day: their triggers note the cluster in `changed_days`, and a
//! note is removed only if it has not changed since before the day was read.

use std::time::{Duration, Instant};

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use sqlx::{Executor, PgPool};

use super::history::{OWN_PLANS, horizon};
use super::parts::{Part, Rows};

/// Well under the time that a background task has. The next run goes on.
const LONGEST_RUN: Duration = Duration::from_secs(90);
/// Older ones are read from the tables.
const MOST_DAYS: i32 = 800;
/// A day is packed again once so many clusters have changed it, or after an hour.
const MOST_CHANGED: i64 = 50;

pub async fn pack(pool: &PgPool) -> sqlx::Result<()> {
    // A transaction that began before midnight notes no change, and has ended ten minutes later.
    let due = sqlx::query!(
        r#"SELECT day AS "day!", source AS "source!"
           FROM generate_series(1, $1) age, (VALUES ('tallies', 'tallies'), ('exposure', 'daily-exposure')) kinds (source, first),
                LATERAL (SELECT ((now() - interval '10 minutes') AT TIME ZONE 'UTC')::date - age AS day) d
           WHERE CASE WHEN (source, day) IN (SELECT source, day FROM changed_days GROUP BY 1, 2
                                             HAVING count(*) >= $2 OR min(since) < now() - interval '1 hour') THEN true
                      WHEN (first, day) IN (SELECT part, day FROM packed_days) THEN false
                      WHEN source = 'tallies' THEN (SELECT min(t.day) FROM tallies t WHERE t.day >= d.day) = day
                      ELSE (SELECT min(start) FROM exposure WHERE span = 'day' AND start >= day::timestamp AT TIME ZONE 'UTC')
                               = day::timestamp AT TIME ZONE 'UTC' END
           ORDER BY 1 DESC"#,
        MOST_DAYS,
        MOST_CHANGED,
    );
    let began = Instant::now();
    for due in due.fetch_all(pool).await? {
        if began.elapsed() > LONGEST_RUN || !pack_day(pool, due.day, &due.source).await? {
            break;
        }
    }
    Ok(())
}

/// Returns false if another replica is packing.
async fn pack_day(pool: &PgPool, day: NaiveDate, source: &str) -> sqlx::Result<bool> {
    let mut transaction = pool.begin().await?;
    transaction.execute(OWN_PLANS).await?;
    let has_turn = sqlx::query_scalar!(r#"SELECT pg_try_advisory_xact_lock(hashtext('unstick pack')) AS "has_turn!""#);
    if !has_turn.fetch_one(&mut *transaction).await? {
        return Ok(false);
    }
    let notes =
        sqlx::query!("SELECT cluster_id, changes FROM changed_days WHERE source = $1 AND day = $2", source, day);
    let notes = notes.map(|note| (note.cluster_id, note.changes)).fetch_all(&mut *transaction).await?;
    let (clusters, changes): (Vec<_>, Vec<_>) = notes.into_iter().unzip();

    let start = day.and_time(NaiveTime::MIN).and_utc();
    let rows = Rows {
        times: start..start + TimeDelta::days(1),
        clusters: None,
        only_open: false,
        keeps_hours: true,
        keeps_owners: true,
    };
    let [whole, fine] = match source == Part::Tallies.source() {
        true => [Part::Tallies, Part::Findings],
        false => [Part::DailyExposure, Part::HourlyExposure],
    };
    let names: [&str; 2] = [whole.into(), fine.into()];
    sqlx::query!("DELETE FROM packed_days WHERE part = ANY ($1) AND day = $2", names as _, day)
        .execute(&mut *transaction)
        .await?;
    let is_pruned = start < horizon(&mut transaction).await?;
    for part in [whole].into_iter().chain((!is_pruned).then_some(fine)) {
        let records = part.read(&mut transaction, rows.clone()).await?.to_bytes();
        sqlx::query!("INSERT INTO packed_days VALUES ($1, $2, $3)", <&str>::from(part), day, records)
            .execute(&mut *transaction)
            .await?;
    }
    sqlx::query!(
        "DELETE FROM changed_days WHERE source = $1 AND day = $2 AND cluster_id IN (
             SELECT cluster_id FROM changed_days WHERE source = $1 AND day = $2
               AND (cluster_id, changes) IN (SELECT * FROM unnest($3::uuid[], $4::bigint[])) FOR UPDATE SKIP LOCKED)",
        source,
        day,
        &clusters,
        &changes,
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await.map(|()| true)
}
