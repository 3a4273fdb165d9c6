//! Bounds what a collector says of itself, and turns its running totals into increases.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use unstick_core::protocol::{CollectorStatus, Exposure, LinkStatus};

use crate::error::{Error, ErrorKind, Result};
use crate::input::check_line;

/// Of combinations of versions, in one heartbeat.
pub const MAX_COUNTS: usize = 1000;
/// A real collector names at most 100 blind spots.
const MAX_STATUS_BYTES: usize = 128 << 10;

const MAX_VERSION_BYTES: usize = 200;
/// Far above any real total, and far below what a sum of them would overflow.
const MAX_COUNT: u64 = 1 << 44;

/// As it is stored.
pub fn bounded_status(status: &CollectorStatus, link: &LinkStatus) -> Result<Value> {
    status.kubernetes_version.iter().try_for_each(|version| check_line("status.kubernetes_version", version, 200))?;
    let mut stored = json!(status);
    stored["link"] = json!(link);
    match stored.to_string().len() <= MAX_STATUS_BYTES {
        true => Ok(stored),
        false => {
            Err(Error::new(ErrorKind::TooLarge, format!("status: it is over the limit of {MAX_STATUS_BYTES} bytes")))
        }
    }
}

fn versions(row: &Exposure) -> [String; 3] {
    [row.kubernetes_version.clone(), row.kubelet_version.clone(), row.runtime_version.clone()]
}

fn counts(row: &mut Exposure) -> [&mut u64; 3] {
    [&mut row.finished_batch_pods, &mut row.deleted_pods, &mut row.seconds_observed]
}

/// Returns the new totals, and by how much each row that has grown did so.
pub fn add_up(stored: Vec<Exposure>, reported: Vec<Exposure>) -> (Vec<Exposure>, Vec<Exposure>) {
    let mut totals: BTreeMap<_, _> = stored.into_iter().map(|row| (versions(&row), row)).collect();
    let reported: BTreeMap<_, _> = reported.into_iter().map(|row| (versions(&row), row)).collect();

    let mut increases = Vec::new();
    // A Node can call its version anything, and one odd row must not cost the cluster its heartbeat.
    let is_storable =
        |key: &[String; 3]| key.iter().all(|version| version.len() <= MAX_VERSION_BYTES && !version.contains('\0'));
    for (key, mut row) in reported.into_iter().filter(|(key, _)| is_storable(key)) {
        // A real collector sends all its totals each time, so it never has more.
        if totals.len() >= MAX_COUNTS && !totals.contains_key(&key) {
            continue;
        }
        let total = totals.entry(key).or_insert_with(|| {
            let mut zero = row.clone();
            counts(&mut zero).into_iter().for_each(|count| *count = 0);
            zero
        });
        // A heartbeat that was overtaken has lower totals, and adds nothing.
        for (count, total) in counts(&mut row).into_iter().zip(counts(total)) {
            *count = (*count).min(MAX_COUNT).saturating_sub(*total);
            *total += *count;
        }
        if counts(&mut row).iter().any(|count| **count > 0) {
            increases.push(row);
        }
    }
    (totals.into_values().collect(), increases)
}
