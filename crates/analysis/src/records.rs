//! A stretch of history in a compact form: each text is there once, and the rows are numbers.
//!
//! The server stores these, so a change to their layout needs a new table.

mod gatherer;
mod recorder;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use unstick_core::api::{FindingState, ObjectSelector, Observed};
use unstick_core::cause::Cause;
use unstick_core::circumstances::Circumstances;
use uuid::Uuid;

pub use self::gatherer::Gatherer;
pub use self::recorder::Recorder;
pub use crate::history::Owner;

pub(crate) type IndexSet<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;
pub(crate) type IndexMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// The control plane's, the kubelet's and the runtime's.
pub(crate) type Versions = [Option<String>; 3];

#[derive(Default, Serialize, Deserialize)]
pub struct Records {
    /// With no culprit, since most differ in nothing else.
    pub(crate) circumstances: Vec<Circumstances>,
    pub(crate) culprits: Vec<String>,
    /// Empty where tallies are not told apart by owner.
    pub(crate) owners: Vec<Owner>,
    pub(crate) versions: Vec<Versions>,
    pub(crate) tallies: Vec<TallyRow>,
    pub(crate) exposure: Vec<ExposureRow>,
    /// An incident's day can be in several rows, by hour and by owner.
    pub(crate) is_split: bool,
    /// Up to when open findings count, in Unix seconds.
    #[serde(skip)]
    pub(crate) now: i64,
}

/// Since 1970.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Hour(i32);

#[derive(Serialize, Deserialize)]
pub(crate) struct TallyRow {
    pub site: u32,
    pub hour: Hour,
    pub incident: Uuid,
    pub circumstances: u32,
    pub culprit: Option<u32>,
    pub owner: u32,
    pub open: i64,
    /// The sum of the times since which those are stuck, in Unix seconds.
    pub open_since: i64,
    pub freed: i64,
    pub seconds_to_free: i64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ExposureRow {
    pub site: u32,
    pub hour: Hour,
    pub versions: u32,
    pub observed: Observed,
    /// In seconds from the hour.
    pub first_seen: i64,
    /// In seconds from that.
    pub last_seen: i64,
}

/// The findings that a question is about.
#[derive(Clone, Default)]
pub struct Filter {
    pub cause: Option<Cause>,
    pub state: Option<FindingState>,
    pub objects: ObjectSelector,
    /// Any of `namespace`, `team` and `workload`, to tell tallies apart by.
    pub owners: Vec<String>,
}

impl Filter {
    pub fn needs_owners(&self) -> bool {
        !self.objects.is_all() || !self.owners.is_empty()
    }
}

impl Hour {
    const UNDATED: Self = Self(i32::MIN);

    pub fn of(time: DateTime<Utc>) -> Self {
        Self(time.timestamp().div_euclid(3600) as i32)
    }

    pub fn start(self) -> DateTime<Utc> {
        DateTime::from_timestamp(self.seconds(), 0).unwrap_or_default()
    }

    pub(crate) fn seconds(self) -> i64 {
        i64::from(self.0) * 3600
    }

    pub(crate) fn midnight(self) -> Self {
        if self == Self::UNDATED { self } else { Self(self.0 - self.0.rem_euclid(24)) }
    }

    pub(crate) fn day(self) -> Option<NaiveDate> {
        (self != Self::UNDATED).then(|| self.start().date_naive())
    }
}

impl TallyRow {
    pub(crate) fn findings(&self) -> i64 {
        self.open + self.freed
    }

    pub(crate) fn seconds_open(&self, now: i64) -> i64 {
        (self.open * now - self.open_since).max(0)
    }
}

impl Records {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("they are plain data")
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    pub fn rows(&self) -> usize {
        self.tallies.len() + self.exposure.len()
    }

    /// Keeps the rows that pass the filter. `site_of` gives a row's cluster its new number, or leaves the row out.
    pub fn select(&mut self, filter: &Filter, now: DateTime<Utc>, site_of: impl Fn(u32, Hour) -> Option<u32>) {
        self.now = now.timestamp();
        let has_cause = |own: &Circumstances| filter.cause.as_ref().is_none_or(|cause| own.cause == *cause);
        let has_cause = Vec::from_iter(self.circumstances.iter().map(has_cause));
        let is_selected = Vec::from_iter(self.owners.iter().map(|owner| owner.is_in(&filter.objects)));
        self.tallies.retain_mut(|row| {
            match filter.state {
                Some(FindingState::Open) => (row.freed, row.seconds_to_free) = (0, 0),
                Some(FindingState::Resolved) => (row.open, row.open_since) = (0, 0),
                None => {}
            }
            (row.open > 0 || row.freed > 0)
                && has_cause[row.circumstances as usize]
                && is_selected.get(row.owner as usize).is_none_or(|is_selected| *is_selected)
                && site_of(row.site, row.hour).map(|site| row.site = site).is_some()
        });
        self.exposure.retain_mut(|row| site_of(row.site, row.hour).map(|site| row.site = site).is_some());
        if !filter.needs_owners() {
            return self.owners.clear();
        }
        for owner in &mut self.owners {
            let own = std::mem::take(owner).only(&filter.owners);
            *owner = if filter.state == Some(FindingState::Resolved) { own.holding_nothing() } else { own };
        }
        // Collectors count the Pods of a whole cluster, which are no denominator for some of them.
        for ExposureRow { observed, .. } in &mut self.exposure {
            (observed.finished_batch_pods, observed.deleted_pods) = (0, 0);
        }
    }

    pub(crate) fn circumstances_of(&self, row: &TallyRow) -> Circumstances {
        let culprit = row.culprit.map(|culprit| self.culprits[culprit as usize].clone());
        Circumstances { culprit, ..self.circumstances[row.circumstances as usize].clone() }
    }
}

/// Adds each to the set, and returns their places in it.
pub(crate) fn places_in<T: Clone + Eq + std::hash::Hash>(all: &mut IndexSet<T>, some: &[T]) -> Vec<u32> {
    let place = |one: &T| all.get_index_of(one).unwrap_or_else(|| all.insert_full(one.clone()).0) as u32;
    some.iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_bytes_keep_their_meaning() {
        let stored = [
            &[1, 9][..],
            b"node-gone",
            &[0, 0, 1, 7],
            b"v1.30.3",
            &[0, 0, 0, 1, 1, 6],
            b"node/a",
            &[1, 1, 3],
            b"etl",
            &[0, 0, 5, 0, 0, 0, 1, 1, 7],
            b"v1.30.3",
            &[0, 0, 1, 0, 50, 16],
            &[7; 16],
            &[0, 1, 0, 0, 2, 4, 6, 8, 1, 0, 50, 0, 10, 12, 14, 16, 18, 1],
        ]
        .concat();
        let mut records = Records::from_bytes(&stored).unwrap();
        assert_eq!(records.to_bytes(), stored);
        records.select(&Filter::default(), DateTime::from_timestamp(10, 0).unwrap(), |site, _| Some(site));
        let mut gatherer = Gatherer::default();
        gatherer.add(&records);
        let history = gatherer.finish(Vec::new());
        let ([tally], [exposure]) = (&history.tallies[..], &history.exposure[..]) else { panic!("one of each") };
        assert_eq!((tally.open, tally.seconds_open, tally.freed, tally.seconds_to_free), (1, 8, 3, 4));
        assert_eq!((&*tally.day.to_string(), tally.circumstances.culprit.as_deref()), ("1970-01-02", Some("node/a")));
        assert!(tally.circumstances.watched && !tally.circumstances.backlog);
        assert_eq!(exposure.observed, Observed { finished_batch_pods: 5, deleted_pods: 6, seconds_observed: 7 });
        assert_eq!([exposure.first_seen, exposure.last_seen].map(|time| time.timestamp()), [90_008, 90_017]);
    }
}
