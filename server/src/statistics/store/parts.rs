//! Reads records from the tables themselves. A row's `site` is its cluster's number.

use std::ops::Range;

use chrono::{DateTime, Utc};
use futures::TryStreamExt;
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_analysis::Tally;
use unstick_analysis::records::{Hour, Owner, Recorder, Records};
use unstick_core::api::Observed;
use unstick_core::circumstances::Circumstances;
use uuid::Uuid;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Part {
    Tallies,
    /// Tallies by hour and by owner.
    Findings,
    DailyExposure,
    HourlyExposure,
}

/// Which rows of a part to read.
#[derive(Clone)]
pub struct Rows<'a> {
    pub times: Range<DateTime<Utc>>,
    /// `None` for all.
    pub clusters: Option<&'a [Uuid]>,
    pub only_open: bool,
    /// Otherwise the hours of a day's exposure are added up.
    pub keeps_hours: bool,
    /// Otherwise findings have no owner, which is quicker.
    pub keeps_owners: bool,
}

struct TallyRow {
    number: i32,
    incident_id: Uuid,
    at: DateTime<Utc>,
    circumstances: Json<Circumstances>,
    owner: Option<Json<Owner>>,
    open: i64,
    open_since: i64,
    freed: i64,
    seconds_to_free: i64,
}

/// The rows of one combination of versions, as columns, which are read far sooner.
struct ExposureRows {
    versions: Vec<String>,
    numbers: Vec<i32>,
    starts: Vec<DateTime<Utc>>,
    finished_batch_pods: Vec<i64>,
    deleted_pods: Vec<i64>,
    seconds_observed: Vec<i64>,
    first_seen: Vec<DateTime<Utc>>,
    last_seen: Vec<DateTime<Utc>>,
}

impl Part {
    /// The table whose changes outdate it.
    pub fn source(self) -> &'static str {
        if matches!(self, Self::Tallies | Self::Findings) { "tallies" } else { "exposure" }
    }

    /// The start of the first day from this one on that has rows.
    pub async fn next_day(
        self,
        database: &mut PgConnection,
        from: DateTime<Utc>,
    ) -> sqlx::Result<Option<DateTime<Utc>>> {
        sqlx::query_scalar!(
            "SELECT CASE WHEN $2 = 'tallies'
                 THEN (SELECT min(day) FROM tallies WHERE day >= ($1::timestamptz AT TIME ZONE 'UTC')::date)::timestamp
                     AT TIME ZONE 'UTC'
                 ELSE (SELECT min(start) FROM exposure WHERE span = 'day' AND start >= $1) END",
            from,
            self.source(),
        )
        .fetch_one(database)
        .await
    }

    pub async fn read(self, database: &mut PgConnection, rows: Rows<'_>) -> sqlx::Result<Records> {
        let Rows { times: Range { start, end }, clusters, only_open, keeps_hours, keeps_owners } = rows;
        let mut recorder = Recorder::default();
        match self {
            Self::Tallies => {
                let query = sqlx::query_as!(
                    TallyRow,
                    r#"SELECT number, incident_id, day::timestamp AT TIME ZONE 'UTC' AS "at!",
                              circumstances AS "circumstances: _", NULL::jsonb AS "owner: _",
                              open, open_since, freed, seconds_to_free
                       FROM tallies JOIN clusters c ON c.id = cluster_id
                       WHERE day >= ($1::timestamptz AT TIME ZONE 'UTC')::date
                         AND day < ($2::timestamptz AT TIME ZONE 'UTC')::date
                         AND ($3::uuid[] IS NULL OR cluster_id = ANY ($3)) AND (open > 0 OR NOT $4)"#,
                    start,
                    end,
                    clusters,
                    only_open,
                );
                query.fetch(database).try_fold(&mut recorder, async |all, row| Ok(row.add_to(all))).await?;
            }
            Self::Findings => {
                let query = sqlx::query_as!(
                    TallyRow,
                    r#"SELECT number, incident_id, at AS "at!", circumstances AS "circumstances: _",
                              CASE WHEN $5 THEN jsonb_build_object('namespace', namespace, 'team', team,
                                                                   'workload', workload, 'holds', holds)
                                   ELSE '{}' END AS "owner: _",
                              open AS "open!", open_since AS "open_since!", freed AS "freed!",
                              seconds_to_free AS "seconds_to_free!"
                       FROM (SELECT cluster_id, incident_id, date_trunc('hour', opened_at, 'UTC') AS at, circumstances,
                                    whose ->> 'namespace' AS namespace, whose ->> 'team' AS team,
                                    whose ->> 'workload' AS workload,
                                    sum_holds(whose -> 'holds') FILTER (WHERE resolved_at IS NULL) AS holds,
                                    sum(open)::bigint AS open, sum(open_since)::bigint AS open_since,
                                    sum(freed)::bigint AS freed, sum(seconds_to_free)::bigint AS seconds_to_free
                             FROM (SELECT cluster_id, incident_id, circumstances, stuck_since, opened_at, resolved_at,
                                          CASE WHEN $5 THEN owner_of(f) END AS whose FROM findings f
                                   WHERE opened_at >= $1 AND opened_at < $2 AND (resolved_at IS NULL OR NOT $4)
                                     AND ($3::uuid[] IS NULL OR cluster_id = ANY ($3)) OFFSET 0) found,
                                  tally_of(stuck_since, opened_at, resolved_at)
                             GROUP BY 1, 2, 3, 4, 5, 6, 7) sums
                       JOIN clusters c ON c.id = cluster_id"#,
                    start,
                    end,
                    clusters,
                    only_open,
                    keeps_owners,
                );
                query.fetch(database).try_fold(&mut recorder, async |all, row| Ok(row.add_to(all))).await?;
            }
            Self::DailyExposure | Self::HourlyExposure => {
                let query = sqlx::query_as!(
                    ExposureRows,
                    r#"WITH own AS NOT MATERIALIZED (
                           SELECT * FROM exposure WHERE span = $4 AND start >= $1 AND start < $2
                                                    AND ($3::uuid[] IS NULL OR cluster_id = ANY ($3)))
                       SELECT ARRAY[kubernetes, kubelet, runtime] AS "versions!", array_agg(number) AS "numbers!",
                              array_agg(start) AS "starts!", array_agg(finished) AS "finished_batch_pods!",
                              array_agg(deleted) AS "deleted_pods!", array_agg(seconds) AS "seconds_observed!",
                              array_agg(first_seen) AS "first_seen!", array_agg(last_seen) AS "last_seen!"
                       FROM (SELECT cluster_id, kubernetes_version, kubelet_version, runtime_version, start,
                                    finished_batch_pods, deleted_pods, seconds_observed, last_seen, last_seen
                             FROM own WHERE NOT $5
                             UNION ALL
                             SELECT cluster_id, kubernetes_version, kubelet_version, runtime_version, min(start),
                                    sum(finished_batch_pods)::bigint, sum(deleted_pods)::bigint,
                                    sum(seconds_observed)::bigint, min(last_seen), max(last_seen)
                             FROM own WHERE $5 GROUP BY 1, 2, 3, 4)
                           e (cluster, kubernetes, kubelet, runtime, start, finished, deleted, seconds, first_seen, last_seen)
                       JOIN clusters c ON c.id = cluster GROUP BY kubernetes, kubelet, runtime"#,
                    start,
                    end,
                    clusters,
                    if self == Self::DailyExposure { "day" } else { "hour" },
                    self == Self::HourlyExposure && !keeps_hours,
                );
                query.fetch(database).try_fold(&mut recorder, async |all, rows| Ok(rows.add_to(all))).await?;
            }
        }
        Ok(recorder.finish())
    }
}

impl TallyRow {
    fn add_to(self, recorder: &mut Recorder) -> &mut Recorder {
        let tally = Tally {
            site: self.number as usize,
            incident: self.incident_id,
            day: self.at.date_naive(),
            circumstances: self.circumstances.0,
            open: self.open,
            seconds_open: -self.open_since,
            freed: self.freed,
            seconds_to_free: self.seconds_to_free,
        };
        recorder.add_tally(Hour::of(self.at), tally, self.owner.map(|owner| owner.0));
        recorder
    }
}

impl ExposureRows {
    fn add_to(self, recorder: &mut Recorder) -> &mut Recorder {
        let row = |index: usize| {
            let observed = Observed {
                finished_batch_pods: self.finished_batch_pods[index],
                deleted_pods: self.deleted_pods[index],
                seconds_observed: self.seconds_observed[index],
            };
            let seen = [self.first_seen[index], self.last_seen[index]];
            (self.numbers[index] as usize, Hour::of(self.starts[index]), observed, seen)
        };
        let versions = [0, 1, 2].map(|index| Some(self.versions[index].clone()).filter(|version| !version.is_empty()));
        recorder.add_exposure(versions, (0..self.numbers.len()).map(row));
        recorder
    }
}
