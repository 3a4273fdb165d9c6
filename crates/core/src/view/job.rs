use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer};
use strum::Display;

use super::pod::{Named, Volume};
use super::{Condition, Kind, Meta, Phase, Pod, Selector};
use crate::finding::ObjectRef;
use crate::lenient::{number, or_default, present, text};
use crate::time::Time;

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Job {
    pub metadata: Meta,
    pub spec: JobSpec,
    pub status: JobStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JobSpec {
    #[serde(deserialize_with = "or_default")]
    pub suspend: bool,
    #[serde(deserialize_with = "number")]
    pub ttl_seconds_after_finished: Option<i64>,
    #[serde(deserialize_with = "number")]
    pub backoff_limit_per_index: Option<i64>,
    #[serde(deserialize_with = "number")]
    pub backoff_limit: Option<i64>,
    #[serde(deserialize_with = "number")]
    pub parallelism: Option<i64>,
    #[serde(deserialize_with = "number")]
    pub active_deadline_seconds: Option<i64>,
    pub managed_by: Option<String>,
    #[serde(rename = "podReplacementPolicy", deserialize_with = "is_failed")]
    replaces_only_failed_pods: bool,
    #[serde(deserialize_with = "present")]
    pub pod_failure_policy: bool,
    #[serde(deserialize_with = "or_default")]
    pub selector: Selector,
    #[serde(deserialize_with = "or_default")]
    template: Template,
}

fn is_failed<'de, D: Deserializer<'de>>(input: D) -> Result<bool, D::Error> {
    Ok(text(input)? == "Failed")
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Template {
    spec: TemplateSpec,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct TemplateSpec {
    containers: Box<[Named]>,
    #[serde(rename = "initContainers")]
    init_containers: Box<[InitContainer]>,
    volumes: Box<[Volume]>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InitContainer {
    name: String,
    restart_policy: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JobStatus {
    #[serde(deserialize_with = "or_default")]
    pub conditions: Box<[Condition]>,
    #[serde(deserialize_with = "number")]
    pub active: Option<i64>,
    #[serde(deserialize_with = "number")]
    pub failed: Option<i64>,
    #[serde(deserialize_with = "number")]
    pub succeeded: Option<i64>,
    pub start_time: Option<Time>,
    pub completion_time: Option<Time>,
    completed_indexes: Indexes,
    failed_indexes: Indexes,
    uncounted_terminated_pods: Option<Uncounted>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Uncounted {
    succeeded: BTreeSet<String>,
    failed: BTreeSet<String>,
}

/// The list of `uncountedTerminatedPods` that a Pod is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Succeeded,
    Failed,
}

impl Job {
    pub fn reference(&self) -> ObjectRef {
        self.metadata.reference(Kind::Job)
    }

    /// `Complete` or `Failed`. `SuccessCriteriaMet` and `FailureTarget` come before the end.
    pub fn ending(&self) -> Option<&Condition> {
        let conditions = self.status.conditions.iter();
        conditions
            .filter(|condition| condition.holds)
            .find(|condition| matches!(&*condition.kind, "Complete" | "Failed"))
    }

    pub fn finished_at(&self) -> Option<Time> {
        self.ending()?.last_transition_time.or(self.status.completion_time)
    }

    /// The controller may still start Pods for it.
    pub fn is_live(&self) -> bool {
        self.ending().is_none() && !self.metadata.is_deleting()
    }

    pub fn is_managed_elsewhere(&self) -> bool {
        self.spec.managed_by.as_ref().is_some_and(|name| name != "kubernetes.io/job-controller")
    }

    /// Without tracking, the controller counts the Pods that exist, so deleting one loses its work.
    pub fn tracks_pods(&self) -> bool {
        self.status.uncounted_terminated_pods.is_some()
    }

    /// Other Jobs count a Pod as failed as soon as it is being deleted.
    pub fn waits_for_terminal_phase(&self) -> bool {
        self.spec.pod_failure_policy || self.spec.replaces_only_failed_pods
    }

    pub fn uncounted(&self, pod: &Pod) -> Option<Outcome> {
        let lists = self.status.uncounted_terminated_pods.as_ref()?;
        [(&lists.succeeded, Outcome::Succeeded), (&lists.failed, Outcome::Failed)]
            .into_iter()
            .find_map(|(list, outcome)| list.contains(&pod.metadata.uid).then_some(outcome))
    }

    /// An Indexed Job lists no succeeded UID: the Pod's index stands for it.
    pub fn has_completed_index_of(&self, pod: &Pod) -> bool {
        pod.is_finished() && self.status.completed_indexes.list(pod)
    }

    pub fn has_failed_index_of(&self, pod: &Pod) -> bool {
        self.status.failed_indexes.list(pod)
    }

    pub fn has_recorded(&self, pod: &Pod) -> bool {
        self.uncounted(pod).is_some() || self.has_completed_index_of(pod)
    }

    /// The outcome on record, if the Pod has since ended with the other.
    pub fn contradicted_by(&self, pod: &Pod) -> Option<Outcome> {
        self.uncounted(pod).filter(|recorded| {
            matches!(
                (recorded, pod.status.phase),
                (Outcome::Succeeded, Phase::Failed) | (Outcome::Failed, Phase::Succeeded)
            )
        })
    }

    /// Admission added this container to the Job's Pod.
    pub fn was_injected(&self, container: &str) -> bool {
        let own = &self.spec.template.spec.containers;
        !own.is_empty() && own.iter().all(|own| own.name != container)
    }

    pub(crate) fn asks_for_native_sidecar(&self, name: &str) -> bool {
        self.spec.template.spec.init_containers.iter().any(|init| init.name == name && init.restart_policy == "Always")
    }

    pub fn holds(&self, condition: &str) -> bool {
        Condition::find(&self.status.conditions, condition).is_some_and(|condition| condition.holds)
    }

    pub fn deadline(&self) -> Option<Time> {
        Some(crate::time::shifted(self.status.start_time?, self.spec.active_deadline_seconds?))
    }

    pub fn volumes(&self) -> &[Volume] {
        &self.spec.template.spec.volumes
    }

    pub fn is_run_of_cron_job(&self) -> bool {
        self.metadata.controller().is_some_and(|owner| owner.is(Kind::CronJob))
    }
}

/// The first and last of each range in a text such as `1,3-5`, in order.
#[derive(Clone, Debug, Default, PartialEq)]
struct Indexes(Box<[(u32, u32)]>);

impl Indexes {
    fn list(&self, pod: &Pod) -> bool {
        pod.metadata.annotations.completion_index.is_some_and(|index| {
            self.0[..self.0.partition_point(|(first, _)| *first <= index)]
                .last()
                .is_some_and(|(_, last)| index <= *last)
        })
    }
}

impl<'de> Deserialize<'de> for Indexes {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let range = |range: &str| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            first.parse().ok().zip(last.parse().ok())
        };
        let mut ranges: Box<[_]> = text(input)?.split(',').filter_map(range).collect();
        ranges.sort_unstable();
        Ok(Self(ranges))
    }
}
