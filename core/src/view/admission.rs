use serde::Deserialize;
use strum::{Display, IntoStaticStr};

use super::lenient::or_default;
use super::{Kind, Meta, Selector};

/// A validating or a mutating configuration.
#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct WebhookConfiguration {
    pub metadata: Meta,
    pub webhooks: Box<[Webhook]>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Webhook {
    pub name: String,
    pub client_config: ClientConfig,
    failure_policy: String,
    pub rules: Box<[Rule]>,
    pub namespace_selector: Selector,
    pub object_selector: Selector,
}

impl Webhook {
    pub fn fails_closed(&self) -> bool {
        self.failure_policy != "Ignore"
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ClientConfig {
    pub service: Option<ServiceRef>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct ServiceRef {
    pub namespace: String,
    pub name: String,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "or_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Rule {
    operations: Box<[String]>,
    api_groups: Box<[String]>,
    api_versions: Box<[String]>,
    resources: Box<[String]>,
    scope: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Operation {
    Update,
    Delete,
}

/// A write to a Pod or a Job, as admission sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub operation: Operation,
    pub kind: Kind,
    /// Empty for the object itself.
    pub subresource: &'static str,
}

impl std::fmt::Display for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let slash = if self.subresource.is_empty() { "" } else { "/" };
        write!(f, "{} of {}{slash}{}", self.operation, self.kind.resource(), self.subresource)
    }
}

impl Rule {
    /// As in the API server, `*` covers no subresource, while `pods/*` covers `pods` too.
    pub fn covers(&self, request: Request) -> bool {
        let fits = |pattern: &str, value: &str| pattern == "*" || pattern == value;
        let listed = |patterns: &[String], value: &str| patterns.iter().any(|pattern| fits(pattern, value));
        self.scope != "Cluster"
            && listed(&self.operations, request.operation.into())
            && listed(&self.api_groups, request.kind.group())
            && listed(&self.api_versions, "v1")
            && self.resources.iter().any(|pattern| {
                let (resource, subresource) = pattern.split_once('/').unwrap_or((pattern, ""));
                fits(resource, &request.kind.resource()) && fits(subresource, request.subresource)
            })
    }
}
