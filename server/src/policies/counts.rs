//! Running totals of what retention has deleted: the four counters of kube-cleanup-operator.

use actix_web::web::{Data, Json};
use actix_web::{HttpResponse, get};
use prometheus::{IntCounterVec, Opts, Registry, TextEncoder};
use sqlx::{PgConnection, PgPool, types};
use unstick_core::api::{Page, RetentionCount};
use uuid::Uuid;

use crate::auth::Viewer;
use crate::http::{Paging, Result};
use crate::scope::Scope;

/// Counts targets that have just got their outcome. One that is gone counts only if it had leave to be deleted.
pub async fn add(database: &mut PgConnection, targets: &[Uuid]) -> sqlx::Result<()> {
    if targets.is_empty() {
        return Ok(());
    }
    sqlx::query(
        "INSERT INTO retention_counts AS n
         SELECT cluster_id, object ->> 'namespace', count(*) FILTER (WHERE is_job AND NOT failed), count(*) FILTER (WHERE is_job AND failed),
                count(*) FILTER (WHERE NOT is_job AND NOT failed), count(*) FILTER (WHERE NOT is_job AND failed)
         FROM targets, LATERAL (SELECT object ->> 'kind' = 'Job' AS is_job, outcome = 'failed' AS failed) s
         WHERE id = ANY ($1) AND (failed OR (begun_at IS NOT NULL AND outcome <> 'refused')) GROUP BY 1, 2
         ON CONFLICT (cluster_id, namespace) DO UPDATE SET
             jobs_deleted = n.jobs_deleted + excluded.jobs_deleted,
             jobs_delete_failed = n.jobs_delete_failed + excluded.jobs_delete_failed,
             pods_deleted = n.pods_deleted + excluded.pods_deleted,
             pods_delete_failed = n.pods_delete_failed + excluded.pods_delete_failed",
    )
    .bind(targets)
    .execute(database)
    .await
    .map(drop)
}

async fn read(pool: &PgPool, scope: &Scope, skipped: usize, most: Option<usize>) -> sqlx::Result<Vec<RetentionCount>> {
    let counts: Vec<types::Json<RetentionCount>> = sqlx::query_scalar(
        "SELECT to_jsonb(n) || jsonb_build_object('cluster', c.name) FROM retention_counts n JOIN clusters c ON c.id = n.cluster_id
         WHERE $1::uuid[] IS NULL OR c.id = ANY ($1) ORDER BY c.name, n.namespace OFFSET $2 LIMIT $3",
    )
    .bind(scope.ids())
    .bind(skipped as i64)
    .bind(most.map(|count| count as i64))
    .fetch_all(pool)
    .await?;
    Ok(counts.into_iter().map(|count| count.0).collect())
}

/// Count what retention has deleted, by cluster and namespace
#[utoipa::path(tag = "policies", params(Paging), responses((status = OK, description = "A page of totals.", body = Page<RetentionCount>)))]
#[get("/retention/counts")]
pub async fn list_retention_counts(
    Viewer(caller): Viewer,
    pool: Data<PgPool>,
    paging: Paging,
) -> Result<Json<Page<RetentionCount>>> {
    paging.by_offset(read(&pool, &caller.scope, paging.offset()?, Some(paging.limit() + 1)).await?)
}

/// The same totals, for Prometheus to scrape with a viewer's token
#[utoipa::path(tag = "policies", responses((status = OK, description = "Four counters.", body = String, content_type = "text/plain")))]
#[get("/retention/metrics")]
pub async fn get_retention_metrics(Viewer(caller): Viewer, pool: Data<PgPool>) -> Result<HttpResponse> {
    let text = as_metrics(&read(&pool, &caller.scope, 0, None).await?).expect("the names are fixed and valid");
    Ok(HttpResponse::Ok().content_type(prometheus::TEXT_FORMAT).body(text))
}

fn as_metrics(counts: &[RetentionCount]) -> prometheus::Result<String> {
    let registry = Registry::new();
    let add = |name: &str, help: &str, value: fn(&RetentionCount) -> i64| {
        let counter =
            IntCounterVec::new(Opts::new(name, help).namespace("unstick_retention"), &["cluster", "namespace"])?;
        for count in counts {
            counter.with_label_values(&[&count.cluster, &count.namespace]).inc_by(value(count).unsigned_abs());
        }
        registry.register(Box::new(counter))
    };
    add("jobs_deleted_total", "Jobs that retention has deleted.", |count| count.jobs_deleted)?;
    add("jobs_deleted_failed_total", "Jobs whose delete failed.", |count| count.jobs_delete_failed)?;
    add("pods_deleted_total", "Pods that retention has deleted, other than with their Job.", |count| {
        count.pods_deleted
    })?;
    add("pods_deleted_failed_total", "Pods whose delete failed.", |count| count.pods_delete_failed)?;
    TextEncoder::new().encode_to_string(&registry.gather())
}
