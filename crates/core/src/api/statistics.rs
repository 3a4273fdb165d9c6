//! Counts and rates over time, and the differences among them that are real.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use strum::Display;
use utoipa::ToSchema;

use crate::catalogue::KnownIssue;
use crate::cause::Cause;
pub use crate::cause::Measure;
use crate::resources::Resources;

/// A page of what was worked out from the findings of a time range.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RangedPage<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the next page. Null on the last.
    pub next: Option<String>,
    /// The range that was used. Where history has been pruned, it begins and ends on whole UTC days.
    pub since: DateTime<Utc>,
    pub until: DateTime<Utc>,
}

/// Only the fields that were grouped by are present. A value that is not known is `unknown`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Group {
    pub cause: Option<Cause>,
    /// Such as `1.22`. This and the next two are the kubelet's where a kubelet is at fault.
    pub minor: Option<String>,
    /// Such as `1.22.4`.
    pub patch: Option<String>,
    /// Such as `v1.22.4+k3s1`.
    pub version: Option<String>,
    pub distribution: Option<String>,
    pub kubelet: Option<String>,
    pub runtime: Option<String>,
    pub cluster: Option<String>,
    /// Empty for a label that the cluster lacks.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// An id, or `none`. A finding counts under each one that fits it.
    pub known_issue: Option<String>,
    /// In UTC.
    pub day: Option<NaiveDate>,
    /// This and the next are empty for objects that have none.
    pub namespace: Option<String>,
    pub team: Option<String>,
    pub workload: Option<String>,
}

/// What collectors saw. Time in which none was watching adds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Observed {
    pub finished_batch_pods: i64,
    pub deleted_pods: i64,
    /// Summed over clusters.
    pub seconds_observed: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Stat {
    #[serde(flatten)]
    pub group: Group,
    pub findings: i64,
    pub incidents: i64,
    /// Those with a finding.
    pub clusters: i64,
    pub open_findings: i64,
    /// The findings that were stuck before a collector could see them.
    pub backlog_findings: i64,
    /// Summed over findings, and up to now for open ones.
    pub seconds_stuck: i64,
    /// From stuck to free, leaving out the backlog.
    pub mean_seconds_to_free: Option<i64>,
    pub exposure: Observed,
    /// The part of `exposure` that fits the cause. Null for several causes, whose rates are each worked out and added.
    pub rate_over: Option<Measure>,
    /// Leaves out findings that got stuck while nobody watched. Null where there was no exposure.
    pub findings_per_1000: Option<f64>,
    pub incidents_per_1000: Option<f64>,
    /// By the open findings. Set where namespaces, teams or workloads are told apart, which have no rates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holds: Option<Resources>,
    /// Some of it comes from a simulated cluster.
    pub simulated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Regressions {
    /// The strongest first.
    #[serde(flatten)]
    pub page: RangedPage<Regression>,
    /// What can be said of each version that was seen.
    pub versions: Vec<VersionVerdict>,
}

/// `version`: against the rest of the fleet, or in all the clusters that upgraded to it. `upgrade`: in one of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum RegressionKind {
    Version,
    Upgrade,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Regression {
    pub kind: RegressionKind,
    pub cause: Cause,
    pub version: String,
    /// Whose version it is: `control plane`, `kubelet` or `runtime`.
    pub component: String,
    /// For an upgrade.
    pub cluster: Option<String>,
    /// Set where clusters were compared with their own past. Of several, it is the first one's.
    pub previous_version: Option<String>,
    /// The effect size: the rate on the version over that of the baseline.
    pub ratio: f64,
    /// Of the ratio, at 95%.
    pub interval: [f64; 2],
    /// Adjusted for every other comparison of its kind that was made.
    pub p_value: f64,
    /// The clusters on the version that had the cause.
    pub clusters: usize,
    pub rate_over: Measure,
    pub on_version: Sample,
    /// The rest of the fleet, or the cluster before its upgrade.
    pub baseline: Sample,
    /// A distribution that the version cannot be told from.
    pub confounded_with: Option<String>,
    /// Those that fit the findings and spare some of the baseline, the best fit first.
    pub known_issues: Vec<KnownIssue>,
    /// The title of the first, or `not in the catalogue`.
    pub explanation: String,
    /// All of it, in plain words.
    pub summary: String,
    pub simulated: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Sample {
    pub clusters: usize,
    /// Days on which an incident gained findings.
    pub episodes: u32,
    pub exposure: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = Verdict)]
pub enum RegressionVerdict {
    #[strum(to_string = "regression")]
    Regression,
    #[strum(to_string = "no regression found")]
    NoneFound,
    #[strum(to_string = "cannot be told from one culprit")]
    OneCulprit,
    #[strum(to_string = "too little data")]
    TooLittleData,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct VersionVerdict {
    pub version: String,
    /// Those that ran mostly this version, and were watched for five days or more.
    pub clusters: usize,
    pub verdict: RegressionVerdict,
    pub summary: String,
    pub simulated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GateVerdict {
    #[strum(to_string = "go")]
    Go,
    #[strum(to_string = "stop")]
    Stop,
    #[strum(to_string = "too early")]
    TooEarly,
}

/// Whether the rollout of a version may go on, by what it did to the clusters that went first.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Gate {
    pub version: String,
    pub verdict: GateVerdict,
    /// The verdict and its reason, in plain words.
    pub summary: String,
    /// Those that have run it.
    pub clusters: Vec<String>,
    /// The batch Pods that have finished on it.
    pub job_runs: i64,
    /// For `too-early`: how many more it takes if nothing more gets stuck.
    pub job_runs_needed: Option<i64>,
    /// For `stop`.
    pub regressions: Vec<Regression>,
    /// Some of its clusters are.
    pub simulated: bool,
}
