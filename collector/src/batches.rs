//! Packs observations into requests that any proxy lets through.

use serde_json::value::{RawValue, to_raw_value};
use unstick_core::protocol::{MAX_BATCH_OBSERVATIONS, Observation, PROXY_SAFE_BYTES};

#[derive(Default)]
pub struct Packed {
    /// Each observation after the UID of its object.
    pub batches: Vec<Vec<(String, Box<RawValue>)>>,
    /// The UIDs of those that fit in none.
    pub too_large: Vec<String>,
}

pub fn into_batches(observations: Vec<Observation>) -> Packed {
    let (mut packed, mut bytes) = (Packed::default(), 0);
    for observation in observations {
        let uid = match &observation {
            Observation::Stuck { finding } => finding.object.uid.clone(),
            Observation::Cleared { uid } => uid.clone(),
        };
        let Some(value) = fitted(observation) else {
            packed.too_large.push(uid);
            continue;
        };
        let size = value.get().len();
        match packed.batches.last_mut() {
            Some(batch) if batch.len() < MAX_BATCH_OBSERVATIONS && bytes + size <= PROXY_SAFE_BYTES => {
                batch.push((uid, value));
                bytes += size;
            }
            _ => {
                packed.batches.push(vec![(uid, value)]);
                bytes = size;
            }
        }
    }
    packed
}

/// A finding that is too large names fewer of the objects that wait on it, and never holds up the rest.
fn fitted(mut observation: Observation) -> Option<Box<RawValue>> {
    loop {
        let value = to_raw_value(&observation).expect("an observation is plain data");
        let size = value.get().len();
        match &mut observation {
            Observation::Stuck { finding } if size > PROXY_SAFE_BYTES && finding.waiting.is_empty() => {
                return None;
            }
            Observation::Stuck { finding } if size > PROXY_SAFE_BYTES => {
                finding.waiting.truncate(finding.waiting.len() / 2);
            }
            _ => return Some(value),
        }
    }
}
