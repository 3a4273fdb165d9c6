//! What a collector and the server say to each other, under `/api/v1/collector`.
//!
//! Either side may be the newer. Fields are only ever added, with a default, and an observation or
//! a target that cannot be understood is refused alone.

mod work;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
pub use work::*;

use crate::cause::{Cause, Confidence};
use crate::finding::{BlindSpot, Finding, ObjectRef};
use crate::risk::{Prediction, RiskKind};
use crate::time::Timer;

pub const MAX_BATCH_OBSERVATIONS: usize = 500;
pub const MAX_COLLECTOR_BODY_BYTES: usize = 4 << 20;
/// What a collector keeps its requests under, since many proxies refuse a body of 1 MiB.
pub const PROXY_SAFE_BYTES: usize = 900 << 10;
pub const MAX_RISKS: usize = 300;
pub const MAX_HEARTBEAT_SECONDS: u32 = 3600;

/// Rises when collectors learn to see what earlier ones could not. The first release's is 0.
pub const RULES_EDITION: u16 = 1;

/// The header in which the collector of a simulated cluster says what time it is, in RFC 3339.
pub const SIMULATED_TIME: &str = "unstick-simulated-time";

/// The problem type of a 409 that tells a collector to stand by: another holds the session.
pub const SESSION_HELD: &str = "urn:unstick:problem:session-held";
/// The problem type of a 409 that tells a collector to open a new session and send a whole set.
pub const SESSION_LOST: &str = "urn:unstick:problem:session-lost";
/// The problem type of a 409 that tells a collector that its token belongs to another cluster.
pub const WRONG_CLUSTER: &str = "urn:unstick:problem:wrong-cluster";

/// Sent with a join token.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Enrolment {
    /// The UID of the Namespace `kube-system`.
    pub cluster_uid: Uuid,
    /// This and the labels count only for a cluster that is new. The join token's labels override these.
    pub name: Option<String>,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
}

/// Once it opens a session, the cluster's earlier credentials expire.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Credential {
    /// The cluster's name.
    pub cluster: String,
    pub token: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct OpenSession {
    /// Random, and never used for a second session.
    pub id: Uuid,
    /// Random, and the same for as long as the collector's counts go on. A collector may replace its own session.
    pub instance: Uuid,
    /// The cluster is stale, and its session free to take, after three such periods of silence.
    pub heartbeat_seconds: u32,
    /// The UID of `kube-system`, if the collector may read it. The first one seen is the cluster's for good.
    pub cluster_uid: Option<Uuid>,
    pub status: CollectorStatus,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct SessionRequest {
    #[serde(flatten)]
    pub session: OpenSession,
    /// When it rises, what the new rules find to have been stuck before is backlog.
    #[serde(default)]
    #[schema(maximum = 65535)]
    pub rules_edition: u16,
}

impl From<OpenSession> for SessionRequest {
    fn from(session: OpenSession) -> Self {
        Self { session, rules_edition: RULES_EDITION }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CollectorStatus {
    pub collector_version: String,
    pub kubernetes_version: Option<String>,
    /// When the collector first saw that version, which in an outage is before the server hears of it.
    pub version_seen_at: Option<chrono::DateTime<chrono::Utc>>,
    /// The remedies that the collector's settings allow, and `probe`.
    pub allow: Vec<String>,
    /// The least age at which it lets a retention policy delete anything.
    pub retention_min_age: Timer,
    /// Whether its lists of Pods and Jobs are complete and current.
    pub observing: bool,
    pub blind_spots: Vec<BlindSpot>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Heartbeat {
    /// The last batch that was acknowledged. A server that has fewer was restored from a backup.
    pub last_batch: i64,
    pub status: CollectorStatus,
    /// Totals since the instance began, so a lost or repeated heartbeat changes no count.
    #[serde(default)]
    pub counts: Vec<Exposure>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct HeartbeatRequest {
    #[serde(flatten)]
    pub heartbeat: Heartbeat,
    #[serde(default)]
    pub link: LinkStatus,
}

impl Heartbeat {
    pub fn with_link(self, link: LinkStatus) -> HeartbeatRequest {
        HeartbeatRequest { heartbeat: self, link }
    }
}

/// What does not get through between a collector and the server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct LinkStatus {
    /// Not even keep-alives come by the stream of signals, so the collector asks for work on a timer.
    pub is_stream_silent: bool,
    /// The stuck objects whose last report the server did not store.
    #[schema(maximum = 4294967295_u32)]
    pub refused_findings: u32,
    /// Why the last of those was refused.
    pub refusal: Option<String>,
}

/// How much could have got stuck under one combination of versions: the denominators of rates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Exposure {
    pub kubernetes_version: String,
    /// Empty in the row for the cluster as a whole, which also takes Pods that had no known Node.
    pub kubelet_version: String,
    pub runtime_version: String,
    pub finished_batch_pods: u64,
    /// Counted when deletion begins, so those that never go are among them.
    pub deleted_pods: u64,
    /// For the whole cluster, or while it had a Node of these versions.
    pub seconds_observed: u64,
}

/// A finding that the server holds open. A new session begins by reading these, so that the
/// collector can clear each one that it is able to judge, and no other.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct OpenFinding {
    pub object: ObjectRef,
    pub cause: Cause,
    pub culprit: Option<String>,
    pub confidence: Confidence,
    pub stuck_since: chrono::DateTime<chrono::Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Batch {
    /// From 1 in each session, with no gaps.
    pub number: i64,
    /// Each is an `Observation`, left unparsed here so that one can be refused alone.
    #[schema(value_type = Vec<Observation>)]
    pub observations: Vec<Box<serde_json::value::RawValue>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Observation {
    /// A finding appeared or changed.
    Stuck { finding: Box<Finding> },
    /// The object with this UID was seen to be well, or gone.
    Cleared { uid: String },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct BatchReceipt {
    /// The batch had been stored before, and nothing changed.
    pub repeat: bool,
    pub refused: Vec<RefusedObservation>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RefusedObservation {
    pub index: usize,
    pub reason: String,
}

/// All of a cluster's standing risks. One that is open and is in none of these lists has ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct RiskReport {
    #[schema(max_items = 300)]
    pub risks: Vec<Prediction>,
    /// Those that this collector has not seen for a whole threshold yet. They open nothing.
    #[schema(max_items = 300)]
    pub recent: Vec<Prediction>,
    /// The kinds of which some may be missing. None of theirs ends.
    pub not_judged: Vec<RiskKind>,
}
