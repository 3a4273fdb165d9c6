//! What was found in some clusters over some time, and what could have been.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use unstick_core::api::{FindingState, Measure, ObjectSelector, Observed};
use unstick_core::circumstances::Circumstances;
use unstick_core::resources::Resources;
use uuid::Uuid;

use crate::versions;

#[derive(Clone, Default)]
pub struct History {
    /// The clusters. This field and each `site` keep their released names.
    pub sites: Vec<Cluster>,
    pub tallies: Vec<Tally>,
    pub exposure: Vec<Exposure>,
}

#[derive(Clone, Default)]
pub struct Cluster {
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub simulated: bool,
    /// Its control plane's version now.
    pub version: Option<String>,
}

/// The findings that one incident gained on one day in the same circumstances.
#[derive(Clone)]
pub struct Tally {
    /// The index of its cluster.
    pub site: usize,
    pub incident: Uuid,
    pub day: NaiveDate,
    pub circumstances: Circumstances,
    pub open: i64,
    pub seconds_open: i64,
    pub freed: i64,
    pub seconds_to_free: i64,
}

/// Whose the findings of one tally are. What is not grouped by is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub(crate) namespace: Option<String>,
    pub(crate) team: Option<String>,
    pub(crate) workload: Option<String>,
    /// By the open ones.
    pub(crate) holds: Resources,
}

/// What a collector counted under one combination of versions.
#[derive(Clone, Default)]
pub struct Exposure {
    pub site: usize,
    /// Set only where the history was read day by day.
    pub day: Option<NaiveDate>,
    pub kubernetes_version: Option<String>,
    pub kubelet_version: Option<String>,
    pub runtime_version: Option<String>,
    pub observed: Observed,
    /// To the day.
    pub first_seen: DateTime<Utc>,
    pub last_seen: DateTime<Utc>,
}

impl History {
    pub fn keep_only(&mut self, state: FindingState) {
        for tally in &mut self.tallies {
            match state {
                FindingState::Open => (tally.freed, tally.seconds_to_free) = (0, 0),
                FindingState::Resolved => (tally.open, tally.seconds_open) = (0, 0),
            }
        }
        self.tallies.retain(|tally| tally.findings() > 0);
    }
}

impl Cluster {
    /// The label comes first, since some distributions, such as AKS, leave no mark in their versions.
    pub(crate) fn distribution(&self, control_plane: Option<&str>) -> &str {
        self.labels.get("distribution").map_or_else(|| versions::distribution(control_plane), String::as_str)
    }
}

impl Owner {
    pub fn holding_nothing(self) -> Self {
        Self { holds: Resources::default(), ..self }
    }

    pub(crate) fn is_in(&self, selector: &ObjectSelector) -> bool {
        selector.selects(self.namespace.as_deref().unwrap_or_default(), self.team.as_deref())
    }

    /// With only these of its names.
    pub(crate) fn only(self, names: &[String]) -> Self {
        let has = |name: &str| names.iter().any(|wanted| wanted == name);
        Self {
            namespace: self.namespace.filter(|_| has("namespace")),
            team: has("team").then(|| self.team.unwrap_or_default()),
            workload: has("workload").then(|| self.workload.unwrap_or_else(|| versions::UNKNOWN.to_owned())),
            holds: self.holds,
        }
    }
}

impl Tally {
    pub fn findings(&self) -> i64 {
        self.open + self.freed
    }

    /// Whether its denominator was counted too.
    pub(crate) fn is_rated(&self) -> bool {
        is_rated(&self.circumstances)
    }
}

pub(crate) fn is_rated(circumstances: &Circumstances) -> bool {
    circumstances.watched && circumstances.cause.measure().is_some()
}

impl Exposure {
    pub(crate) fn versions(&self) -> [Option<&str>; 3] {
        [&self.kubernetes_version, &self.kubelet_version, &self.runtime_version].map(Option::as_deref)
    }

    /// As [`Circumstances::version`] would be for one of these Pods.
    pub(crate) fn version(&self, of_kubelet: bool) -> Option<&str> {
        let [control_plane, kubelet, _] = self.versions();
        kubelet.filter(|_| of_kubelet).or(control_plane)
    }
}

/// Adds up exposure. Pods are each in one row, but the rows of a cluster's Nodes share their time.
#[derive(Clone, Default)]
pub(crate) struct Sum<'h> {
    pods: Observed,
    seconds: BTreeMap<(usize, Option<NaiveDate>, Option<&'h str>), i64>,
}

impl<'h> Sum<'h> {
    pub fn add(&mut self, row: &'h Exposure) {
        self.pods.finished_batch_pods += row.observed.finished_batch_pods;
        self.pods.deleted_pods += row.observed.deleted_pods;
        let seconds = self.seconds.entry((row.site, row.day, row.kubernetes_version.as_deref())).or_default();
        *seconds = row.observed.seconds_observed.max(*seconds);
    }

    pub fn observed(&self) -> Observed {
        Observed { seconds_observed: self.seconds.values().sum(), ..self.pods }
    }
}

pub(crate) fn add(sum: &mut Observed, more: Observed) {
    sum.finished_batch_pods += more.finished_batch_pods;
    sum.deleted_pods += more.deleted_pods;
    sum.seconds_observed += more.seconds_observed;
}

pub(crate) fn pods(observed: Observed, measure: Measure) -> i64 {
    match measure {
        Measure::FinishedBatchPods => observed.finished_batch_pods,
        Measure::DeletedPods => observed.deleted_pods,
    }
}
