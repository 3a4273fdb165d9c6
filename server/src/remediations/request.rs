use actix_web::web::Data;
use actix_web::{HttpResponse, post};
use serde_json::json;
use sqlx::PgPool;
use sqlx::types::Json;
use unstick_core::api::{NewRemediation, Remediation};
use unstick_core::remedy::{Remedy, Risk};
use uuid::Uuid;

use super::plan::Plan;
use super::read;
use crate::audit::{self, Entry};
use crate::auth::Operator;
use crate::http::{Body, Error, Result, check_text};
use crate::settings::Rules;

const MAX_INCIDENTS: usize = 1000;

/// Request a remedy (operator)
///
/// Nothing is written to a cluster until others have approved the plan: one approver for low risk, two for high.
#[utoipa::path(tag = "remediations", request_body = NewRemediation, responses(
    (status = CREATED, description = "The plan, which awaits approval.", body = Remediation),
))]
#[post("/remediations")]
pub async fn request_remediation(
    Operator(requester): Operator,
    pool: Data<PgPool>,
    rules: Data<Rules>,
    Body(request): Body<NewRemediation>,
) -> Result<HttpResponse> {
    check_text("reason", &request.reason, 2000)?;
    if !(1..=MAX_INCIDENTS).contains(&request.incident_ids.len()) {
        return Err(Error::invalid(format!("incident_ids: expected 1 to {MAX_INCIDENTS} ids")));
    }
    if !request.remedy.is_known() {
        return Err(Error::invalid(format!("remedy: expected one of {}", Remedy::choices())));
    }
    let mut transaction = pool.begin().await?;
    let plan = Plan::make(&mut transaction, &request).await?;
    let (id, risk, digest) = (Uuid::now_v7(), plan.risk(), plan.digest(&request.remedy));
    sqlx::query(
        "WITH requested AS (
             INSERT INTO remediations (id, state, remedy, risk, reason, plan_digest, skipped, approvals_needed, requested_by, expires_at)
             VALUES ($1, 'pending', $2, $3, $4, $5, $6, $7, $8, now() + make_interval(secs => $9)))
         INSERT INTO targets (id, remediation_id, cluster_id, finding_id, object, risk, risk_reason)
         SELECT id, $1, cluster_id, finding_id, object, risk, risk_reason FROM jsonb_populate_recordset(NULL::targets, $10)",
    )
    .bind(id)
    .bind(request.remedy.as_str())
    .bind(risk.to_string())
    .bind(&request.reason)
    .bind(&digest)
    .bind(Json(&plan.skipped))
    .bind(if risk == Risk::Low { 1 } else { 2 })
    .bind(requester.id)
    .bind(rules.approval_ttl.as_secs_f64())
    .bind(Json(&plan.targets))
    .execute(&mut *transaction)
    .await
    .map_err(Error::if_duplicate("one of the objects has just entered another remediation"))?;
    let detail = json!({"request": request, "plan_digest": digest, "risk": risk, "targets": plan.targets.len()});
    audit::record(&mut transaction, &requester.name, [Entry::new("remediation.requested", id, detail)]).await?;
    let remediation = read::one(&mut *transaction, id).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Created().json(remediation))
}
