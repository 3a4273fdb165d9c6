//! What people decide about a plan. Each decision holds the remediation's lock, so they take turns.

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpResponse, post};
use serde_json::json;
use sqlx::{PgConnection, PgPool};
use unstick_core::api::{NewApproval, Remediation, RemediationState, Role, Withdrawal};
use uuid::Uuid;

use super::{progress, read};
use crate::audit::{self, Entry};
use crate::auth::{Approver, Operator, Person};
use crate::collectors::signals;
use crate::http::{Body, Error, Result, check_text};
use crate::settings::Rules;

#[derive(sqlx::FromRow)]
struct Locked {
    state: sqlx::types::Json<RemediationState>,
    is_low_risk: bool,
    has_expired: bool,
    plan_digest: String,
    requested_by: Uuid,
    approvals_needed: i32,
}

async fn lock(database: &mut PgConnection, id: Uuid) -> Result<Locked> {
    sqlx::query_as(
        "SELECT to_jsonb(state) AS state, risk = 'low' AS is_low_risk, expires_at <= clock_timestamp() AS has_expired,
                plan_digest, requested_by, approvals_needed
         FROM remediations WHERE id = $1 FOR NO KEY UPDATE",
    )
    .bind(id)
    .fetch_optional(database)
    .await?
    .ok_or_else(|| Error::not_found(format!("no remediation has the id {id}")))
}

/// Approve a plan (approver)
///
/// The requester cannot. A principal counts once, however often it approves.
#[utoipa::path(tag = "remediations", request_body = NewApproval, responses(
    (status = CREATED, description = "The approval is counted.", body = Remediation),
    (status = OK, description = "This principal had approved already.", body = Remediation),
))]
#[post("/remediations/{id}/approvals")]
pub async fn approve_remediation(
    Approver(approver): Approver,
    pool: Data<PgPool>,
    rules: Data<Rules>,
    id: Path<Uuid>,
    Body(approval): Body<NewApproval>,
) -> Result<HttpResponse> {
    let id = *id;
    let mut transaction = pool.begin().await?;
    let plan = lock(&mut transaction, id).await?;
    let is_own = plan.requested_by == approver.id;
    if is_own && !(rules.single_operator && plan.is_low_risk) {
        return Err(Error::forbidden("a remediation must be approved by someone other than its requester"));
    }
    if approval.plan_digest != plan.plan_digest {
        return Err(Error::conflict(
            "plan_digest is not that of this plan; read the remediation, and approve what it shows",
        ));
    }
    let approvers = sqlx::query_scalar("SELECT principal_id FROM approvals WHERE remediation_id = $1");
    let approvers: Vec<Uuid> = approvers.bind(id).fetch_all(&mut *transaction).await?;
    if approvers.contains(&approver.id) {
        return Ok(HttpResponse::Ok().json(read::one(&mut *transaction, id).await?));
    }
    match plan.state.0 {
        RemediationState::Pending if plan.has_expired => return Err(Error::conflict("the remediation has expired")),
        RemediationState::Pending => {}
        state => return Err(Error::conflict(format!("the remediation is {state}, and takes no approval"))),
    }

    let insert = sqlx::query("INSERT INTO approvals (remediation_id, principal_id) VALUES ($1, $2)");
    insert.bind(id).bind(approver.id).execute(&mut *transaction).await?;
    let detail = json!({"plan_digest": plan.plan_digest, "single_operator": is_own});
    audit::record(&mut transaction, &approver.name, [Entry::new("approval.given", id, detail)]).await?;
    if approvers.len() as i64 + 1 >= i64::from(plan.approvals_needed) {
        progress::set_state(&mut transaction, &approver.name, id, RemediationState::Approved, json!({})).await?;
        signals::announce_work(&mut transaction, id).await?;
    }
    let remediation = read::one(&mut *transaction, id).await?;
    transaction.commit().await?;
    Ok(HttpResponse::Created().json(remediation))
}

/// Reject a pending plan (approver)
#[utoipa::path(tag = "remediations", request_body = Withdrawal, responses((status = OK, description = "It will not run.", body = Remediation)))]
#[post("/remediations/{id}/rejection")]
pub async fn reject_remediation(
    Approver(approver): Approver,
    pool: Data<PgPool>,
    id: Path<Uuid>,
    Body(why): Body<Withdrawal>,
) -> Result<Json<Remediation>> {
    withdraw(&pool, &approver, *id, RemediationState::Rejected, why).await
}

/// Cancel a remediation (its requester, or an approver)
///
/// Targets that a collector has claimed already still run, and get their outcome.
#[utoipa::path(tag = "remediations", request_body = Withdrawal, responses((status = OK, description = "No more targets are claimed.", body = Remediation)))]
#[post("/remediations/{id}/cancellation")]
pub async fn cancel_remediation(
    Operator(person): Operator,
    pool: Data<PgPool>,
    id: Path<Uuid>,
    Body(why): Body<Withdrawal>,
) -> Result<Json<Remediation>> {
    withdraw(&pool, &person, *id, RemediationState::Cancelled, why).await
}

async fn withdraw(
    pool: &PgPool,
    person: &Person,
    id: Uuid,
    to: RemediationState,
    why: Withdrawal,
) -> Result<Json<Remediation>> {
    check_text("reason", &why.reason, 2000)?;
    let mut transaction = pool.begin().await?;
    let plan = lock(&mut transaction, id).await?;
    if person.role < Role::Approver && person.id != plan.requested_by {
        return Err(Error::forbidden("only its requester or an approver can cancel a remediation"));
    }
    match plan.state.0 {
        state if state == to => {}
        state if state == RemediationState::Pending || (state.is_live() && to == RemediationState::Cancelled) => {
            progress::end_early(&mut transaction, &person.name, id, to, json!(why)).await?;
        }
        state => return Err(Error::conflict(format!("the remediation is {state}, and cannot be {to}"))),
    }
    let remediation = read::one(&mut *transaction, id).await?;
    transaction.commit().await?;
    Ok(Json(remediation))
}
