//! Takes in batches of observations. A batch commits whole, with its number, in a fixed number of statements, which
//! the small batches of several clusters share.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::json;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::protocol::{Batch, BatchReceipt, MAX_BATCH_OBSERVATIONS};
use uuid::Uuid;

use super::known::{self, Sifted};
use super::truncated;
use crate::access::domain::Collector;
use crate::collectors::store::sessions::{self, Sent, Session};
use crate::database::groups::Groups;
use crate::error::{Error, Result};
use crate::events::domain::{Entry, Event};
use crate::events::store::Transaction;
use crate::incidents::domain::changes::Changes;
use crate::incidents::domain::life::{self, Counts, IncidentCommand};
use crate::incidents::domain::observation::{self, Report};
use crate::metrics::METRICS;
use crate::remediations::store::progress;
use crate::settings::Ingest;

static GROUPS: Groups<Sent<Batch>, Option<BatchReceipt>> = Groups::new(50, 32);
const MOST_OBSERVATIONS_IN_GROUP: usize = 8;

struct Worked<'a> {
    collector: &'a Collector,
    batch: i64,
    changes: Changes,
}

pub async fn take_batch(
    pool: &PgPool,
    settings: Arc<Ingest>,
    collector: Collector,
    session: Uuid,
    batch: Batch,
) -> Result<BatchReceipt> {
    if batch.number < 1 {
        return Err(Error::invalid("number: expected 1 or more"));
    }
    let count = batch.observations.len();
    if count > MAX_BATCH_OBSERVATIONS {
        return Err(Error::invalid(format!("observations: expected at most {MAX_BATCH_OBSERVATIONS}")));
    }
    let work = async move |transaction: &mut Transaction, all: Vec<(&Sent<Batch>, Session)>| {
        take_all(transaction, &settings, all).await
    };
    let groups = (count <= MOST_OBSERVATIONS_IN_GROUP).then_some(&GROUPS);
    let receipt = sessions::take(pool, groups, Sent { collector, session, body: batch }, work).await?;
    if !receipt.repeat {
        METRICS.observations.inc_by((count - receipt.refused.len()) as u64);
        METRICS.refused_observations.inc_by(receipt.refused.len() as u64);
    }
    Ok(receipt)
}

async fn take_all(
    transaction: &mut Transaction,
    settings: &Ingest,
    all: Vec<(&Sent<Batch>, Session)>,
) -> Result<Vec<Result<BatchReceipt>>> {
    let (mut receipts, mut due, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for (Sent { collector, body: batch, .. }, session) in all {
        let (mut observed, mut refused) = observation::sift(&batch.observations);
        for Report { finding, .. } in observed.values_mut().flatten() {
            finding.severity = settings.severities.get(&finding.cause).copied().unwrap_or(finding.severity);
        }
        if batch.number <= session.last_batch {
            if batch.number == session.last_batch {
                refused.extend(truncated::refused_before(transaction, &session, &observed).await?);
            }
            receipts.push(Ok(BatchReceipt { repeat: true, refused }));
        } else if batch.number > session.last_batch + 1 {
            receipts.push(Err(sessions::lost(&format!("batch {} was expected", session.last_batch + 1))));
        } else {
            numbers.push((receipts.len(), batch.number));
            receipts.push(Ok(BatchReceipt { repeat: false, refused }));
            due.push(Sifted { collector, session, observed });
        }
    }
    let Some(now) = due.first().map(|sifted| sifted.session.now) else { return Ok(receipts) };
    let mut worked = Vec::new();
    let all_known = known::load(transaction, settings, &due, now).await?;
    for ((known, Sifted { collector, observed, .. }), (place, batch)) in all_known.into_iter().zip(due).zip(numbers) {
        let mut changes = Changes::work_out(known, observed);
        receipts[place].iter_mut().for_each(|receipt| receipt.refused.append(&mut changes.refused));
        worked.push(Worked { collector, batch, changes });
    }
    save(transaction, &worked, now).await?;
    let changed = |Worked { collector, changes, .. }| (collector.actor(), [changes.cleared, changes.changed].concat());
    progress::findings_changed(transaction, &Vec::from_iter(worked.into_iter().map(changed))).await?;
    Ok(receipts)
}

async fn save(transaction: &mut Transaction, all: &[Worked<'_>], now: DateTime<Utc>) -> sqlx::Result<()> {
    for Worked { collector, changes, .. } in all {
        truncated::add(transaction, collector.cluster_id, &changes.truncated).await?;
        if changes.has_late_backlog {
            sqlx::query!(
                "UPDATE clusters SET backlog_told = false, backlog_found_at = now() WHERE id = $1 AND backlog_told",
                collector.cluster_id,
            )
            .execute(&mut **transaction)
            .await?;
        }
    }
    let changes = || all.iter().map(|worked| &worked.changes);
    sqlx::query!(
        "WITH numbered AS (
             UPDATE clusters SET last_batch = ($2::bigint[])[array_position($1, id)],
                                 over_limit = ($7::bigint[])[array_position($1, id)]
             WHERE id = ANY ($1::uuid[])),
         opened AS (
             INSERT INTO incidents (id, cluster_id, cause, culprit, state, severity, kubernetes_version, minor,
                                    recurrence_of, silenced_until, opened_at)
             SELECT new.id, cluster_id, cause, culprit, 'open', severity, kubernetes_version, minor,
                    (SELECT id FROM incidents
                     WHERE (cluster_id, cause, culprit, state) = (new.cluster_id, new.cause, new.culprit, 'resolved')
                     ORDER BY id DESC LIMIT 1),
                    greatest((SELECT silenced_until FROM incidents
                              WHERE (cluster_id, cause, culprit) = (new.cluster_id, new.cause, new.culprit)
                              ORDER BY id DESC LIMIT 1),
                             (SELECT silenced_until FROM incidents WHERE id = new.former)), $6
             FROM jsonb_to_recordset($3) AS new (id uuid, cluster_id uuid, cause text, culprit text, severity severity,
                                                 kubernetes_version text, minor text, former uuid)
             RETURNING id),
         untold AS (INSERT INTO untold_incidents SELECT id FROM opened),
         cleared AS (UPDATE findings SET resolved_at = $6 WHERE id = ANY ($4))
         INSERT INTO findings (id, cluster_id, incident_id, uid, cause, severity, stuck_since, circumstances, minor,
                               report, owner, opened_at)
         SELECT id, cluster_id, incident_id, uid, cause, severity, stuck_since, circumstances, minor, report, owner, $6
         FROM jsonb_populate_recordset(NULL::findings, $5)
         ON CONFLICT (id) DO UPDATE SET
             incident_id = excluded.incident_id, cause = excluded.cause, severity = excluded.severity,
             circumstances = excluded.circumstances, minor = excluded.minor, resolved_at = NULL,
             confirmed = CASE WHEN excluded.cause <> findings.cause OR excluded.report ->> 'confidence' = 'confirmed'
                                  THEN NULL
                              WHEN findings.report ->> 'confidence' = 'confirmed' THEN jsonb_build_object(
                                  'confidence', 'confirmed', 'alternatives', '[]'::jsonb,
                                  'evidence', coalesce(findings.report -> 'evidence', '[]'))
                              ELSE findings.confirmed END,
             (report, owner) = (SELECT excluded.report || kept, excluded.owner || kept FROM (
                 SELECT CASE WHEN excluded.report ? 'team_unknown'
                             THEN jsonb_strip_nulls(jsonb_build_object('team', owner_of(findings) -> 'team'))
                             ELSE '{}' END AS kept) team)",
        &Vec::from_iter(all.iter().map(|worked| worked.collector.cluster_id)),
        &Vec::from_iter(all.iter().map(|worked| worked.batch)),
        Json(Vec::from_iter(changes().flat_map(|changes| &changes.new_incidents))) as _,
        &Vec::from_iter(changes().flat_map(|changes| &changes.cleared).copied()),
        Json(Vec::from_iter(changes().flat_map(|changes| &changes.rows))) as _,
        now,
        &Vec::from_iter(changes().map(|changes| changes.over_limit)),
    )
    .execute(&mut **transaction)
    .await?;
    let counts = Vec::from_iter(changes().flat_map(|changes| &changes.counts).copied());
    if !counts.is_empty() {
        save_counts(transaction, &counts, Some(now)).await?;
    }
    for Worked { collector, changes, .. } in all {
        let (cluster, actor, Changes { opened, changed, cleared, events, .. }) =
            (collector.cluster_id, collector.actor(), changes);
        if opened.len() + changed.len() + cleared.len() > 0 {
            let findings = json!({"opened": opened, "changed": changed, "cleared": cleared});
            transaction.record(&actor, Entry::new("findings.observed", cluster, findings).in_cluster(cluster));
        }
        for (id, event) in events.iter().cloned() {
            transaction.record(&actor, Event::Incident { id, cluster, event });
        }
    }
    Ok(())
}

/// The caller holds the cluster's lock, without which no count changes.
async fn save_counts(
    database: &mut PgConnection,
    counts: &[(Uuid, Counts)],
    now: Option<DateTime<Utc>>,
) -> sqlx::Result<()> {
    let (ids, counts): (Vec<Uuid>, Vec<Counts>) = counts.iter().copied().unzip();
    // Postgres takes any record set to have 100 rows, and without the last condition would read all incidents to join
    // it.
    sqlx::query!(
        "UPDATE incidents i SET state = next.state, findings = next.findings, open_findings = next.open_findings,
             resolved_at = CASE WHEN next.state <> 'open' THEN coalesce(i.resolved_at, $3, now()) END,
             severity = coalesce((SELECT max(severity) FROM findings
                                  WHERE incident_id = i.id AND resolved_at IS NULL), i.severity)
         FROM ROWS FROM (unnest($1::uuid[]),
                         jsonb_to_recordset($2) AS (state text, findings bigint, open_findings bigint))
             AS next (id, state, findings, open_findings)
         WHERE i.id = next.id AND i.id = ANY ($1)",
        &ids,
        Json(counts) as _,
        now,
    )
    .execute(database)
    .await
    .map(drop)
}

/// The findings of a retired cluster end when they were last seen. The caller holds its lock.
pub async fn end_with_cluster(transaction: &mut Transaction, actor: &str, cluster: Uuid) -> sqlx::Result<()> {
    let open = sqlx::query!(
        r#"WITH ended AS (UPDATE findings SET resolved_at = greatest(opened_at, (SELECT last_observed_at FROM clusters
                                                                                 WHERE id = $1))
                          WHERE cluster_id = $1 AND resolved_at IS NULL),
           forgotten AS (DELETE FROM truncated_findings WHERE cluster_id = $1),
           uncounted AS (UPDATE clusters SET over_limit = 0 WHERE id = $1)
           SELECT id, to_jsonb(i) AS "counts!: Json<Counts>" FROM incidents i
           WHERE cluster_id = $1 AND state = 'open'"#,
        cluster,
    );
    let mut counts = Vec::new();
    for incident in open.fetch_all(&mut **transaction).await? {
        let (id, (after, event)) = (incident.id, life::step(incident.counts.0, IncidentCommand::RetireCluster));
        counts.push((id, after));
        event.into_iter().for_each(|event| transaction.record(actor, Event::Incident { id, cluster, event }));
    }
    save_counts(transaction, &counts, None).await
}
