use std::collections::BTreeMap;

use chrono::{DateTime, Days, NaiveDate, TimeDelta, Utc};
use futures::TryStreamExt;
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_analysis::{Exposure, History, Site, Tally};
use unstick_core::api::{ClusterSelector, Observed};
use unstick_core::circumstances::Circumstances;
use uuid::Uuid;

use super::extent::{Extent, midnight};
use crate::http::{Error, Result};
use crate::scope::Scope;

/// Of tallies, and of exposure. They are all held in memory.
const MAX_ROWS: usize = 1_000_000;

#[derive(Clone, Copy, Default)]
pub struct Detail<'a> {
    pub cause: Option<&'a str>,
    pub exposure_by_day: bool,
}

pub struct Clusters {
    /// Sorted, and in the order of the sites.
    pub ids: Vec<Uuid>,
    sites: Vec<Site>,
}

#[derive(sqlx::FromRow)]
struct ExposureRow {
    cluster_id: Uuid,
    day: Option<NaiveDate>,
    kubernetes_version: Option<String>,
    kubelet_version: Option<String>,
    runtime_version: Option<String>,
    finished_batch_pods: i64,
    deleted_pods: i64,
    seconds_observed: i64,
    first_seen: DateTime<Utc>,
    last_seen: DateTime<Utc>,
}

impl Clusters {
    pub async fn selected(
        database: &mut PgConnection,
        scope: &Scope,
        selector: &ClusterSelector,
        simulated: Option<bool>,
    ) -> sqlx::Result<Self> {
        type Row = (Uuid, String, Json<BTreeMap<String, String>>, bool, Option<String>);
        let rows: Vec<Row> = sqlx::query_as(
            "SELECT id, name, labels, simulated, status ->> 'kubernetes_version' FROM clusters
             WHERE selects($1, name, labels) AND simulated = coalesce($2, simulated) ORDER BY id",
        )
        .bind(Json(selector))
        .bind(simulated)
        .fetch_all(database)
        .await?;
        let site =
            |(id, name, labels, simulated, version): Row| (id, Site { name, labels: labels.0, simulated, version });
        let (ids, sites) = rows.into_iter().filter(|(id, ..)| scope.has(*id)).map(site).unzip();
        Ok(Self { ids, sites })
    }

    pub async fn history(&self, database: &mut PgConnection, extent: Extent, detail: Detail<'_>) -> Result<History> {
        let tallies = self.tallies(database, extent, detail.cause).await?;
        let exposure = self.exposure(database, extent, detail.exposure_by_day).await?;
        if tallies.len().max(exposure.len()) > MAX_ROWS {
            return Err(Error::invalid(format!(
                "the range holds over {MAX_ROWS} daily records; ask for a shorter one, or for fewer clusters"
            )));
        }
        Ok(History { sites: self.sites.clone(), tallies, exposure })
    }

    fn site(&self, id: Uuid) -> usize {
        self.ids.binary_search(&id).expect("the query asks for these ids alone")
    }

    /// Whole days come from the tallies, and the parts of days at either end from the findings themselves.
    async fn tallies(
        &self,
        database: &mut PgConnection,
        extent: Extent,
        cause: Option<&str>,
    ) -> sqlx::Result<Vec<Tally>> {
        let first_day = midnight(extent.since - TimeDelta::nanoseconds(1)) + Days::new(1);
        let until = if extent.is_open_ended { midnight(extent.until) + Days::new(2) } else { extent.until };
        type Row = (Uuid, Uuid, NaiveDate, Json<Circumstances>, i64, i64, i64, i64);
        let tally = |(cluster, incident, day, circumstances, open, seconds_open, freed, seconds_to_free): Row| {
            let (site, circumstances) = (self.site(cluster), circumstances.0);
            Tally { site, incident, day, circumstances, open, seconds_open, freed, seconds_to_free }
        };
        let rows = sqlx::query_as(
            "SELECT cluster_id, incident_id, day, circumstances, open,
                    greatest(open * floor(extract(epoch FROM now()))::bigint - open_since, 0), freed, seconds_to_free
             FROM (SELECT cluster_id, incident_id, day, circumstances, open, open_since, freed, seconds_to_free FROM tallies
                   WHERE day >= ($3 AT TIME ZONE 'UTC')::date AND day < ($4 AT TIME ZONE 'UTC')::date
                   UNION ALL
                   SELECT cluster_id, incident_id, day, circumstances,
                          sum(open)::bigint, sum(open_since)::bigint, sum(freed)::bigint, sum(seconds_to_free)::bigint
                   FROM findings, tally_of(stuck_since, opened_at, resolved_at)
                   WHERE (opened_at >= $2 AND opened_at < least($3, $5)) OR (opened_at >= greatest($2, $4) AND opened_at < $5)
                   GROUP BY cluster_id, incident_id, day, circumstances) t
             WHERE cluster_id = ANY ($1) AND open + freed > 0 AND ($6::text IS NULL OR circumstances ->> 'cause' = $6) LIMIT $7",
        );
        let rows = rows.bind(&self.ids).bind(extent.since).bind(first_day).bind(midnight(until)).bind(until);
        rows.bind(cause).bind(MAX_ROWS as i64 + 1).fetch(database).map_ok(tally).try_collect().await
    }

    /// Every hour that the range touches counts whole.
    async fn exposure(&self, database: &mut PgConnection, extent: Extent, by_day: bool) -> sqlx::Result<Vec<Exposure>> {
        let exposure = |row: ExposureRow| Exposure {
            site: self.site(row.cluster_id),
            day: row.day,
            kubernetes_version: row.kubernetes_version,
            kubelet_version: row.kubelet_version,
            runtime_version: row.runtime_version,
            observed: Observed {
                finished_batch_pods: row.finished_batch_pods,
                deleted_pods: row.deleted_pods,
                seconds_observed: row.seconds_observed,
            },
            first_seen: row.first_seen,
            last_seen: row.last_seen,
        };
        let rows = sqlx::query_as(
            "SELECT cluster_id, CASE WHEN $4 THEN (hour AT TIME ZONE 'UTC')::date END AS day,
                    nullif(kubernetes_version, '') AS kubernetes_version, nullif(kubelet_version, '') AS kubelet_version,
                    nullif(runtime_version, '') AS runtime_version, sum(finished_batch_pods)::bigint AS finished_batch_pods,
                    sum(deleted_pods)::bigint AS deleted_pods, sum(seconds_observed)::bigint AS seconds_observed,
                    min(hour) AS first_seen, max(last_seen) AS last_seen
             FROM exposure e WHERE cluster_id = ANY ($1) AND hour >= date_trunc('hour', $2, 'UTC') AND hour < $3
             GROUP BY 1, 2, e.kubernetes_version, e.kubelet_version, e.runtime_version LIMIT $5",
        );
        let rows = rows.bind(&self.ids).bind(extent.since).bind(extent.until).bind(by_day).bind(MAX_ROWS as i64 + 1);
        rows.fetch(database).map_ok(exposure).try_collect().await
    }
}
