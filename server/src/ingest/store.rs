//! The SQL of ingest. The caller holds the cluster's lock.

use chrono::{DateTime, Utc};
use serde_json::json;
use sqlx::PgConnection;
use sqlx::types::Json;
use uuid::Uuid;

use super::changes::{Changes, Known, KnownFinding};
use super::observation::Observed;
use crate::audit::{self, Entry};
use crate::auth::Collector;
use crate::collectors::sessions::Session;

pub async fn load(
    database: &mut PgConnection,
    collector: &Collector,
    session: &Session,
    observed: &Observed,
) -> sqlx::Result<Known> {
    let cluster = collector.cluster_id;
    let reported = observed.values().flatten().map(|report| &report.finding);
    let findings: Vec<KnownFinding> = sqlx::query_as(
        "SELECT DISTINCT ON (f.uid) f.id, f.uid, f.resolved_at IS NULL AS is_open, f.incident_id, f.circumstances,
                CASE WHEN f.resolved_at IS NULL AND f.uid = ANY ($4) THEN f.report END AS report
         FROM findings f WHERE f.cluster_id = $1 AND f.uid = ANY ($2) AND (f.resolved_at IS NULL OR f.resolved_at > $3 - interval '15 minutes')
         ORDER BY f.uid, f.resolved_at DESC NULLS FIRST",
    )
    .bind(cluster)
    .bind(observed.keys().map(String::as_str).collect::<Vec<_>>())
    .bind(session.now)
    .bind(reported.clone().map(|finding| finding.object.uid.as_str()).collect::<Vec<_>>())
    .fetch_all(&mut *database)
    .await?;

    let earliest = reported.clone().map(|finding| finding.stuck_since).min();
    let (causes, culprits): (Vec<&str>, Vec<&str>) =
        reported.map(|finding| (finding.cause.as_str(), finding.culprit.as_deref().unwrap_or_default())).unzip();
    let incidents: Vec<(String, String, Uuid)> = sqlx::query_as(
        "SELECT cause, culprit, id FROM incidents
         WHERE cluster_id = $1 AND state = 'open' AND (cause, culprit) IN (SELECT * FROM unnest($2::text[], $3::text[]))",
    )
    .bind(cluster)
    .bind(causes)
    .bind(culprits)
    .fetch_all(&mut *database)
    .await?;

    let versions = sqlx::query_as("SELECT since, version FROM cluster_versions WHERE cluster_id = $1 ORDER BY since");
    let gaps = sqlx::query_as("SELECT since, until FROM cluster_gaps WHERE cluster_id = $1 AND until > $2");
    Ok(Known {
        findings: findings.into_iter().map(|finding| (finding.uid.clone(), finding)).collect(),
        open_incidents: incidents.into_iter().map(|(cause, culprit, id)| ((cause, culprit), id)).collect(),
        versions: versions.bind(cluster).fetch_all(&mut *database).await?,
        gaps: gaps.bind(cluster).bind(earliest).fetch_all(database).await?,
        enrolled_at: session.enrolled_at,
        simulated_at: collector.simulated_at,
    })
}

pub async fn save(
    database: &mut PgConnection,
    collector: &Collector,
    now: DateTime<Utc>,
    batch: i64,
    changes: &Changes,
) -> sqlx::Result<()> {
    let cluster = collector.cluster_id;
    sqlx::query(
        "WITH numbered AS (UPDATE clusters SET last_batch = $2 WHERE id = $1),
         opened AS (
             INSERT INTO incidents (id, cluster_id, cause, culprit, state, severity, kubernetes_version, minor,
                                    recurrence_of, silenced_until, opened_at)
             SELECT new.id, $1, cause, culprit, 'open', severity, kubernetes_version, minor,
                    (SELECT id FROM incidents WHERE (cluster_id, cause, culprit, state) = ($1, new.cause, new.culprit, 'resolved') ORDER BY id DESC LIMIT 1),
                    greatest((SELECT silenced_until FROM incidents WHERE (cluster_id, cause, culprit) = ($1, new.cause, new.culprit) ORDER BY id DESC LIMIT 1),
                             (SELECT silenced_until FROM incidents WHERE id = new.former)), $6
             FROM jsonb_to_recordset($3)
                 AS new (id uuid, cause text, culprit text, severity severity, kubernetes_version text, minor text, former uuid)
             RETURNING id),
         untold AS (INSERT INTO untold_incidents SELECT id FROM opened),
         cleared AS (UPDATE findings SET resolved_at = $6 WHERE id = ANY ($4))
         INSERT INTO findings (id, cluster_id, incident_id, uid, cause, severity, stuck_since, circumstances, minor, report, opened_at)
         SELECT id, $1, incident_id, uid, cause, severity, stuck_since, circumstances, minor, report, $6
         FROM jsonb_populate_recordset(NULL::findings, $5)
         ON CONFLICT (id) DO UPDATE SET
             incident_id = excluded.incident_id, cause = excluded.cause, severity = excluded.severity,
             circumstances = excluded.circumstances, minor = excluded.minor, report = excluded.report, resolved_at = NULL",
    )
    .bind(cluster)
    .bind(batch)
    .bind(Json(&changes.new_incidents))
    .bind(&changes.cleared)
    .bind(Json(&changes.rows))
    .bind(now)
    .execute(&mut *database)
    .await?;
    if changes.shifts.is_empty() {
        return Ok(());
    }

    // Postgres takes any record set to have 100 rows, and without the list of ids would read all incidents to join it.
    let moved: Vec<(Uuid, String, String, i64)> = sqlx::query_as(
        "UPDATE incidents i SET findings = next.findings, open_findings = next.open_findings,
             state = CASE WHEN next.open_findings > 0 THEN 'open' WHEN next.findings > 0 THEN 'resolved' ELSE 'superseded' END,
             resolved_at = CASE WHEN next.open_findings = 0 THEN coalesce(i.resolved_at, $2) END,
             severity = coalesce((SELECT max(severity) FROM findings WHERE incident_id = i.id AND resolved_at IS NULL), i.severity)
         FROM (SELECT id, old.state, old.findings + shift.findings AS findings, old.open_findings + shift.open_findings AS open_findings
               FROM jsonb_populate_recordset(NULL::incidents, $1) shift JOIN incidents old USING (id) WHERE old.id = ANY ($3)) next
         WHERE i.id = next.id AND i.id = ANY ($3)
         RETURNING i.id, next.state, i.state, i.open_findings",
    )
    .bind(Json(changes.shifts.values().collect::<Vec<_>>()))
    .bind(now)
    .bind(changes.shifts.keys().copied().collect::<Vec<_>>())
    .fetch_all(&mut *database)
    .await?;

    let findings = json!({"opened": changes.opened, "changed": changes.changed, "cleared": changes.cleared});
    let opened = changes
        .new_incidents
        .iter()
        .map(|new| Entry::new("incident.opened", new.id, json!({"cause": new.cause, "culprit": new.culprit})));
    let moved = moved.into_iter().filter_map(|(id, before, after, open_findings)| {
        let action = match after.as_str() {
            _ if before == after => changes.shifts[&id].moves_open_findings().then_some("changed")?,
            "open" => "reopened",
            state => state,
        };
        Some(Entry::new(format!("incident.{action}"), id, json!({"open_findings": open_findings})))
    });
    let entries = [Entry::new("findings.observed", cluster, findings)].into_iter().chain(opened).chain(moved);
    audit::record(database, &collector.actor(), entries.map(|entry| entry.in_cluster(cluster))).await
}
