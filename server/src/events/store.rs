//! The one place where events become audit rows, notices and signals.

pub mod audit;
pub mod comments;
pub mod commits;
pub mod notices;
pub mod pruning;

use std::ops::{Deref, DerefMut};

use serde::Serialize;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool, Postgres};

use super::domain::{Entry, Event};
use crate::remediations::domain::life::PlanEvent;

/// Where replicas hear that a cluster has work. The payload is the cluster's id.
pub const WORK_CHANNEL: &str = "unstick_work";

/// A database transaction that commits its events with its changes.
pub struct Transaction {
    inner: sqlx::Transaction<'static, Postgres>,
    /// Each with its actor.
    events: Vec<(String, Event)>,
}

impl Transaction {
    pub async fn begin(pool: &PgPool) -> sqlx::Result<Self> {
        Ok(Self { inner: pool.begin().await?, events: Vec::new() })
    }

    pub fn record(&mut self, actor: &str, event: impl Into<Event>) {
        self.events.push((actor.to_owned(), event.into()));
    }

    pub async fn commit(mut self) -> sqlx::Result<()> {
        let entry = write_audit_rows(&mut self.inner, &self.events).await?;
        for (actor, event) in &self.events {
            notices::send(&mut self.inner, actor, event).await?;
            wake_collectors(&mut self.inner, event).await?;
        }
        self.inner.commit().await?;
        entry.into_iter().for_each(commits::note);
        Ok(())
    }

    pub async fn rollback(self) -> sqlx::Result<()> {
        self.inner.rollback().await
    }
}

impl Deref for Transaction {
    type Target = PgConnection;

    fn deref(&self) -> &PgConnection {
        &self.inner
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut PgConnection {
        &mut self.inner
    }
}

/// Returns one of them.
async fn write_audit_rows(
    database: &mut PgConnection,
    events: &[(String, Event)],
) -> sqlx::Result<Option<commits::Commit>> {
    #[derive(Serialize)]
    struct Row<'a> {
        actor: &'a str,
        #[serde(flatten)]
        entry: Entry,
    }
    let rows =
        Vec::from_iter(events.iter().filter_map(|(actor, event)| Some(Row { actor, entry: event.audit_entry()? })));
    if rows.is_empty() {
        return Ok(None);
    }
    sqlx::query!(
        "WITH written AS (INSERT INTO audit (actor, action, subject, cluster_id, detail)
                          SELECT * FROM jsonb_to_recordset($1)
                              AS entry (actor text, action text, subject uuid, cluster_id uuid, detail jsonb)
                          RETURNING id, at)
         SELECT id, at FROM written LIMIT 1",
        Json(rows) as _,
    )
    .map(|entry| (entry.id, entry.at))
    .fetch_optional(database)
    .await
}

async fn wake_collectors(database: &mut PgConnection, event: &Event) -> sqlx::Result<()> {
    let only_plan = match event {
        Event::Plan(id, PlanEvent::Requested { .. } | PlanEvent::Approved(_) | PlanEvent::TargetsWait) => Some(*id),
        Event::FreezeLifted(..) => None,
        _ => return Ok(()),
    };
    sqlx::query!(
        "SELECT pg_notify($1, cluster_id::text) FROM (
             SELECT DISTINCT cluster_id FROM targets
             WHERE state <> 'done' AND ($2::uuid IS NULL OR remediation_id = $2)) c",
        WORK_CHANNEL,
        only_plan,
    )
    .execute(database)
    .await
    .map(drop)
}
