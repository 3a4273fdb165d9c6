//! The shared filters, as they are typed and as they are meant.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::{Value, json};
use unstick_core::api::{ClusterSelector, ObjectSelector};
use unstick_core::time::parse_time;
use unstick_core::version::Version;

use crate::error::{Error, Result};
use crate::input::with_plus_signs;
use crate::scope::domain::Scope;

/// The fields of [`TypedFilters`] that name something.
pub const SHARED_NAMES: [&str; 8] = ["cluster", "label", "namespace", "team", "cause", "culprit", "minor", "version"];
const MAX_VALUES: usize = 100;

#[derive(Default, PartialEq, Deserialize)]
pub struct TypedFilters {
    pub cluster: Option<String>,
    pub label: Option<String>,
    pub namespace: Option<String>,
    pub team: Option<String>,
    pub cause: Option<String>,
    pub culprit: Option<String>,
    pub minor: Option<String>,
    pub version: Option<String>,
    /// Whether kubelets' versions count in a list of clusters.
    pub kubelets: Option<bool>,
}

/// `None` is no filter. A list is met by any one of its values.
#[derive(Clone, Default)]
pub struct SharedFilters {
    pub clusters: ClusterSelector,
    pub objects: ObjectSelector,
    pub cause: Option<String>,
    /// With or without its kind, as in `webhook/NAME` or `NAME`.
    pub culprit: Option<String>,
    /// Each a minor such as `1.22`, or a patch such as `1.22.4`.
    pub versions: Option<Vec<String>>,
}

impl SharedFilters {
    pub fn names(&self) -> Option<Vec<String>> {
        self.clusters.names.clone().map(Vec::from_iter)
    }

    /// For a query that could otherwise tell of a cluster outside the scope.
    pub fn names_in(&self, scope: &Scope) -> Option<Vec<String>> {
        self.names().map(|names| names.into_iter().filter(|name| scope.has_name(name)).collect())
    }

    pub fn labels(&self) -> Option<Value> {
        (!self.clusters.labels.is_empty()).then(|| json!(self.clusters.labels))
    }

    /// The minors of all the versions.
    pub fn minors(&self) -> Option<Vec<String>> {
        let minor = |name: &String| name.parse().map_or_else(|_| name.clone(), |patch: Version| patch.minor_name());
        self.versions.as_ref().map(|versions| versions.iter().map(minor).collect())
    }

    /// The versions, if any is a patch. Those take a slower test than [`Self::minors`] alone.
    pub fn with_patches(&self) -> Option<Vec<String>> {
        self.versions.clone().filter(|versions| versions.iter().any(|name| name.parse::<Version>().is_ok()))
    }
}

pub fn between_commas(parameter: &str, text: &str) -> Result<BTreeSet<String>> {
    match text.split(',').map(|value| value.trim().to_owned()).collect::<BTreeSet<_>>() {
        values if values.len() <= MAX_VALUES => Ok(values),
        _ => Err(Error::malformed(format!("query parameter {parameter}: expected at most {MAX_VALUES} values"))),
    }
}

/// `1.22` for `v1.22`, and `1.22.4` for `v1.22.4+k3s1`. What is no version stays as it is, and matches nothing.
pub fn version_name(text: String) -> String {
    let patch = with_plus_signs(&text).parse::<Version>().map(|patch| patch.to_string());
    patch.or_else(|_| format!("{text}.0").parse::<Version>().map(|first| first.minor_name())).unwrap_or(text)
}

pub fn time_filter(name: &str, text: &Option<String>) -> Result<Option<DateTime<Utc>>> {
    text.as_ref().map(|text| time_parameter(name, text, Utc::now())).transpose()
}

pub fn time_parameter(name: &str, text: &str, now: DateTime<Utc>) -> Result<DateTime<Utc>> {
    parse_time(&with_plus_signs(text), now).ok_or_else(|| {
        Error::malformed(format!(
            "query parameter {name}: {text:?} is not a time; try {name}=2025-03-01T00:00:00Z, {name}=2025-03-01 or {name}=30d"
        ))
    })
}
