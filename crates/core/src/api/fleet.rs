//! Clusters, and what was found in them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::Display;
use utoipa::ToSchema;
use uuid::Uuid;

use super::labels_text;
use crate::finding::{BlindSpot, Finding};
use crate::time::Timer;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCluster {
    #[schema(min_length = 1, max_length = 200)]
    pub name: String,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    /// Its history is made up, and is marked so wherever it shows. Its collector may say what time it is,
    /// and it raises no alert.
    #[serde(default)]
    pub simulated: bool,
}

/// The clusters that have one of the names and all of the labels. `{}` is the whole fleet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClusterSelector {
    /// Left out for any name. An empty list is refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
}

impl ClusterSelector {
    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self { names: Some(names.into_iter().map(str::to_owned).collect()), ..Self::default() }
    }

    pub fn is_whole_fleet(&self) -> bool {
        *self == Self::default()
    }

    pub fn selects(&self, name: &str, labels: &BTreeMap<String, String>) -> bool {
        self.names.as_ref().is_none_or(|names| names.contains(name))
            && self.labels.iter().all(|(key, value)| labels.get(key) == Some(value))
    }
}

/// Such as `eu-1,eu-2 with env=prod`.
impl fmt::Display for ClusterSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.names.as_ref().map(|names| Vec::from_iter(names.iter().map(String::as_str)).join(","));
        let labels = (!self.labels.is_empty()).then(|| labels_text(&self.labels));
        match Vec::from_iter(names.into_iter().chain(labels)) {
            parts if parts.is_empty() => f.write_str("all clusters"),
            parts => f.write_str(&parts.join(" with ")),
        }
    }
}

/// `new` until a collector connects, `stale` when it falls silent, `blind` while it cannot list Pods and Jobs,
/// `retired` once an admin has said that it is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ClusterState {
    New,
    Live,
    Blind,
    Stale,
    Retired,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewClusterName {
    #[schema(min_length = 1, max_length = 200)]
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Cluster {
    pub id: Uuid,
    pub name: String,
    pub labels: BTreeMap<String, String>,
    /// Send it as `If-Match` with new labels, so that they undo nobody else's change.
    #[serde(default)]
    pub labels_etag: Option<String>,
    /// One for each label that Kubernetes would refuse, and that selectors may therefore miss.
    #[serde(default)]
    pub label_warnings: Vec<String>,
    pub simulated: bool,
    pub state: ClusterState,
    pub kubernetes_version: Option<String>,
    pub collector_version: Option<String>,
    /// The remedies that its collector allows, and `probe`.
    pub allow: Vec<String>,
    /// The least age at which its collector lets a retention policy delete anything.
    pub retention_min_age: Timer,
    /// The reason of a freeze that stops writes to it.
    pub frozen: Option<String>,
    pub blind_spots: Vec<BlindSpot>,
    pub open_incidents: i64,
    pub created_at: DateTime<Utc>,
    /// When a collector first connected.
    pub enrolled_at: Option<DateTime<Utc>>,
    pub last_seen_at: Option<DateTime<Utc>>,
    /// When, in the last day, a collector in another cluster was refused for using this one's token.
    pub token_reused_at: Option<DateTime<Utc>>,
    /// Those that its Nodes ran when it was last seen.
    #[serde(default)]
    pub kubelet_versions: Vec<String>,
    /// The stuck objects that no list has, since the cluster is over its limit or their reports were refused.
    #[serde(default)]
    pub truncated_findings: i64,
    /// Of those, and of a proxy that delays remedies.
    #[serde(default)]
    pub link_warnings: Vec<String>,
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
    /// Its cluster is.
    pub simulated: bool,
    pub state: FindingState,
    /// It was stuck before its cluster was enrolled.
    pub backlog: bool,
    pub opened_at: DateTime<Utc>,
    pub resolved_at: Option<DateTime<Utc>>,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub id: i64,
    pub at: DateTime<Utc>,
    /// A principal's name, `collector:CLUSTER`, `policy:NAME`, or `system:server`.
    pub actor: String,
    /// Such as `remediation.approved`.
    pub action: String,
    /// The id of what was acted on.
    pub subject: Uuid,
    pub cluster: Option<String>,
    #[schema(value_type = Object)]
    pub detail: serde_json::Value,
    /// What the entry is about, in words.
    #[serde(default)]
    pub subject_name: Option<String>,
}
