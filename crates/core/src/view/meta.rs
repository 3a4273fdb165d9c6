use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use super::{Hints, Kind, kind_with_group};
use crate::finding::ObjectRef;
use crate::lenient::{Text, number, or_default, present, reason, text};
use crate::time::{Time, Timer, parse_duration, shifted};

pub(crate) const FOREGROUND_FINALIZER: &str = "foregroundDeletion";
pub(crate) const ORPHAN_FINALIZER: &str = "orphan";
pub(crate) const GARBAGE_COLLECTORS_FINALIZERS: [&str; 2] = [FOREGROUND_FINALIZER, ORPHAN_FINALIZER];

/// A hundred times what Kubernetes allows, and below the first code that is no character.
const LABEL_BYTES: usize = 32 << 10;

const FAILURE_WORDS: [&str; 10] =
    ["Fail", "Error", "Stalled", "Denied", "Forbidden", "Blocked", "Timeout", "Invalid", "Cannot", "Unable"];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    #[serde(deserialize_with = "text")]
    pub name: String,
    #[serde(deserialize_with = "text")]
    pub namespace: String,
    #[serde(deserialize_with = "text")]
    pub uid: String,
    #[serde(deserialize_with = "text")]
    pub resource_version: String,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
    #[serde(deserialize_with = "number")]
    pub deletion_grace_period_seconds: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    pub finalizers: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub owner_references: Box<[OwnerRef]>,
    #[serde(deserialize_with = "or_default")]
    pub labels: Labels,
    #[serde(deserialize_with = "or_default")]
    pub annotations: Annotations,
}

impl Meta {
    pub fn reference(&self, kind: Kind) -> ObjectRef {
        ObjectRef {
            kind: kind.to_string(),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
            uid: self.uid.clone(),
        }
    }

    pub fn holds(&self, finalizer: &str) -> bool {
        self.finalizers.iter().any(|name| name == finalizer)
    }

    /// A delete with another propagation policy would drop it, and so delete what was meant to be kept.
    pub(crate) fn names_propagation(&self) -> bool {
        GARBAGE_COLLECTORS_FINALIZERS.iter().any(|name| self.holds(name))
    }

    pub fn is_deleting(&self) -> bool {
        self.deletion_timestamp.is_some()
    }

    /// It is from a manifest, and no API server has stored it.
    pub(crate) fn is_unapplied(&self) -> bool {
        self.creation_timestamp.is_none() && self.resource_version.is_empty()
    }

    /// `deletionTimestamp` is the deadline, a whole grace period after the request.
    pub fn deletion_requested(&self) -> Option<Time> {
        let grace = self.deletion_grace_period_seconds.unwrap_or(0).max(0);
        Some(shifted(self.deletion_timestamp?, -grace))
    }

    pub fn controller(&self) -> Option<&OwnerRef> {
        self.owner_references.iter().find(|owner| owner.controller)
    }

    /// The Deployment of a ReplicaSet's Pod. Its name is in the ReplicaSet's, and its UID is not known.
    pub fn deployment(&self) -> Option<ObjectRef> {
        let set = self.controller().filter(|owner| owner.kind == "ReplicaSet")?;
        let name = set.name.strip_suffix(self.labels.get("pod-template-hash")?)?.strip_suffix('-')?.to_owned();
        Some(ObjectRef { kind: "Deployment".to_owned(), namespace: self.namespace.clone(), name, uid: String::new() })
    }

    /// Its Deployment, or else whatever controls it.
    pub(crate) fn workload(&self) -> Option<ObjectRef> {
        self.deployment().or_else(|| Some(self.controller()?.reference(&self.namespace)))
    }

    /// The `batch` Job that controls this object. Volcano and others have a kind named Job too.
    pub fn controlling_job(&self) -> Option<&OwnerRef> {
        self.controller().filter(|owner| owner.is(Kind::Job))
    }

    /// The GitOps tool that would apply the object again, and so run it again, if it were deleted.
    pub fn gitops_tool(&self) -> Option<&'static str> {
        let Meta { annotations, labels, .. } = self;
        let labelled = |key| labels.get(key).is_some();
        [
            (annotations.argo_cd_tracking || annotations.argo_cd_hook, "Argo CD"),
            (labelled("argocd.argoproj.io/instance"), "Argo CD"),
            (labelled("kustomize.toolkit.fluxcd.io/name") || labelled("helm.toolkit.fluxcd.io/name"), "Flux"),
            (annotations.config_sync, "Config Sync"),
            (labelled("objectset.rio.cattle.io/hash"), "Fleet"),
            (labelled("kapp.k14s.io/app"), "kapp"),
        ]
        .into_iter()
        .find_map(|(marked, tool)| marked.then_some(tool))
    }

    /// As [`Self::gitops_tool`], with the tools that only may.
    pub fn applier(&self) -> Option<&'static str> {
        // Argo CD before 3.0 tracks by this label, which many charts also set.
        let instance = || self.labels.get("app.kubernetes.io/instance").map(|_| "Argo CD, if it manages it,");
        self.gitops_tool().or(self.is_from_helm().then_some("the next Helm upgrade")).or_else(instance)
    }

    /// Helm puts no release annotation on a hook.
    pub(crate) fn is_from_helm(&self) -> bool {
        let Meta { annotations, labels, .. } = self;
        annotations.helm_release || annotations.helm_hook || labels.get("app.kubernetes.io/managed-by") == Some("Helm")
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerRef {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub controller: bool,
}

impl OwnerRef {
    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind.to_string() && self.group() == kind.group()
    }

    fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn kind_with_group(&self) -> String {
        kind_with_group(&self.kind, self.group())
    }

    pub fn reference(&self, namespace: &str) -> ObjectRef {
        ObjectRef {
            kind: self.kind.clone(),
            namespace: namespace.to_owned(),
            name: self.name.clone(),
            uid: self.uid.clone(),
        }
    }
}

/// Keys and values end to end in one string, each after a character whose code is its length in bytes. That takes a
/// fraction of a map's memory, and objects have few labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels(Box<str>);

impl Labels {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// As a Service's selector, which selects nothing if it is empty.
    pub(crate) fn select(&self, labels: &Self) -> bool {
        !self.0.is_empty() && self.iter().all(|(key, value)| labels.get(key) == Some(value))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut rest = self.0.chars();
        let mut next_word = move || {
            let length = rest.next()? as usize;
            let (word, after) = rest.as_str().split_at(length);
            rest = after.chars();
            Some(word)
        };
        std::iter::from_fn(move || Some((next_word()?, next_word()?)))
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut text = String::new();
        for word in BTreeMap::<String, Text>::deserialize(input)?.into_iter().flat_map(|(key, value)| [key, value.0]) {
            let length =
                Some(word.len()).filter(|bytes| *bytes <= LABEL_BYTES).and_then(|bytes| char::from_u32(bytes as u32));
            text.push(length.ok_or_else(|| serde::de::Error::custom("a label is far longer than Kubernetes allows"))?);
            text.push_str(&word);
        }
        Ok(Self(text.as_str().into()))
    }
}

/// The few annotations that mean something to Unstick. Of most, only their presence is kept.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Annotations {
    #[serde(rename = "batch.kubernetes.io/job-completion-index", deserialize_with = "index")]
    pub completion_index: Option<u32>,
    #[serde(rename = "argocd.argoproj.io/tracking-id", deserialize_with = "present")]
    pub argo_cd_tracking: bool,
    #[serde(rename = "argocd.argoproj.io/hook", deserialize_with = "present")]
    pub argo_cd_hook: bool,
    #[serde(rename = "configmanagement.gke.io/managed", deserialize_with = "present")]
    pub config_sync: bool,
    #[serde(rename = "meta.helm.sh/release-name", deserialize_with = "present")]
    pub helm_release: bool,
    #[serde(rename = "helm.sh/hook", deserialize_with = "present")]
    helm_hook: bool,
    #[serde(rename = "unstick.dev/ignore", deserialize_with = "is_true")]
    pub ignore: bool,
    /// `Err` where it is not a duration.
    #[serde(rename = "unstick.dev/stuck-after", deserialize_with = "period")]
    pub stuck_after: Option<Result<Duration, ()>>,
    #[serde(rename = "unstick.dev/delete-succeeded-after", deserialize_with = "timer")]
    pub delete_succeeded_after: OwnTimer,
    #[serde(rename = "unstick.dev/delete-failed-after", deserialize_with = "timer")]
    pub delete_failed_after: OwnTimer,
    #[serde(rename = "unstick.dev/delete-evicted-after", deserialize_with = "timer")]
    pub delete_evicted_after: OwnTimer,
    #[serde(rename = "unstick.dev/delete-ownerless-after", deserialize_with = "timer")]
    pub delete_ownerless_after: OwnTimer,
    #[serde(rename = "unstick.dev/delete-pending-after", deserialize_with = "timer")]
    pub delete_pending_after: OwnTimer,
    #[serde(rename = "karpenter.sh/do-not-disrupt", deserialize_with = "is_true")]
    pub(crate) do_not_disrupt: bool,
    /// The same, as Karpenter called it before v1beta1.
    #[serde(rename = "karpenter.sh/do-not-evict", deserialize_with = "is_true")]
    pub(crate) do_not_evict: bool,
    /// Karpenter will delete the Node's Pods by then, whatever protects them.
    #[serde(rename = "karpenter.sh/nodeclaim-termination-timestamp", deserialize_with = "present")]
    pub(crate) has_drain_deadline: bool,
    #[serde(rename = "weave.works/kured-reboot-in-progress", deserialize_with = "present")]
    pub(crate) is_drained_by_kured: bool,
    #[serde(rename = "machineconfiguration.openshift.io/desiredDrain", deserialize_with = "is_drain")]
    pub(crate) is_drained_by_openshift: bool,
    /// The driver of a claim.
    #[serde(rename = "volume.kubernetes.io/storage-provisioner")]
    pub provisioner: Option<Box<str>>,
}

/// `Err` where it is not a timer.
pub type OwnTimer = Option<Result<Timer, ()>>;

fn timer<'de, D: Deserializer<'de>>(input: D) -> Result<OwnTimer, D::Error> {
    Ok(Some(text(input)?.parse().map_err(drop)))
}

fn period<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Result<Duration, ()>>, D::Error> {
    Ok(Some(parse_duration(&text(input)?).map_err(drop)))
}

fn is_drain<'de, D: Deserializer<'de>>(input: D) -> Result<bool, D::Error> {
    Ok(text(input)?.starts_with("drain-"))
}

fn index<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    Ok(text(input)?.parse().ok())
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type", deserialize_with = "text")]
    pub kind: String,
    #[serde(rename = "status", deserialize_with = "is_true")]
    pub holds: bool,
    #[serde(deserialize_with = "reason")]
    pub reason: String,
    #[serde(rename = "message")]
    pub hints: Hints,
    pub last_transition_time: Option<Time>,
}

fn is_true<'de, D: Deserializer<'de>>(input: D) -> Result<bool, D::Error> {
    Ok(text(input)?.eq_ignore_ascii_case("true"))
}

impl Condition {
    /// By the words that controllers use for it, whichever way round the condition is.
    pub(crate) fn reports_failure(&self) -> bool {
        let is_bad = |text: &str| FAILURE_WORDS.iter().any(|word| text.contains(word));
        if is_bad(&self.kind) { self.holds } else { is_bad(&self.reason) }
    }

    pub fn find<'a>(conditions: &'a [Self], kind: &str) -> Option<&'a Self> {
        conditions.iter().find(|condition| condition.kind == kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_come_back_as_they_were_given() {
        let labels: Labels = serde_json::from_str(r#"{"app": "né", "": "", "ap": "p", "empty": "", "n": 1}"#).unwrap();
        assert_eq!(Vec::from_iter(labels.iter()), [("", ""), ("ap", "p"), ("app", "né"), ("empty", ""), ("n", "1")]);
        assert_eq!(["app", "empty", "a"].map(|key| labels.get(key)), [Some("né"), Some(""), None]);

        let (key, value) = ("k".repeat(317), "\0\n");
        let labels = Labels::deserialize(serde_json::json!({&key: value, "z": "last"})).unwrap();
        assert_eq!(Vec::from_iter(labels.iter()), [(&*key, value), ("z", "last")]);
        assert!(Labels::deserialize(serde_json::json!({"a": "v".repeat(LABEL_BYTES + 1)})).is_err());
    }
}
