//! Checks each observation alone, so that one bad one does not cost a cluster the rest.

use std::collections::BTreeMap;

use chrono::Datelike;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use unstick_core::finding::Finding;
use unstick_core::protocol::{Observation, RefusedObservation};

/// The last word on each root, by UID. `None` where it has cleared.
pub type Observed = BTreeMap<String, Option<Report>>;

pub struct Report {
    /// Its place in the batch.
    pub index: usize,
    pub finding: Box<Finding>,
    /// As it was sent, with any fields that this server does not know.
    pub whole: Box<RawValue>,
}

impl Report {
    pub fn repeats(&self, stored: &Value) -> bool {
        serde_json::from_str::<Value>(self.whole.get()).is_ok_and(|whole| whole == *stored)
    }
}

pub fn sift(observations: &[Box<RawValue>]) -> (Observed, Vec<RefusedObservation>) {
    let mut observed = Observed::new();
    let mut refused = Vec::new();
    for (index, text) in observations.iter().enumerate() {
        match check(index, text) {
            Ok((uid, report)) => drop(observed.insert(uid, report)),
            Err(reason) => refused.push(RefusedObservation { index, reason }),
        }
    }
    (observed, refused)
}

fn check(index: usize, text: &RawValue) -> Result<(String, Option<Report>), String> {
    // This also refuses the numbers and escapes that Postgres would.
    let value: Value = serde_json::from_str(text.get()).map_err(|error| error.to_string())?;
    if holds_nul(&value) {
        return Err("it holds the character U+0000".to_owned());
    }
    let finding = match Observation::deserialize(&value).map_err(|error| error.to_string())? {
        Observation::Cleared { uid } => return Ok((uid, None)),
        Observation::Stuck { finding } => finding,
    };
    // These go into indexes, whose entries are limited in size.
    let mut indexed = vec![("object.uid", finding.object.uid.as_str(), 128), ("cause", finding.cause.as_str(), 64)];
    indexed.extend(finding.culprit.as_deref().map(|culprit| ("culprit", culprit, 2000)));
    indexed.extend(finding.team.as_deref().map(|team| ("team", team, 63)));
    let targets = finding.remedies.iter().flat_map(|offer| &offer.targets);
    indexed.extend(targets.map(|target| ("remedies.targets.uid", target.uid.as_str(), 128)));
    if let Some((field, _, most)) = indexed.iter().find(|(_, text, most)| text.is_empty() || text.len() > *most) {
        return Err(format!("finding.{field}: expected 1 to {most} bytes"));
    }
    if !(1..=9999).contains(&finding.stuck_since.year()) {
        return Err("finding.stuck_since: expected a year from 1 to 9999".to_owned());
    }
    // serde would also take a struct's fields as an array, which the stored report must not be.
    let whole = value.get("finding").filter(|whole| whole.is_object()).ok_or("finding: expected an object")?;
    let whole = to_raw_value(whole).map_err(|error| error.to_string())?;
    Ok((finding.object.uid.clone(), Some(Report { index, finding, whole })))
}

fn holds_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(items) => items.iter().any(holds_nul),
        Value::Object(fields) => fields.iter().any(|(name, value)| name.contains('\0') || holds_nul(value)),
        _ => false,
    }
}
