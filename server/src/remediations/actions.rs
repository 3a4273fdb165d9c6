//! Hands approved targets to collectors under a lease, and takes their results.
//!
//! A lease only says when to offer a target again. What prevents a double write is the collector's
//! precondition on the object.

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpResponse, post};
use serde_json::{Value, json};
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{Outcome, RemediationState};
use unstick_core::protocol::{Action, TargetResult, WriteResult};
use uuid::Uuid;

use super::progress;
use crate::audit::{self, Entry};
use crate::auth::Collector;
use crate::collectors::sessions;
use crate::http::{Body, CollectorBody, Error, Result};
use crate::settings::Rules;

const LEASE_SECONDS: u32 = 30;
const TARGETS_PER_ACTION: usize = 10;
const MAX_DETAIL_CHARS: usize = 1000;

pub async fn clusters_with_work(pool: &PgPool) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar("SELECT DISTINCT cluster_id FROM claimable_targets").fetch_all(pool).await
}

/// Claim a few approved targets
#[utoipa::path(tag = "collector", responses((status = OK, description = "The targets, which may be none.", body = Action)))]
#[post("/collector/sessions/{session}/actions")]
pub async fn claim_action(collector: Collector, pool: Data<PgPool>, session: Path<Uuid>) -> Result<Json<Action>> {
    let id = Uuid::now_v7();
    let mut transaction = pool.begin().await?;
    sessions::lock(&mut transaction, &collector, *session).await?;
    let candidates = sqlx::query_scalar("SELECT DISTINCT remediation_id FROM claimable_targets WHERE cluster_id = $1");
    let candidates: Vec<Uuid> = candidates.bind(collector.cluster_id).fetch_all(&mut *transaction).await?;
    // Approval and expiry are checked again under these locks, so a cancellation cannot slip between.
    progress::lock(&mut transaction, &candidates).await?;
    let claimed: Vec<(Uuid, bool, Value)> = sqlx::query_as(
        "UPDATE targets t SET state = 'claimed', action_id = $3, claims = t.claims + 1, deadline = now() + make_interval(secs => $4)
         FROM remediations r
         WHERE r.id = t.remediation_id
           AND t.id IN (SELECT id FROM claimable_targets WHERE cluster_id = $1 AND remediation_id = ANY ($2) ORDER BY id LIMIT $5)
         RETURNING r.id, r.state = 'approved', jsonb_build_object('id', t.id, 'remedy', r.remedy, 'object', t.object, 'risk', t.risk)",
    )
    .bind(collector.cluster_id)
    .bind(&candidates)
    .bind(id)
    .bind(f64::from(LEASE_SECONDS))
    .bind(TARGETS_PER_ACTION as i64)
    .fetch_all(&mut *transaction)
    .await?;

    for remediation in candidates {
        let own: Vec<_> = claimed.iter().filter(|(owner, ..)| *owner == remediation).collect();
        let Some((_, is_first_claim, _)) = own.first() else { continue };
        if *is_first_claim {
            progress::set_state(
                &mut transaction,
                &collector.actor(),
                remediation,
                RemediationState::Running,
                json!({}),
            )
            .await?;
        }
        let detail = json!({"action": id, "targets": own.iter().map(|(.., target)| &target["id"]).collect::<Vec<_>>()});
        let entry = Entry::new("action.claimed", remediation, detail).in_cluster(collector.cluster_id);
        audit::record(&mut transaction, &collector.actor(), [entry]).await?;
    }
    transaction.commit().await?;
    Ok(Json(Action {
        id,
        lease_seconds: LEASE_SECONDS,
        targets: claimed.into_iter().map(|(.., target)| target).collect(),
    }))
}

/// Report what came of an action's targets
///
/// A result for a target that has one, or that was claimed again since, changes nothing.
#[utoipa::path(tag = "collector", request_body = Vec<TargetResult>, responses((status = NO_CONTENT, description = "The results are stored.")))]
#[post("/collector/actions/{action}/results")]
pub async fn report_results(
    collector: Collector,
    pool: Data<PgPool>,
    rules: Data<Rules>,
    action: Path<Uuid>,
    Body(results): CollectorBody<Vec<TargetResult>>,
) -> Result<HttpResponse> {
    if results.len() > TARGETS_PER_ACTION {
        return Err(Error::invalid(format!("expected at most {TARGETS_PER_ACTION} results")));
    }
    let mut transaction = pool.begin().await?;
    // A finding that clears at this moment must see the target as written, or be seen by it as cleared.
    sqlx::query("SELECT FROM clusters WHERE id = $1 FOR NO KEY UPDATE")
        .bind(collector.cluster_id)
        .execute(&mut *transaction)
        .await?;
    let owners = sqlx::query_scalar("SELECT remediation_id FROM targets WHERE id = ANY ($1) AND cluster_id = $2");
    let targets: Vec<Uuid> = results.iter().map(|result| result.target_id).collect();
    let remediations: Vec<Uuid> = owners.bind(targets).bind(collector.cluster_id).fetch_all(&mut *transaction).await?;
    progress::lock(&mut transaction, &remediations).await?;
    for result in results {
        take_result(&mut transaction, &collector, &rules, *action, result).await?;
    }
    progress::conclude(&mut transaction, &collector.actor(), &remediations).await?;
    transaction.commit().await?;
    Ok(HttpResponse::NoContent().finish())
}

async fn take_result(
    database: &mut PgConnection,
    collector: &Collector,
    rules: &Rules,
    action: Uuid,
    result: TargetResult,
) -> sqlx::Result<()> {
    let TargetResult { target_id, result, detail } = result;
    let detail: String = detail.chars().take(MAX_DETAIL_CHARS).collect();
    // The root may have cleared and come back since the request, as a finding with another id.
    let claimed: Option<(Uuid, Option<Uuid>)> = sqlx::query_as(
        "SELECT t.remediation_id, open.id FROM targets t JOIN findings f ON f.id = t.finding_id
         LEFT JOIN findings open ON open.cluster_id = f.cluster_id AND open.uid = f.uid AND open.resolved_at IS NULL
         WHERE t.id = $1 AND t.cluster_id = $2 AND t.action_id = $3 AND t.state = 'claimed'",
    )
    .bind(target_id)
    .bind(collector.cluster_id)
    .bind(action)
    .fetch_optional(&mut *database)
    .await?;
    let Some((remediation, open_finding)) = claimed else { return Ok(()) };
    let outcome = match result {
        WriteResult::Gone => Outcome::Gone,
        WriteResult::Refused => Outcome::Refused,
        WriteResult::Failed => Outcome::Failed,
        WriteResult::Written if open_finding.is_none() => Outcome::Freed,
        WriteResult::Written => {
            sqlx::query(
                "UPDATE targets SET state = 'written', detail = $2, deadline = now() + make_interval(secs => $3),
                     finding_id = $4 WHERE id = $1",
            )
            .bind(target_id)
            .bind(&detail)
            .bind(rules.verify_within.as_secs_f64())
            .bind(open_finding)
            .execute(&mut *database)
            .await?;
            let entry = Entry::new("target.written", remediation, json!({"target": target_id, "detail": detail}));
            return audit::record(database, &collector.actor(), [entry.in_cluster(collector.cluster_id)]).await;
        }
    };
    progress::finish(database, &collector.actor(), &[target_id], outcome, Some(&detail)).await
}
