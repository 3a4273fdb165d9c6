//! Flags that several commands share.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use unstick_core::api::{ClusterSelector, parse_labels};

use crate::files::manifest;

/// Some clusters.
#[derive(Clone, clap::Args)]
pub struct Among {
    /// Only these clusters, between commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    cluster: Vec<String>,
    /// Only clusters with these labels, such as env=prod,region=eu
    #[arg(short = 'l', long, value_name = "LABELS", value_parser = parse_labels)]
    selector: Option<BTreeMap<String, String>>,
}

impl Among {
    pub fn selector(self) -> ClusterSelector {
        let names = (!self.cluster.is_empty()).then(|| self.cluster.into_iter().collect());
        ClusterSelector { names, labels: self.selector.unwrap_or_default() }
    }
}

/// The clusters that a list is narrowed to.
#[derive(clap::Args)]
pub struct Where {
    /// Only this cluster
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Only clusters with these labels, such as env=prod,region=eu
    #[arg(short = 'l', long, value_name = "LABELS", value_parser = parse_labels)]
    selector: Option<BTreeMap<String, String>>,
}

impl Where {
    pub fn filters(self) -> [(&'static str, Option<String>); 2] {
        [("cluster", self.cluster), ("label", self.selector.as_ref().map(labels_text))]
    }
}

pub fn labels_text(labels: &BTreeMap<String, String>) -> String {
    Vec::from_iter(labels.iter().map(|(name, value)| format!("{name}={value}"))).join(",")
}

pub fn selector_text(selector: &ClusterSelector) -> String {
    let labels = Some(labels_text(&selector.labels)).filter(|text| !text.is_empty());
    let names = selector.names.as_ref().map(|names| Vec::from_iter(names.iter().cloned()).join(","));
    let parts = Vec::from_iter(names.into_iter().chain(labels));
    if parts.is_empty() { "all clusters".to_owned() } else { parts.join(" with ") }
}

/// The one object in a JSON or YAML file.
pub fn body<T: DeserializeOwned>(path: &Path) -> Result<T> {
    manifest::read(path, |documents| match &documents[..] {
        [document] => serde_path_to_error::deserialize(document).map_err(|error| anyhow!("{error}")),
        _ => bail!("expected one object, and it has {}", documents.len()),
    })
}
