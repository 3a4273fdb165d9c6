//! Gives each target its one outcome. The caller holds the plan's lock.

use sqlx::PgConnection;
use unstick_core::api::Outcome;
use uuid::Uuid;

use crate::events::domain::Entry;
use crate::events::store::Transaction;

/// With no `detail`, a target keeps the one it has.
pub async fn finish(
    transaction: &mut Transaction,
    actor: &str,
    targets: &[Uuid],
    outcome: Outcome,
    detail: Option<&str>,
) -> sqlx::Result<()> {
    if targets.is_empty() {
        return Ok(());
    }
    let finished = sqlx::query!(
        r#"UPDATE targets SET state = 'done', outcome = replace($2, 'progressed', 'freed'),
               progressed = $2 = 'progressed',
                            detail = coalesce($3, detail), deadline = NULL
         WHERE id = ANY ($1) AND state <> 'done'
         RETURNING id, remediation_id, cluster_id, finding_id,
                   jsonb_build_object('target', id, 'object', object, 'write', write, 'risk', risk, 'detail', detail)
                       AS "detail!""#,
        targets,
        outcome.to_string(),
        detail,
    )
    .fetch_all(&mut **transaction)
    .await?;
    let of_retention = finished.iter().filter(|target| target.finding_id.is_none()).map(|target| target.id);
    count_deletions(transaction, &Vec::from_iter(of_retention)).await?;
    for target in finished {
        let entry = Entry::new(format!("target.{outcome}"), target.remediation_id, target.detail);
        transaction.record(actor, entry.in_cluster(target.cluster_id));
    }
    Ok(())
}

/// Adds to retention's totals. A target that is gone counts only if there was permission to delete it.
async fn count_deletions(database: &mut PgConnection, targets: &[Uuid]) -> sqlx::Result<()> {
    if targets.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "INSERT INTO retention_counts AS n
         SELECT cluster_id, object ->> 'namespace',
                count(*) FILTER (WHERE is_job AND NOT failed), count(*) FILTER (WHERE is_job AND failed),
                count(*) FILTER (WHERE NOT is_job AND NOT failed), count(*) FILTER (WHERE NOT is_job AND failed)
         FROM targets, LATERAL (SELECT object ->> 'kind' = 'Job' AS is_job, outcome = 'failed' AS failed) s
         WHERE id = ANY ($1) AND (failed OR (begun_at IS NOT NULL AND outcome <> 'refused')) GROUP BY 1, 2
         ON CONFLICT (cluster_id, namespace) DO UPDATE SET
             jobs_deleted = n.jobs_deleted + excluded.jobs_deleted,
             jobs_delete_failed = n.jobs_delete_failed + excluded.jobs_delete_failed,
             pods_deleted = n.pods_deleted + excluded.pods_deleted,
             pods_delete_failed = n.pods_delete_failed + excluded.pods_delete_failed, counted_at = now()",
        targets,
    )
    .execute(database)
    .await
    .map(drop)
}
