//! Principals, clusters, and what was found in them.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::cause::{Cause, Severity};
use crate::finding::{Advice, BlindSpot, Finding};

/// Each role may do what those before it may. An `operator` requests, and an `approver` also approves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Viewer,
    Operator,
    Approver,
    Admin,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPrincipal {
    #[schema(min_length = 1, max_length = 200)]
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Principal {
    pub id: Uuid,
    pub name: String,
    pub role: Role,
    pub created_at: DateTime<Utc>,
}

/// Something new, with its token. The token is shown only here.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct WithToken<T> {
    #[serde(flatten)]
    pub created: T,
    pub token: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCluster {
    #[schema(min_length = 1, max_length = 200)]
    pub name: String,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
}

/// `new` until a collector connects, `stale` when it falls silent, `blind` while it cannot list Pods and Jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ClusterState {
    New,
    Live,
    Blind,
    Stale,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Cluster {
    pub id: Uuid,
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub state: ClusterState,
    pub kubernetes_version: Option<String>,
    pub collector_version: Option<String>,
    /// The remedies that its collector allows, and `probe`.
    pub allow: Vec<String>,
    pub blind_spots: Vec<BlindSpot>,
    pub created_at: DateTime<Utc>,
    /// When a collector first connected.
    pub enrolled_at: Option<DateTime<Utc>>,
    pub last_seen_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FindingState {
    Open,
    Resolved,
}

/// A finding as the server keeps it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FleetFinding {
    pub id: Uuid,
    pub incident_id: Uuid,
    /// The cluster's name.
    pub cluster: String,
    pub state: FindingState,
    /// It was stuck before its cluster was enrolled.
    pub backlog: bool,
    pub opened_at: DateTime<Utc>,
    pub resolved_at: Option<DateTime<Utc>>,
    #[serde(flatten)]
    pub finding: Finding,
}

/// An incident is `superseded` when all its findings have moved to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum IncidentState {
    Open,
    Resolved,
    Superseded,
}

/// A cluster's findings that share a cause and a culprit.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Incident {
    pub id: Uuid,
    /// The cluster's name.
    pub cluster: String,
    pub cause: Cause,
    pub culprit: Option<String>,
    pub state: IncidentState,
    /// The highest among its open findings.
    pub severity: Severity,
    /// That of its first finding.
    pub kubernetes_version: Option<String>,
    /// Such as `1.22`.
    pub minor: Option<String>,
    pub findings: i64,
    pub open_findings: i64,
    /// That of one of its findings, an open one if there is any.
    pub advice: Option<Advice>,
    pub opened_at: DateTime<Utc>,
    pub resolved_at: Option<DateTime<Utc>>,
}

/// The counts of one group. Only the fields that were grouped by are present.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Stat {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// Such as `1.22`, or `unknown`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minor: Option<String>,
    /// Such as `v1.22.4`, or `unknown`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    pub findings: i64,
    pub incidents: i64,
    pub clusters: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub id: i64,
    pub at: DateTime<Utc>,
    /// A principal's name, `collector:CLUSTER`, or `system:server`.
    pub actor: String,
    /// Such as `remediation.approved`.
    pub action: String,
    /// The id of what was acted on.
    pub subject: Uuid,
    pub cluster: Option<String>,
    #[schema(value_type = Object)]
    pub detail: serde_json::Value,
}
