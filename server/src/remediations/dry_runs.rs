//! While a plan is pending, its collectors try each target with a dry run, for the approver to read.

use actix_web::web::Data;
use actix_web::{HttpResponse, post};
use chrono::Utc;
use serde_json::json;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{DryRun, DryRunResult};
use unstick_core::protocol::{TargetResult, WriteResult};
use uuid::Uuid;

use super::claims::{LEASE_SECONDS, TARGETS_PER_ACTION};
use super::writes::lock_for_results;
use crate::audit::{self, Entry};
use crate::auth::Collector;
use crate::http::{Body, CollectorBody, Result};

/// The caller holds the remediations' locks. The newest plan comes first, since someone is waiting to read it.
pub async fn claim(database: &mut PgConnection, cluster: Uuid, remediations: &[Uuid]) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar(
        "UPDATE targets SET dry_run_claims = dry_run_claims + 1, dry_run_deadline = now() + make_interval(secs => $3)
         WHERE id IN (SELECT id FROM previewable_targets WHERE cluster_id = $1 AND remediation_id = ANY ($2)
                      ORDER BY remediation_id DESC, id LIMIT $4)
         RETURNING id",
    )
    .bind(cluster)
    .bind(remediations)
    .bind(f64::from(LEASE_SECONDS))
    .bind(TARGETS_PER_ACTION as i64)
    .fetch_all(database)
    .await
}

/// Report what came of an action's dry runs
///
/// A target keeps its first result, so what an approver has read does not change.
#[utoipa::path(tag = "collector", request_body = Vec<TargetResult>, responses((status = NO_CONTENT, description = "The results are stored.")))]
#[post("/collector/dry-runs")]
pub async fn report_dry_runs(
    collector: Collector,
    pool: Data<PgPool>,
    Body(mut results): CollectorBody<Vec<TargetResult>>,
) -> Result<HttpResponse> {
    let mut transaction = pool.begin().await?;
    lock_for_results(&mut transaction, &collector, &mut results).await?;
    for TargetResult { target_id, result, detail } in results {
        let result = match result {
            WriteResult::Written | WriteResult::Deleted => DryRunResult::Accepted,
            WriteResult::Gone => DryRunResult::Gone,
            WriteResult::Refused => DryRunResult::Refused,
            WriteResult::Failed => DryRunResult::Failed,
        };
        let audited = json!({"target": target_id, "result": result, "detail": detail});
        let stored = sqlx::query_scalar(
            "UPDATE targets SET dry_run = $3 WHERE id = $1 AND cluster_id = $2 AND dry_run IS NULL AND dry_run_claims > 0
             RETURNING remediation_id",
        );
        let stored =
            stored.bind(target_id).bind(collector.cluster_id).bind(Json(DryRun { result, detail, at: Utc::now() }));
        let entry = |remediation| Entry::new("target.dry-run", remediation, audited).in_cluster(collector.cluster_id);
        let entry = stored.fetch_optional(&mut *transaction).await?.map(entry);
        audit::record(&mut transaction, &collector.actor(), entry).await?;
    }
    transaction.commit().await?;
    Ok(HttpResponse::NoContent().finish())
}
