//! Gathers a report, stores it, and sends word of it.

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use serde_json::json;
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_analysis::Releases;
use unstick_analysis::report::{Fleet, Sources, compile_with};
use unstick_core::api::{ClusterSelector, ObjectSelector, Report, ReportSummary};
use unstick_core::catalogue::Catalogue;
use uuid::Uuid;

use super::present;
use crate::error::{ErrorKind, Result};
use crate::events::domain::Event;
use crate::events::store::Transaction;
use crate::reports::domain::outline;
use crate::risks;
use crate::scope::domain::Scope;
use crate::statistics::domain::{Extent, LOOKBACK_DAYS};
use crate::statistics::store::history::Clusters;
use crate::statistics::store::work_out;

pub struct Order {
    pub title: String,
    /// Only a schedule's reports are delivered.
    pub schedule_id: Option<Uuid>,
    pub clusters: ClusterSelector,
    pub objects: ObjectSelector,
    pub since: DateTime<Utc>,
    pub until: DateTime<Utc>,
    pub zone: Tz,
}

impl Order {
    /// The caller has taken its turn. Returns the report's id, since what it shows depends on who reads it.
    pub async fn carry_out(
        self,
        transaction: &mut Transaction,
        catalogue: &Arc<Catalogue>,
        releases: &Releases,
        actor: &str,
    ) -> Result<Uuid> {
        let scope = Scope::default().narrowed(&self.objects);
        let clusters = Clusters::selected(transaction, &scope, &self.clusters, None).await?;
        let sources = self.gather(transaction, &clusters, &scope).await?;
        let mut context = present::context(transaction, &clusters.ids, &scope, sources.since).await?;
        context.worst = Some(present::worst(transaction, &clusters.ids, &scope, sources.since..sources.until).await?);
        (context.releases, context.selector) = (releases.clone(), self.clusters.clone());
        let mut fleet = None;
        if !scope.is_limited() {
            context.risks = Some(risks::store::for_report(transaction, &clusters.ids).await?);
            fleet = match fleet_around(transaction, &clusters, &sources).await {
                // The fleet's history is too large to hold. The report then says that it compares only its own clusters.
                Err(error) if error.kind == ErrorKind::Invalid => None,
                fleet => fleet?,
            };
        }

        let summary = ReportSummary {
            id: Uuid::now_v7(),
            title: self.title,
            schedule_id: self.schedule_id,
            clusters: self.clusters,
            objects: self.objects,
            since: sources.since,
            until: sources.until,
            time_zone: self.zone.name().to_owned(),
            created_at: Utc::now(),
            simulated: sources.period.sites.iter().any(|site| site.simulated),
        };
        let catalogue = catalogue.clone();
        let contents = work_out(move || {
            let content = compile_with(&sources, &catalogue, &context);
            context.fleet = fleet;
            (content, context.fleet.is_some().then(|| compile_with(&sources, &catalogue, &context)))
        });
        let (content, against_fleet) = contents.await?;
        let id = summary.id;
        sqlx::query!(
            "INSERT INTO reports (id, schedule_id, cluster_ids, created_at, summary, content, content_against_fleet)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            id,
            summary.schedule_id,
            &clusters.ids,
            summary.created_at,
            json!(summary),
            Json(&content) as _,
            against_fleet.as_ref().map(Json) as _,
        )
        .execute(&mut **transaction)
        .await?;
        let report = Report { summary, content: against_fleet.unwrap_or(content) };
        let abstract_text = report.summary.schedule_id.map(|_| outline::abstract_of(&report));
        transaction.record(actor, Event::ReportMade { summary: report.summary, clusters: clusters.ids, abstract_text });
        Ok(id)
    }

    async fn gather(&self, database: &mut PgConnection, clusters: &Clusters, scope: &Scope) -> Result<Sources> {
        let (since, until) = (self.since, self.until);
        let lookback_since = since.min(until - TimeDelta::days(LOOKBACK_DAYS));
        let (extent, period) = history(database, clusters, since, until).await?;
        Ok(Sources {
            since: extent.since,
            until: extent.until,
            period,
            before: history(database, clusters, since - (until - since), since).await?.1,
            lookback_since,
            lookback: history(database, clusters, lookback_since, until).await?.1,
            present: present::of(database, &clusters.ids, scope, extent).await?,
        })
    }
}

/// `None` if the report has no cluster, or all. Real clusters are not compared with simulated ones.
async fn fleet_around(database: &mut PgConnection, own: &Clusters, sources: &Sources) -> Result<Option<Fleet>> {
    let simulated = sources.period.sites.iter().all(|site| !site.simulated).then_some(false);
    let all = Clusters::selected(database, &Scope::default(), &ClusterSelector::default(), simulated).await?;
    let gone = sqlx::query_scalar!("SELECT id FROM clusters WHERE retired_at < $1", sources.since);
    let rest = all.without(&own.ids).without(&gone.fetch_all(&mut *database).await?);
    if own.ids.is_empty() || rest.ids.is_empty() {
        return Ok(None);
    }
    Ok(Some(Fleet {
        lookback: history(database, &all, sources.lookback_since, sources.until).await?.1,
        rest: history(database, &rest, sources.since, sources.until).await?.1,
    }))
}

async fn history(
    database: &mut PgConnection,
    clusters: &Clusters,
    since: DateTime<Utc>,
    until: DateTime<Utc>,
) -> Result<(Extent, unstick_analysis::History)> {
    let extent = Extent { since, until, is_open_ended: false }.as_kept(database).await?;
    Ok((extent, clusters.history(database, extent).await?.0))
}
