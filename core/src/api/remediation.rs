//! Requests to apply a remedy, and what came of them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::Display;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::finding::ObjectRef;
use crate::remedy::{Remedy, Risk};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRemediation {
    /// The plan is the targets of these incidents' open findings, as they are now.
    #[schema(min_items = 1, max_items = 1000)]
    pub incident_ids: Vec<Uuid>,
    pub remedy: Remedy,
    #[schema(min_length = 1, max_length = 2000)]
    pub reason: String,
    /// List and drop the objects that cannot take the remedy. Otherwise one of them fails the request.
    #[serde(default)]
    pub skip_ineligible: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewApproval {
    /// The digest of the plan that the approver has read.
    pub plan_digest: String,
}

/// Why a remediation is rejected or cancelled.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Withdrawal {
    #[schema(min_length = 1, max_length = 2000)]
    pub reason: String,
}

/// `succeeded` means that every target was freed or is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RemediationState {
    Pending,
    Approved,
    Running,
    Succeeded,
    Failed,
    Rejected,
    Expired,
    Cancelled,
}

impl RemediationState {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Pending | Self::Approved | Self::Running)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RemediationSummary {
    pub id: Uuid,
    pub state: RemediationState,
    pub remedy: Remedy,
    /// The highest among its targets.
    pub risk: Risk,
    pub reason: String,
    /// Covers the remedy and each target's cluster, UID and risk.
    pub plan_digest: String,
    pub requested_by: String,
    pub requested_at: DateTime<Utc>,
    /// Nothing is approved or claimed after this.
    pub expires_at: DateTime<Utc>,
    pub approvals_needed: i32,
    pub approvals: Vec<Approval>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Remediation {
    #[serde(flatten)]
    pub summary: RemediationSummary,
    pub targets: Vec<Target>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub principal: String,
    pub at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Target {
    pub id: Uuid,
    pub cluster: String,
    pub finding_id: Uuid,
    pub object: ObjectRef,
    pub risk: Risk,
    pub risk_reason: String,
    pub state: TargetState,
    /// Set once the state is `done`, and never changed.
    pub outcome: Option<Outcome>,
    pub detail: String,
}

/// A `written` target waits to be seen free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TargetState {
    Queued,
    Claimed,
    Written,
    Done,
}

/// `refused` by the collector's settings or guard, `failed` at the API server, `still-stuck` after
/// the write, or `not-run` because the remediation ended first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Freed,
    Gone,
    Refused,
    Failed,
    StillStuck,
    NotRun,
}

/// An object that was left out of a plan.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Skipped {
    pub cluster: String,
    pub object: ObjectRef,
    pub reason: String,
}
