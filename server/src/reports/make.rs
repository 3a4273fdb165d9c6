//! Gathers a report, stores it, and sends word of it.

use actix_web::web::Data;
use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use serde_json::json;
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_analysis::report::{Sources, compile};
use unstick_core::api::{ClusterSelector, Report, ReportSummary};
use unstick_core::catalogue::Catalogue;
use uuid::Uuid;

use super::{outline, present};
use crate::audit::{self, Entry};
use crate::delivery::news;
use crate::history::{Clusters, Detail, Extent, LOOKBACK_DAYS, work_out};
use crate::http::Result;
use crate::scope::Scope;

pub struct Order {
    pub title: String,
    /// Only a schedule's reports are delivered.
    pub schedule_id: Option<Uuid>,
    pub clusters: ClusterSelector,
    pub since: DateTime<Utc>,
    pub until: DateTime<Utc>,
    pub zone: Tz,
}

impl Order {
    pub async fn carry_out(
        self,
        database: &mut PgConnection,
        catalogue: &Data<Catalogue>,
        actor: &str,
    ) -> Result<Report> {
        let clusters = Clusters::selected(database, &Scope::default(), &self.clusters, None).await?;
        let sources = self.gather(database, &clusters).await?;
        let summary = ReportSummary {
            id: Uuid::now_v7(),
            title: self.title,
            schedule_id: self.schedule_id,
            clusters: self.clusters,
            since: sources.since,
            until: sources.until,
            time_zone: self.zone.name().to_owned(),
            created_at: Utc::now(),
            simulated: sources.period.sites.iter().any(|site| site.simulated),
        };
        let catalogue = catalogue.clone();
        let report = Report { summary, content: work_out(move || compile(&sources, &catalogue)).await? };
        let ReportSummary { id, title, schedule_id, since, until, created_at, .. } = &report.summary;
        sqlx::query("INSERT INTO reports (id, schedule_id, cluster_ids, created_at, summary, content) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(id)
            .bind(schedule_id)
            .bind(&clusters.ids)
            .bind(created_at)
            .bind(Json(&report.summary))
            .bind(Json(&report.content))
            .execute(&mut *database)
            .await?;
        let detail = json!({"title": title, "schedule": schedule_id, "since": since, "until": until});
        audit::record(database, actor, [Entry::new("report.made", *id, detail)]).await?;
        if schedule_id.is_some() {
            news::report_made(database, &report, outline::abstract_of(&report), &clusters.ids).await?;
        }
        Ok(report)
    }

    async fn gather(&self, database: &mut PgConnection, clusters: &Clusters) -> Result<Sources> {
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
            present: present::of(database, &clusters.ids, extent).await?,
        })
    }
}

async fn history(
    database: &mut PgConnection,
    clusters: &Clusters,
    since: DateTime<Utc>,
    until: DateTime<Utc>,
) -> Result<(Extent, unstick_analysis::History)> {
    let extent = Extent { since, until, is_open_ended: false }.as_kept(database).await?;
    Ok((extent, clusters.history(database, extent, Detail::default()).await?))
}
