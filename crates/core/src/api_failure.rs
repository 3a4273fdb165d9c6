//! An error from the API server, reduced to the parts that may leave the cluster.
//!
//! The message itself never may: a 422 can hold a diff of the Pod's spec, env values included, and
//! a webhook's denial can quote anything. So only fixed phrases at fixed places are recognised.

use std::fmt;

use crate::redaction::is_object_name;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiFailure {
    pub code: u16,
    pub blocker: Option<Blocker>,
}

/// What refused a request, where that is not RBAC.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blocker {
    /// With the policy and rule, where a policy engine names them.
    WebhookDenied(String, Option<EnginePolicy>),
    WebhookUnreachable(String),
    PolicyDenied(String),
    /// Validation refused a change that the request did not ask for. The reply names no webhook.
    ImmutableFieldChanged,
    /// The write was accepted, and the returned object still has the finalizer.
    FinalizerPutBack,
    /// A MutatingAdmissionPolicy could not be evaluated, and fails closed.
    MutatingPolicyFailed(String),
    /// GKE lets nobody write in the namespaces that it manages.
    ManagedNamespace,
    /// The conversion webhook of this kind, which carries its group.
    ConversionFailed(String),
}

impl Blocker {
    /// Admission refuses the controllers' writes too, so it can be why an object is stuck.
    pub fn is_admission(&self) -> bool {
        !matches!(self, Self::ManagedNamespace | Self::ConversionFailed(_))
    }

    /// `webhook/NAME` or `policy/NAME`, where the reply names one.
    pub fn culprit(&self) -> Option<String> {
        match self {
            Self::WebhookDenied(name, _) | Self::WebhookUnreachable(name) => Some(format!("webhook/{name}")),
            Self::PolicyDenied(name) | Self::MutatingPolicyFailed(name) => Some(format!("policy/{name}")),
            Self::ImmutableFieldChanged
            | Self::FinalizerPutBack
            | Self::ManagedNamespace
            | Self::ConversionFailed(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EnginePolicy {
    Kyverno {
        policy: String,
        rule: String,
    },
    Gatekeeper {
        constraint: String,
    },
    /// One of the types in `policies.kyverno.io`, which have no rules.
    KyvernoCel {
        policy: String,
    },
}

impl ApiFailure {
    pub fn recognise(code: u16, message: &str) -> Self {
        Self { code, blocker: blocker(code, message) }
    }
}

fn blocker(code: u16, message: &str) -> Option<Blocker> {
    if let Some(name) = name_between(message, "admission webhook \"", "\" denied the request") {
        let policy = engine_policy(&name, message);
        return Some(Blocker::WebhookDenied(name, policy));
    }
    if let Some(name) = name_between(message, "Internal error occurred: failed calling webhook \"", "\"") {
        return Some(Blocker::WebhookUnreachable(name));
    }
    let failed_policy = name_between(message, "policy '", "' with binding '");
    if let Some(name) = failed_policy.or_else(|| name_between(message, "policy \"", "\" denied request")) {
        return Some(Blocker::MutatingPolicyFailed(name));
    }
    if code == 403 && message.contains("GKE Warden authz [denied by managed-namespaces-limitation]") {
        return Some(Blocker::ManagedNamespace);
    }
    if let Some(kind) = unconvertible_kind(message) {
        return Some(Blocker::ConversionFailed(kind));
    }
    // The rest begin with the object: `pods "NAME" is forbidden: `, `Pod "NAME" is invalid: `.
    let (_, detail) = message.split_once(": ")?;
    if let Some(name) = name_between(detail, "ValidatingAdmissionPolicy '", "'") {
        return Some(Blocker::PolicyDenied(name));
    }
    (code == 422 && detail.trim_start_matches('[').starts_with("spec")).then_some(Blocker::ImmutableFieldChanged)
}

/// For a condition's message, in which a controller has put errors after words of its own.
pub(crate) fn blocker_within(message: &str) -> Option<Blocker> {
    let starts =
        message.match_indices([':', ',']).take(100).map(|(at, _)| message[at + 1..].trim_start_matches([' ', '[']));
    starts.into_iter().find_map(|error| blocker(0, error))
}

/// From `conversion webhook for GROUP/VERSION, Kind=KIND failed`, which storage errors quote after their own words.
fn unconvertible_kind(message: &str) -> Option<String> {
    let (group, rest) = message.split_once("conversion webhook for ")?.1.split_once('/')?;
    let (kind, _) = rest.split_once(", Kind=")?.1.split_once(' ')?;
    (is_object_name(group) && is_object_name(&kind.to_ascii_lowercase())).then(|| format!("{kind}.{group}"))
}

/// Only these two engines' messages have a fixed form, so no other webhook's is searched.
fn engine_policy(webhook: &str, message: &str) -> Option<EnginePolicy> {
    let (_, denial) = message.split_once("denied the request: ")?;
    if webhook.ends_with(".gatekeeper.sh") {
        return Some(EnginePolicy::Gatekeeper { constraint: name_between(denial, "[", "]")? });
    }
    if !webhook.contains(".kyverno.svc") {
        return None;
    }
    if let Some(policy) = [" failed:", " error:"].iter().find_map(|verdict| name_between(denial, "Policy ", verdict)) {
        return Some(EnginePolicy::KyvernoCel { policy });
    }
    let (_, policies) = denial.split_once("due to the following policies")?;
    let mut names =
        policies.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| name_between(line, "", ":"));
    Some(EnginePolicy::Kyverno { policy: names.next()??, rule: names.next()?? })
}

fn name_between(text: &str, before: &str, after: &str) -> Option<String> {
    let (name, _) = text.strip_prefix(before)?.split_once(after)?;
    is_object_name(name).then(|| name.to_owned())
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WebhookDenied(name, None) => write!(f, "webhook {name} denied it"),
            Self::WebhookDenied(name, Some(EnginePolicy::Kyverno { policy, rule })) => {
                write!(f, "webhook {name} denied it, for rule {rule} of policy {policy}")
            }
            Self::WebhookDenied(name, Some(EnginePolicy::Gatekeeper { constraint })) => {
                write!(f, "webhook {name} denied it, for constraint {constraint}")
            }
            Self::WebhookDenied(name, Some(EnginePolicy::KyvernoCel { policy })) => {
                write!(f, "webhook {name} denied it, for policy {policy}")
            }
            Self::MutatingPolicyFailed(name) => write!(f, "MutatingAdmissionPolicy {name} failed, and fails closed"),
            Self::ManagedNamespace => f.write_str(
                "GKE manages this namespace, and no RBAC rule allows it; leave the namespace out with \
                 UNSTICK_EXCLUDE_NAMESPACES or --exclude-namespace",
            ),
            Self::ConversionFailed(kind) => write!(f, "the conversion webhook of {kind} failed"),
            Self::WebhookUnreachable(name) => write!(f, "webhook {name} could not be called, and fails closed"),
            Self::PolicyDenied(name) => write!(f, "ValidatingAdmissionPolicy {name} denied it"),
            Self::ImmutableFieldChanged => {
                f.write_str("admission changed an immutable field, so validation refused it")
            }
            Self::FinalizerPutBack => f.write_str("admission put the finalizer back"),
        }
    }
}

impl fmt::Display for ApiFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the API server answered {}", self.code)?;
        match (&self.blocker, self.code) {
            (Some(blocker), _) => write!(f, ": {blocker}"),
            (None, 401) => f.write_str(": the credential is not accepted"),
            (None, 403) => f.write_str(": forbidden, check the RBAC rules"),
            (None, 404) => f.write_str(": not found"),
            (None, 409) => f.write_str(": the object has changed"),
            (None, 429) => f.write_str(": too many requests"),
            (None, _) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_engines_denial_names_its_policy() {
        let denied = |webhook: &str, text: &str| {
            ApiFailure::recognise(400, &format!("admission webhook \"{webhook}\" denied the request: {text}"))
                .to_string()
        };
        let kyverno = "\n\nresource Pod/a/b was blocked due to the following policies \n\nrequire-nonroot:\n  check-user: 'MARKER'";
        assert!(
            denied("validate.kyverno.svc-fail", kyverno).ends_with("for rule check-user of policy require-nonroot")
        );
        assert!(
            denied("validation.gatekeeper.sh", "[must-have-owner] MARKER").ends_with("for constraint must-have-owner")
        );
        for verdict in ["failed", "error"] {
            let denial = format!("Policy require-owner {verdict}: MARKER; Policy other failed: MARKER");
            assert!(denied("vpol.validate.kyverno.svc-fail", &denial).ends_with("denied it, for policy require-owner"));
        }
        assert!(denied("other.example.com", "Policy marker failed: no").ends_with("denied it"));
        assert!(denied("other.example.com", "[marker]").ends_with("denied it"));
    }

    #[test]
    fn a_kind_that_only_looks_like_ascii_is_no_kind() {
        let kind = |name| unconvertible_kind(&format!("conversion webhook for example.com/v1, Kind={name} failed"));
        assert_eq!((kind("Kafka").as_deref(), kind("\u{212a}afka")), (Some("Kafka.example.com"), None));
    }

    #[test]
    fn only_recognised_parts_are_kept() {
        let name = || "guard.example.com".to_owned();
        for (code, message, expected) in [
            (
                403,
                r#"admission webhook "guard.example.com" denied the request: MARKER"#,
                Some(Blocker::WebhookDenied(name(), None)),
            ),
            (
                500,
                r#"Internal error occurred: failed calling webhook "guard.example.com": MARKER"#,
                Some(Blocker::WebhookUnreachable(name())),
            ),
            (
                422,
                r#"pods "a" is forbidden: ValidatingAdmissionPolicy 'guard.example.com' with binding 'b' denied request: MARKER"#,
                Some(Blocker::PolicyDenied(name())),
            ),
            (
                422,
                r#"Pod "a" is invalid: spec: Forbidden: pod updates may not change fields - Value: "MARKER""#,
                Some(Blocker::ImmutableFieldChanged),
            ),
            (
                422,
                r#"Pod "a" is invalid: [spec.initContainers: Forbidden: MARKER, spec: Forbidden]"#,
                Some(Blocker::ImmutableFieldChanged),
            ),
            (
                403,
                "policy 'guard.example.com' with binding 'b' denied request: MARKER",
                Some(Blocker::MutatingPolicyFailed(name())),
            ),
            (403, r#"policy "guard.example.com" denied request: MARKER"#, Some(Blocker::MutatingPolicyFailed(name()))),
            (
                403,
                r#"pods "a" is forbidden: User "MARKER" cannot patch resource "pods" in API group "" in the namespace "kube-system": GKE Warden authz [denied by managed-namespaces-limitation]: the namespace "kube-system" is managed"#,
                Some(Blocker::ManagedNamespace),
            ),
            (422, r#"Pod "a" is invalid: metadata.uid: MARKER admission webhook "marker" denied the request"#, None),
            (403, r#"pods "a" is forbidden: User "MARKER" cannot patch resource "pods""#, None),
        ] {
            let failure = ApiFailure::recognise(code, message);
            assert_eq!(failure.blocker, expected, "{message}");
            assert!(!failure.to_string().to_lowercase().contains("marker"));
            assert_eq!(failure.to_string().contains("check the RBAC rules"), (code, expected) == (403, None));
        }
    }
}
