//! What collectors report of their writes, and of the dry runs that approvers read.

use chrono::Utc;
use serde_json::json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{DryRun, DryRunResult, Outcome};
use unstick_core::protocol::{TARGETS_AT_A_TIME, TargetResult, WriteResult};
use uuid::Uuid;

use super::{outcomes, progress, writes};
use crate::access::domain::Collector;
use crate::collectors::store::lock_cluster;
use crate::error::{Error, Result};
use crate::events::domain::Entry;
use crate::events::store::Transaction;
use crate::settings::Rules;

const MAX_DETAIL_CHARS: usize = 1000;

/// Bounds the results, and returns the remediations that they belong to.
async fn lock_for_results(
    database: &mut PgConnection,
    collector: &Collector,
    results: &mut [TargetResult],
) -> Result<Vec<Uuid>> {
    if results.len() > TARGETS_AT_A_TIME {
        return Err(Error::invalid(format!("expected at most {TARGETS_AT_A_TIME} results")));
    }
    results.iter_mut().for_each(|result| result.detail = result.detail.chars().take(MAX_DETAIL_CHARS).collect());
    // A finding that clears at this moment must see the target as written, or be seen by it as cleared.
    lock_cluster(database, collector.cluster_id).await?;
    let targets: Vec<Uuid> = results.iter().map(|result| result.target_id).collect();
    Ok(writes::lock_plans_of(database, collector, &targets).await?)
}

pub async fn take_dry_runs(pool: &PgPool, collector: &Collector, mut results: Vec<TargetResult>) -> Result<()> {
    let mut transaction = Transaction::begin(pool).await?;
    lock_for_results(&mut transaction, collector, &mut results).await?;
    for TargetResult { target_id, result, detail } in results {
        let result = match result {
            WriteResult::Written | WriteResult::Deleted => DryRunResult::Accepted,
            WriteResult::Gone => DryRunResult::Gone,
            WriteResult::Refused => DryRunResult::Refused,
            WriteResult::Failed => DryRunResult::Failed,
        };
        let audited = json!({"target": target_id, "result": result, "detail": detail});
        let stored = sqlx::query_scalar!(
            "UPDATE targets SET dry_run = $3
             WHERE id = $1 AND cluster_id = $2 AND dry_run IS NULL AND dry_run_claims > 0
             RETURNING remediation_id",
            target_id,
            collector.cluster_id,
            json!(DryRun { result, detail, at: Utc::now() }),
        );
        if let Some(plan) = stored.fetch_optional(&mut *transaction).await? {
            transaction.record(
                &collector.actor(),
                Entry::new("target.dry-run", plan, audited).in_cluster(collector.cluster_id),
            );
        }
    }
    Ok(transaction.commit().await?)
}

pub async fn take_writes(
    pool: &PgPool,
    rules: &Rules,
    collector: &Collector,
    action: Uuid,
    mut results: Vec<TargetResult>,
) -> Result<()> {
    let mut transaction = Transaction::begin(pool).await?;
    let plans = lock_for_results(&mut transaction, collector, &mut results).await?;
    for result in results {
        take_write(&mut transaction, rules, collector, action, result).await?;
    }
    progress::conclude(&mut transaction, &collector.actor(), &plans).await?;
    Ok(transaction.commit().await?)
}

/// A collector whose write loses a race reads again, finds no need for it, and still reports `written`. Only its detail
/// says so, in words that are part of the protocol. Marking a Pod as Failed is a write, and can be all that it takes.
fn wrote_nothing(detail: &str) -> bool {
    detail.ends_with("nothing was left to write") && !detail.starts_with("marked it Failed")
}

async fn take_write(
    transaction: &mut Transaction,
    rules: &Rules,
    collector: &Collector,
    action: Uuid,
    result: TargetResult,
) -> sqlx::Result<()> {
    let TargetResult { target_id, result, detail } = result;
    // The root may have cleared and come back since the request, as a finding with another id or a truncated one.
    let claimed = sqlx::query!(
        r#"SELECT t.remediation_id, open.id AS "open_finding?", f.id IS NOT NULL AND NOT EXISTS (
             SELECT FROM truncated_findings WHERE cluster_id = f.cluster_id AND uid = f.uid) AS "has_finding!"
         FROM targets t LEFT JOIN findings f ON f.id = t.finding_id
         LEFT JOIN findings open ON open.cluster_id = f.cluster_id AND open.uid = f.uid AND open.resolved_at IS NULL
         WHERE t.id = $1 AND t.cluster_id = $2 AND t.action_id = $3 AND t.state = 'claimed'"#,
        target_id,
        collector.cluster_id,
        action,
    )
    .map(|row| (row.remediation_id, row.has_finding, row.open_finding))
    .fetch_optional(&mut **transaction)
    .await?;
    let Some((plan, has_finding, open_finding)) = claimed else { return Ok(()) };
    if matches!(result, WriteResult::Written | WriteResult::Deleted) {
        // A finding that had cleared before there was permission to write was not cleared by the write.
        sqlx::query!(
            "UPDATE targets t SET freed_by_other = true WHERE id = $1 AND begun_at IS NOT NULL
               AND ($2 OR $3 AND EXISTS (SELECT FROM findings WHERE id = t.finding_id AND resolved_at < t.begun_at))",
            target_id,
            wrote_nothing(&detail),
            open_finding.is_none(),
        )
        .execute(&mut **transaction)
        .await?;
    }
    let outcome = match result {
        WriteResult::Gone => Outcome::Gone,
        WriteResult::Refused => Outcome::Refused,
        WriteResult::Failed => Outcome::Failed,
        WriteResult::Written if !has_finding => Outcome::StillStuck,
        WriteResult::Written | WriteResult::Deleted if open_finding.is_none() => Outcome::Freed,
        WriteResult::Written | WriteResult::Deleted => {
            sqlx::query!(
                "UPDATE targets SET state = 'written', detail = $2, deadline = now() + make_interval(secs => $3),
                     finding_id = $4 WHERE id = $1",
                target_id,
                detail,
                rules.verify_within.as_secs_f64(),
                open_finding,
            )
            .execute(&mut **transaction)
            .await?;
            let entry = Entry::new("target.written", plan, json!({"target": target_id, "detail": detail}));
            transaction.record(&collector.actor(), entry.in_cluster(collector.cluster_id));
            return progress::verify(transaction, &collector.actor(), open_finding.as_slice()).await;
        }
    };
    outcomes::finish(transaction, &collector.actor(), &[target_id], outcome, Some(&detail)).await
}
