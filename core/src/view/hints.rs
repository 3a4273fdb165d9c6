use serde::{Deserialize, Deserializer};

use super::lenient::text;

/// A phrase that Kubernetes writes in lower case, and what Unstick says in its place.
const PHRASES: &[(&str, &str)] = &[
    ("insufficient cpu", "not enough CPU"),
    ("insufficient memory", "not enough memory"),
    ("insufficient nvidia.com/gpu", "not enough GPUs"),
    ("insufficient ephemeral-storage", "not enough ephemeral storage"),
    ("too many pods", "too many Pods on the Nodes"),
    ("taint", "a taint that the Pod does not tolerate"),
    ("didn't match pod's node affinity", "no Node matches its affinity or selector"),
    ("didn't match node selector", "no Node matches its selector"),
    ("anti-affinity", "Pod anti-affinity"),
    ("topology spread", "topology spread constraints"),
    ("volume node affinity conflict", "a volume is tied to other Nodes"),
    ("unbound immediate persistentvolumeclaims", "a claim is not bound"),
    ("free ports", "a host port is taken"),
    ("were unschedulable", "Nodes are cordoned"),
    ("no nodes available", "there are no Nodes"),
    ("exceeded quota", "a ResourceQuota is used up"),
    ("failed quota", "a ResourceQuota requires requests or limits"),
    ("error looking up service account", "its ServiceAccount does not exist"),
    ("violates podsecurity", "Pod Security admission forbids it"),
    ("denied the request", "an admission webhook denied it"),
    ("failed calling webhook", "an admission webhook could not be called"),
    ("validatingadmissionpolicy", "a ValidatingAdmissionPolicy denied it"),
    ("no priorityclass", "its PriorityClass does not exist"),
    ("usage per", "a LimitRange forbids it"),
    ("being terminated", "the Namespace is being deleted"),
    ("secret \"", "a Secret is missing"),
    ("configmap \"", "a ConfigMap is missing"),
    ("couldn't find key", "a key of a Secret or ConfigMap is missing"),
    ("runasnonroot", "the image would run as root"),
    ("manifest unknown", "the image's tag does not exist"),
    ("pull access denied", "the registry denies access"),
    ("toomanyrequests", "the registry limits the rate of pulls"),
    ("multi-attach", "the volume is attached to another Node"),
    ("failed to assign an ip", "no IP address could be assigned"),
    ("destroy network", "its network could not be torn down"),
    ("permission denied", "permission denied"),
    ("deadline exceeded", "a call timed out"),
];

/// The known phrases in a message. A message can quote anything, so none of its own text is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints(u64);

impl Hints {
    /// `fact`, followed by what was recognised.
    pub fn after(self, fact: &str) -> String {
        let found = PHRASES.iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1);
        match found.map(|(_, (_, meaning))| *meaning).collect::<Vec<_>>().as_slice() {
            [] => fact.to_owned(),
            meanings => format!("{fact} ({})", meanings.join("; ")),
        }
    }
}

impl<'de> Deserialize<'de> for Hints {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let message = text(input)?.to_ascii_lowercase();
        let found = PHRASES.iter().enumerate().filter(|(_, (phrase, _))| message.contains(phrase));
        Ok(Self(found.map(|(bit, _)| 1 << bit).sum()))
    }
}
