//! Packs observations into requests that any proxy lets through.

use serde_json::value::{RawValue, to_raw_value};
use unstick_core::protocol::{MAX_BATCH_OBSERVATIONS, Observation, PROXY_SAFE_BYTES};

pub fn into_batches(observations: Vec<Observation>) -> Vec<Vec<Box<RawValue>>> {
    let mut batches: Vec<Vec<_>> = Vec::new();
    let mut bytes = 0;
    for value in observations.into_iter().filter_map(fitted) {
        let size = value.get().len();
        match batches.last_mut() {
            Some(batch) if batch.len() < MAX_BATCH_OBSERVATIONS && bytes + size <= PROXY_SAFE_BYTES => {
                batch.push(value);
                bytes += size;
            }
            _ => {
                batches.push(vec![value]);
                bytes = size;
            }
        }
    }
    batches
}

/// A finding that is too large names fewer of the objects that wait on it, and never holds up the rest.
fn fitted(mut observation: Observation) -> Option<Box<RawValue>> {
    loop {
        let value = to_raw_value(&observation).expect("an observation is plain data");
        let size = value.get().len();
        match &mut observation {
            Observation::Stuck { finding } if size > PROXY_SAFE_BYTES && finding.waiting.is_empty() => {
                tracing::error!("the finding on {} is too large to report", finding.object);
                return None;
            }
            Observation::Stuck { finding } if size > PROXY_SAFE_BYTES => {
                finding.waiting.truncate(finding.waiting.len() / 2);
            }
            _ => return Some(value),
        }
    }
}
