use serde::Deserialize;

use super::{Condition, Meta};
use crate::lenient::{Text, or_default};
use crate::time::Time;

/// Each is set only while its owner is emptying the Node.
const DRAIN_TAINTS: [&str; 7] = [
    "karpenter.sh/disrupted",
    "karpenter.sh/disruption",
    "ToBeDeletedByClusterAutoscaler",
    "cloud.google.com/impending-node-termination",
    "aws-node-termination-handler/spot-itn",
    "aws-node-termination-handler/scheduled-maintenance",
    "aws-node-termination-handler/asg-lifecycle-termination",
];
const CORDON_TAINT: &str = "node.kubernetes.io/unschedulable";

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Node {
    pub metadata: Meta,
    pub spec: NodeSpec,
    pub status: NodeStatus,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct NodeSpec {
    unschedulable: bool,
    taints: Box<[Taint]>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Taint {
    key: String,
    value: Text,
    time_added: Option<Time>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    pub conditions: Box<[Condition]>,
    pub node_info: NodeInfo,
    pub volumes_in_use: Box<[String]>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeInfo {
    kubelet_version: String,
    container_runtime_version: String,
    pub(crate) operating_system: String,
}

impl Node {
    /// It takes no new Pods, which is how every drain begins.
    pub(crate) fn is_unschedulable(&self) -> bool {
        self.spec.unschedulable || self.metadata.is_deleting() || self.drain_taint().is_some()
    }

    pub(crate) fn drain_taint(&self) -> Option<&'static str> {
        DRAIN_TAINTS.into_iter().find(|key| self.spec.taints.iter().any(|taint| taint.key.starts_with(key)))
    }

    /// When the latest step towards emptying it was taken, if it says.
    pub(crate) fn last_drain_step_at(&self) -> Option<Time> {
        let closes = |key: &str| key == CORDON_TAINT || DRAIN_TAINTS.iter().any(|known| key.starts_with(known));
        // The cluster autoscaler puts the time in the value.
        let added = |taint: &Taint| taint.time_added.or_else(|| Time::from_timestamp(taint.value.0.parse().ok()?, 0));
        let tainted = self.spec.taints.iter().filter(|taint| closes(&taint.key)).filter_map(added).max();
        tainted.max(self.metadata.deletion_timestamp)
    }

    pub fn readiness(&self) -> Option<&Condition> {
        Condition::find(&self.status.conditions, "Ready")
    }

    pub fn is_ready(&self) -> bool {
        self.readiness().is_some_and(|condition| condition.holds)
    }

    pub fn kubelet_version(&self) -> Option<String> {
        Some(self.status.node_info.kubelet_version.clone()).filter(|version| !version.is_empty())
    }

    pub fn runtime_version(&self) -> Option<String> {
        Some(self.status.node_info.container_runtime_version.clone()).filter(|version| !version.is_empty())
    }
}
