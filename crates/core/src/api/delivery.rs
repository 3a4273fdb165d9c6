//! Where notices go, and what they say.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use strum::Display;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{ClusterSelector, ObjectSelector};
use crate::cause::{Cause, Severity};
use crate::open_enum::open_enum;
use crate::time::Period;

open_enum! {
    /// What a notice is about.
    Topic {
        Incident = "incident",
        StaleCluster = "stale-cluster",
        Backlog = "backlog",
        Approval = "approval",
        Outcome = "outcome",
        Policy = "policy",
        Report = "report",
        Test = "test",
    }
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewDestination)]
pub struct DestinationSpec {
    #[schema(min_length = 1, max_length = 200)]
    pub name: String,
    pub receiver: Receiver,
    #[serde(default)]
    pub route: Route,
    #[serde(default, rename = "match", skip_serializing_if = "Match::is_default")]
    pub matching: Match,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ReceiverKind {
    Smtp,
    Slack,
    Webhook,
    Alertmanager,
    PagerDuty,
    MsTeams,
}

impl ReceiverKind {
    /// It holds an alert open until it is told of the end.
    pub fn keeps_alerts(self) -> bool {
        matches!(self, Self::Alertmanager | Self::PagerDuty)
    }
}

/// `url` and `secret` are never read back.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Receiver {
    pub kind: ReceiverKind,
    /// It may hold a user and a password. For mail, `smtps://HOST` or `smtp://HOST:587?tls=required`.
    pub url: String,
    /// A webhook's signing key, `whsec_` and base64; a bearer token for Alertmanager; or PagerDuty's integration key.
    pub secret: Option<String>,
    /// For mail.
    pub from: Option<String>,
    #[serde(default)]
    pub to: Vec<String>,
    /// Added to each alert for Alertmanager.
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
}

/// What a destination gets.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Route {
    /// A report goes only where every cluster of it is selected.
    pub clusters: ClusterSelector,
    /// Empty for all of them, or for Alertmanager and PagerDuty, `incident` and `stale-cluster`. With a `match` on
    /// teams, namespaces or causes, `stale-cluster` must be named.
    pub topics: BTreeSet<Topic>,
    /// Of incidents.
    pub min_severity: Severity,
    /// The least time between two notices that an alert has reached other clusters.
    pub update_every: Period,
    /// The names of the schedules whose reports it gets. Empty for all.
    pub schedules: BTreeSet<String>,
}

impl Default for Route {
    fn default() -> Self {
        Self {
            clusters: ClusterSelector::default(),
            topics: BTreeSet::new(),
            min_severity: Severity::Medium,
            update_every: std::time::Duration::from_secs(300).into(),
            schedules: BTreeSet::new(),
        }
    }
}

/// Narrows a route to some of the stuck objects. A field that is left out matches any.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Match {
    #[schema(value_type = Option<Vec<String>>)]
    pub teams: Option<BTreeSet<String>>,
    #[schema(value_type = Option<Vec<String>>)]
    pub namespaces: Option<BTreeSet<String>>,
    /// Of incidents and backlog.
    #[schema(value_type = Option<Vec<Cause>>)]
    pub causes: Option<BTreeSet<Cause>>,
    /// Makes one alert for each value of these, which it then has as labels.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    #[schema(value_type = Vec<AlertLabel>)]
    pub group_by: BTreeSet<AlertLabel>,
}

impl Match {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub fn objects(&self) -> ObjectSelector {
        ObjectSelector::new(&self.namespaces, &self.teams)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum AlertLabel {
    Cluster,
    Namespace,
    Team,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Destination {
    pub id: Uuid,
    pub name: String,
    pub kind: ReceiverKind,
    /// The scheme, host and port of its URL.
    pub address: String,
    pub from: Option<String>,
    pub to: Vec<String>,
    pub labels: BTreeMap<String, String>,
    pub route: Route,
    #[serde(default, rename = "match")]
    pub matching: Match,
    /// The addresses that the mail server refused last time, each with its code. The others got the notice.
    #[serde(default)]
    pub refused_recipients: Vec<String>,
    /// Set on what is left of a receiver that was deleted or replaced. It goes once its alerts have ended, or by then.
    #[serde(default)]
    pub removed_by: Option<DateTime<Utc>>,
    /// Whether its URL and secret are stored encrypted.
    #[serde(default)]
    pub encrypted: bool,
    /// The notices that are not delivered yet.
    pub waiting: i64,
    /// The notices that were set aside, and that no later one has overtaken.
    pub refused: i64,
    /// Null once an attempt has worked.
    pub last_error: Option<String>,
    pub created_at: DateTime<Utc>,
}

/// An alert ends as `silenced` when its trouble goes on, but is silenced or is no longer this alert's or this route's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum AlertStatus {
    Firing,
    Updated,
    Resolved,
    Silenced,
}

/// The body that a webhook gets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    /// The same in each attempt to deliver it.
    pub id: Uuid,
    pub topic: Topic,
    /// The same in every notice of one alert, or about one remediation, policy or report.
    pub key: String,
    /// Set for an alert: an incident or a stale cluster.
    pub status: Option<AlertStatus>,
    pub at: DateTime<Utc>,
    /// When the alert began.
    pub since: DateTime<Utc>,
    pub severity: Severity,
    /// Set where this notice changes it.
    pub previous_severity: Option<Severity>,
    pub title: String,
    /// Paragraphs of plain text.
    pub text: Vec<String>,
    /// Names, of those that the route selects. At most 100.
    pub clusters: Vec<String>,
    /// The ids of the incidents, or of the one thing that it is about. At most 100.
    pub subjects: Vec<Uuid>,
    pub cause: Option<Cause>,
    pub culprit: Option<String>,
    /// The alert's `cluster`, `namespace` and `team`, where its destination groups by them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// Someone has acknowledged every incident of the alert. Only PagerDuty gets a notice for that alone.
    #[serde(default)]
    pub acknowledged: bool,
    /// Its page in the console. Added as it is sent, if the server knows its public URL.
    pub url: Option<String>,
}

/// `refused`: the receiver has turned down this one notice three times, and later ones have gone ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DeliveryState {
    Waiting,
    Delivered,
    Refused,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    pub id: i64,
    pub destination: String,
    pub state: DeliveryState,
    pub attempts: i32,
    pub last_error: Option<String>,
    pub delivered_at: Option<DateTime<Utc>>,
    pub notice: Notice,
    /// It was refused, and no later notice has overtaken it.
    #[serde(default)]
    pub can_retry: bool,
}
