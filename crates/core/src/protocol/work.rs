//! The part of the protocol that leads to writes: actions, and retention's proposals for them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::finding::ObjectRef;
use crate::hazard::Hazard;
use crate::remedy::{Remedy, Risk};
use crate::retention::{Due, Retention, Summary};

/// The most objects in one retention report.
pub const MAX_DUE_OBJECTS: usize = 10_000;

/// The targets of an action, unless the collector asks for another number. Also the most that one request may report
/// on, or ask permission for.
pub const TARGETS_AT_A_TIME: usize = 10;

/// Targets that a collector has claimed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Action {
    pub id: Uuid,
    /// No write may begin after this. A target with no result is then offered again.
    pub lease_seconds: u32,
    /// Empty when no work waits. Each is an `ActionTarget`, left unparsed here so that one can be refused alone.
    #[schema(value_type = Vec<ActionTarget>)]
    pub targets: Vec<Value>,
    /// Targets that are not approved, and may only be dry-run.
    #[serde(default)]
    #[schema(value_type = Vec<ActionTarget>)]
    pub previews: Vec<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ActionTarget {
    pub id: Uuid,
    pub remediation_id: Uuid,
    pub remedy: Remedy,
    pub object: ObjectRef,
    /// The risk that was approved. The collector refuses if it finds a higher one.
    pub risk: Risk,
    /// The hazards that were approved. The collector refuses if it finds another. Null where the plan has none on
    /// record, and then only the risk is compared.
    #[serde(default)]
    pub hazards: Option<Vec<Hazard>>,
    /// The one to remove, for `remove-finalizer` and `release-via-status`.
    pub finalizer: Option<String>,
    /// Set where a retention policy asks for the delete. These rules are then the guard.
    pub retention: Option<Retention>,
    /// An earlier attempt had permission to write, and gave no result.
    #[serde(default)]
    pub was_begun: bool,
}

/// The answer to a collector that is still at work on an action.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct LeaseRenewal {
    /// From the request, for the targets that the action still holds.
    pub lease_seconds: u32,
}

impl LeaseRenewal {
    pub fn new(lease_seconds: u32) -> Self {
        Self { lease_seconds }
    }
}

/// Sent just before a write.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WriteIntent {
    pub action_id: Uuid,
    pub target_id: Uuid,
    /// The object as it is now, redacted.
    #[schema(value_type = Object)]
    pub copy: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WritePermit {
    /// False if a freeze, a withdrawal or the end of the lease came first. No result is then expected.
    pub granted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TargetResult {
    pub target_id: Uuid,
    pub result: WriteResult,
    #[serde(default)]
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum WriteResult {
    /// The write is made, or its dry run was accepted. The target is freed once its finding clears.
    Written,
    /// The object was deleted and seen to go, which ends a target that has no finding.
    Deleted,
    /// No object has that UID.
    Gone,
    /// The collector's settings or the guard forbid it.
    Refused,
    /// The API server did not accept it. So is any result that only a newer collector knows.
    #[serde(other)]
    Failed,
}

/// A retention policy that covers the collector's cluster.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RetentionOrder {
    pub policy_id: Uuid,
    /// Left unparsed here, so that one policy can be refused alone.
    #[schema(value_type = Retention)]
    pub retention: Value,
    /// The server has no summary from this cluster.
    pub wants_summary: bool,
    /// List the objects that fell due since then. Null while only a summary is wanted.
    pub due_since: Option<DateTime<Utc>>,
    /// List older ones too, for a sweep that people approve.
    pub wants_backlog: bool,
}

/// What a policy would delete. Nothing is deleted until it comes back as an action.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RetentionReport {
    pub summary: Summary,
    pub due: Vec<Due>,
    /// `due` includes the backlog.
    pub with_backlog: bool,
}
