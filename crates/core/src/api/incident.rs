//! Incidents, and what people note on them.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_with::rust::double_option;
use strum::Display;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::cause::{Cause, Severity};
use crate::finding::Advice;
use crate::resources::Resources;

/// An incident is `superseded` when all its findings have moved to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum IncidentState {
    Open,
    Resolved,
    Superseded,
}

/// A cluster's findings that share a cause and a culprit. Someone who is limited to namespaces or teams sees it as if it
/// had their findings alone.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Incident {
    pub id: Uuid,
    /// The cluster's name.
    pub cluster: String,
    /// Its cluster is.
    pub simulated: bool,
    pub cause: Cause,
    pub culprit: Option<String>,
    pub state: IncidentState,
    /// The highest among its open findings.
    pub severity: Severity,
    /// That of its first finding.
    pub kubernetes_version: Option<String>,
    /// The one that it counts under, such as `1.22`: the kubelet's where a kubelet is at fault.
    pub minor: Option<String>,
    pub findings: i64,
    pub open_findings: i64,
    /// Those of its open findings, or once it is resolved, of all.
    #[serde(default)]
    pub teams: Vec<String>,
    /// By its open findings.
    #[serde(default)]
    pub holds: Resources,
    /// That of one of its findings, an open one if there is any.
    pub advice: Option<Advice>,
    pub opened_at: DateTime<Utc>,
    pub resolved_at: Option<DateTime<Utc>>,
    /// The cluster's last incident with this cause and culprit.
    pub recurrence_of: Option<Uuid>,
    pub acknowledged_by: Option<String>,
    pub acknowledged_at: Option<DateTime<Utc>>,
    pub assignee: Option<String>,
    /// Null once the time has passed. A recurrence inherits it.
    pub silenced_until: Option<DateTime<Utc>>,
}

/// Fields that are left out stay as they are, and null clears one.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct IncidentChange {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acknowledged: Option<bool>,
    /// A principal's name.
    #[serde(with = "double_option", skip_serializing_if = "Option::is_none")]
    pub assignee: Option<Option<String>>,
    /// At most a year ahead.
    #[serde(with = "double_option", skip_serializing_if = "Option::is_none")]
    pub silenced_until: Option<Option<DateTime<Utc>>>,
}

/// What needs attention now.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Overview {
    /// The number in each state.
    pub clusters: BTreeMap<String, i64>,
    /// Those that are `new`, `stale` or `blind`.
    #[serde(default)]
    pub unwatched_clusters: i64,
    /// The names of up to ten that have several labels in one, which scopes and approval rules miss.
    #[serde(default)]
    pub mislabelled_clusters: Vec<String>,
    /// Of medium or high severity, and left out of the two that follow.
    #[serde(default)]
    pub silenced_incidents: i64,
    /// This and the next leave out what is silenced or of low severity.
    pub open_incidents: i64,
    /// The ten most pressing.
    pub troubles: Vec<Trouble>,
    pub pending_remediations: i64,
    /// Those that are pending or have stopped.
    pub waiting_policies: i64,
    pub active_freezes: i64,
    /// Some of the clusters are.
    pub simulated: bool,
    /// How many more there are than `troubles` lists.
    #[serde(default)]
    pub more_troubles: i64,
    /// Open incidents of low severity, which no other field counts.
    #[serde(default)]
    pub low_incidents: i64,
    /// The stuck objects that no list or other count has. Each cluster gives its own.
    #[serde(default)]
    pub truncated_findings: i64,
    /// The names of up to ten clusters that have such.
    #[serde(default)]
    pub truncated_clusters: Vec<String>,
    /// For an admin: what the server's own set-up lacks.
    #[serde(default)]
    pub server_warnings: Vec<String>,
}

/// The open incidents that share a cause and a culprit.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Trouble {
    pub cause: Cause,
    pub culprit: Option<String>,
    pub severity: Severity,
    /// One for each cluster.
    pub incidents: i64,
    /// The oldest, and its cluster's name.
    pub incident_id: Uuid,
    pub cluster: String,
    pub opened_at: DateTime<Utc>,
    pub open_findings: i64,
    pub simulated: bool,
}
