//! The clusters and the time that a question is about, and their records.

use std::collections::{BTreeMap, HashSet};

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;
use sqlx::types::Json;
use sqlx::{Connection, Executor, PgConnection};
use tokio::sync::mpsc;
use unstick_analysis::records::{Filter, Gatherer, Records};
use unstick_analysis::{Cluster, History};
use unstick_core::api::{ClusterSelector, FindingState, ObjectSelector};
use uuid::Uuid;

use super::reading::Reading;
use super::work_out;
use crate::error::{Error, Result};
use crate::filters::domain::time_parameter;
use crate::scope::domain::{Scope, as_filter};
use crate::statistics::domain::{Extent, Question, midnight};

/// Of the tallies in a history, and of the groups in a count. They are all held in memory.
pub(super) const MAX_ROWS: usize = 1_000_000;
/// A plan that Postgres kept from a question about one cluster would take minutes for the fleet.
pub(super) const OWN_PLANS: &str =
    "SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL statement_timeout = '2min'";

pub struct Clusters {
    /// Sorted, and in the order of the two that follow.
    pub ids: Vec<Uuid>,
    numbers: Vec<usize>,
    sites: Vec<Cluster>,
    fleet_size: usize,
    /// Those of their objects that count.
    objects: ObjectSelector,
}

impl Question {
    /// With no `since`, it goes back `usual_days` from the end, as a report does, or to the oldest open finding if only
    /// those count.
    pub async fn ask(
        self,
        database: &mut PgConnection,
        scope: &Scope,
        usual_days: i64,
        filter: &Filter,
        with_names: bool,
    ) -> Result<(Extent, Clusters)> {
        let now = Utc::now();
        let until = self.until.as_deref().map(|text| time_parameter("until", text, now)).transpose()?;
        let since = self.since.as_deref().map(|text| time_parameter("since", text, now)).transpose()?;
        let (until, is_open_ended) = (until.unwrap_or(now), until.is_none());
        if since.is_some_and(|since| since >= until) {
            return Err(Error::malformed(
                "query parameter since: expected a time before until, as in since=14d&until=7d",
            ));
        }
        let selector = self.clusters;
        let clusters = Clusters::select(database, scope, &selector, self.simulated, with_names).await?;
        // A mistyped name must not read as "nothing was stuck".
        if clusters.ids.is_empty() && !selector.is_whole_fleet() {
            return Err(Error::malformed(format!(
                "query parameters cluster and label: they select no cluster ({selector}); /clusters lists them"
            )));
        }
        let (mut usual, only_open) = (until - TimeDelta::days(usual_days), filter.state == Some(FindingState::Open));
        if only_open && since.is_none() {
            usual = usual.min(clusters.oldest_open_finding(database).await?.unwrap_or(usual));
        }
        let mut extent = Extent { since: since.unwrap_or(usual), until, is_open_ended }.as_kept(database).await?;
        // Tallies do not say whose findings they count.
        if (scope.is_limited() || filter.needs_owners()) && !only_open {
            extent.since = extent.since.max(horizon(database).await?).min(extent.until);
        }
        Ok((extent, clusters))
    }
}

/// Before it, findings may be gone.
pub(super) async fn horizon(database: &mut PgConnection) -> sqlx::Result<DateTime<Utc>> {
    sqlx::query_scalar!("SELECT horizon FROM pruning").fetch_one(database).await
}

impl Extent {
    /// Pruned days cannot be split, so an end that falls in one moves back to its start.
    pub async fn as_kept(self, database: &mut PgConnection) -> sqlx::Result<Self> {
        let horizon = horizon(database).await?;
        let [since, until] = [self.since, self.until].map(|time| if time < horizon { midnight(time) } else { time });
        Ok(Self { since, until, ..self })
    }
}

impl Clusters {
    pub async fn selected(
        database: &mut PgConnection,
        scope: &Scope,
        selector: &ClusterSelector,
        simulated: Option<bool>,
    ) -> sqlx::Result<Self> {
        Self::select(database, scope, selector, simulated, true).await
    }

    /// Without `with_names` they have no names, labels or versions, which take time to read.
    async fn select(
        database: &mut PgConnection,
        scope: &Scope,
        selector: &ClusterSelector,
        simulated: Option<bool>,
        with_names: bool,
    ) -> sqlx::Result<Self> {
        let mut rows = sqlx::query!(
            r#"SELECT id, number, simulated, CASE WHEN $3 THEN name END AS name,
                      CASE WHEN $3 THEN labels END AS "labels: Json<BTreeMap<String, String>>",
                      CASE WHEN $3 AND retired_at IS NULL THEN status ->> 'kubernetes_version' END AS version,
                      (SELECT count(*) FROM clusters) AS "fleet_size!"
               FROM clusters WHERE ($1 = '{}'::jsonb OR selects($1, name, labels)) AND simulated = coalesce($2, simulated)"#,
            json!(selector), simulated, with_names, )
        .fetch_all(database)
        .await?;
        rows.retain(|row| scope.has(row.id));
        rows.sort_by_cached_key(|row| row.id);
        let fleet_size = rows.first().map_or(0, |row| row.fleet_size as usize);
        let rows = rows.into_iter().map(|row| {
            let (name, labels) = (row.name.unwrap_or_default(), row.labels.unwrap_or_default().0);
            let site = Cluster { name, labels, simulated: row.simulated, version: row.version };
            (row.id, row.number as usize, site)
        });
        let (ids, numbers, sites) = rows.collect();
        Ok(Self { ids, numbers, sites, fleet_size, objects: scope.object_selector().clone() })
    }

    pub fn without(&self, ids: &[Uuid]) -> Self {
        let ids: HashSet<&Uuid> = ids.iter().collect();
        let kept = (0..self.ids.len()).filter(|index| !ids.contains(&self.ids[*index]));
        let (ids, numbers, sites) =
            kept.map(|index| (self.ids[index], self.numbers[index], self.sites[index].clone())).collect();
        Self { ids, numbers, sites, fleet_size: self.fleet_size, objects: self.objects.clone() }
    }

    /// With the number of rows that were read.
    pub async fn history(&self, database: &mut PgConnection, extent: Extent) -> Result<(History, usize)> {
        let gather = |sites, records: &mut dyn Iterator<Item = Result<Records>>| {
            let mut gatherer = Gatherer::default();
            for records in records {
                gatherer.add(&records?);
                if gatherer.rows() > MAX_ROWS {
                    return Err(Error::invalid(format!(
                        "the range holds over {MAX_ROWS} daily records; ask for a shorter one, or for fewer clusters"
                    )));
                }
            }
            Ok(gatherer.finish(sites))
        };
        self.read(database, extent, Filter::default(), gather).await
    }

    /// `take` runs on another thread while they are read, and only a few pieces are in memory at a time. Returns its
    /// result, and the number of rows.
    pub(super) async fn read<T: Send + 'static>(
        &self,
        database: &mut PgConnection,
        extent: Extent,
        filter: Filter,
        take: impl FnOnce(Vec<Cluster>, &mut dyn Iterator<Item = Result<Records>>) -> Result<T> + Send + 'static,
    ) -> Result<(T, usize)> {
        let mut transaction = database.begin().await?;
        transaction.execute(OWN_PLANS).await?;
        let now = sqlx::query_scalar!(r#"SELECT now() AS "now!""#).fetch_one(&mut *transaction).await?;
        let mut by_number = vec![None; self.numbers.iter().max().map_or(0, |most| most + 1)];
        (0..).zip(&self.numbers).for_each(|(site, number)| by_number[*number] = Some(site));

        let filter = Filter { objects: self.objects.clone(), ..filter };
        let (sites, own_filter, (pieces, mut arrived)) = (self.sites.clone(), filter.clone(), mpsc::channel(32));
        let Self { ids: clusters, fleet_size, .. } = self;
        let reading =
            Reading { database: &mut transaction, clusters, fleet_size: *fleet_size, filter: &filter, pieces };
        let work = work_out(move || {
            let (pieces, mut rows) = (std::iter::from_fn(|| arrived.blocking_recv()), 0);
            let records = pieces.map(|piece| piece.open(&own_filter, now, &by_number));
            let mut records = records.inspect(|records| rows += records.as_ref().map_or(0, Records::rows));
            take(sites, &mut records).map(|taken| (taken, rows))
        });
        let ((), taken) = tokio::try_join!(async { Ok(reading.all(extent).await?) }, async { work.await? })?;
        transaction.rollback().await?;
        Ok(taken)
    }

    async fn oldest_open_finding(&self, database: &mut PgConnection) -> sqlx::Result<Option<DateTime<Utc>>> {
        // Without the offset, Postgres would walk all findings from the oldest.
        sqlx::query_scalar!(
            "SELECT min(opened_at)
             FROM (SELECT opened_at, cluster_id FROM findings f WHERE resolved_at IS NULL
                     AND ($2::jsonb IS NULL OR selects_object($2, owner_of(f))) OFFSET 0) open
             WHERE cluster_id IN (SELECT unnest($1::uuid[]))",
            &self.ids,
            as_filter(&self.objects),
        )
        .fetch_one(database)
        .await
    }
}
