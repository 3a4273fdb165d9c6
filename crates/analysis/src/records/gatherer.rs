use chrono::{DateTime, NaiveDate};
use foldhash::HashMap;
use unstick_core::api::Observed;
use unstick_core::circumstances::Circumstances;
use uuid::Uuid;

use super::{IndexSet, Records, Versions, places_in};
use crate::history::{Cluster, Exposure, History, Tally, add};

/// Makes one history of many records, with the exposure of all days added up.
#[derive(Default)]
pub struct Gatherer {
    tallies: Vec<Tally>,
    /// Where the tallies are that come in parts.
    split: HashMap<(Uuid, NaiveDate, Circumstances), usize>,
    versions: IndexSet<Versions>,
    /// By cluster and versions, with the first and the last time at which it was seen.
    exposure: HashMap<(u32, u32), (Observed, i64, i64)>,
}

impl Gatherer {
    pub fn rows(&self) -> usize {
        self.tallies.len().max(self.exposure.len())
    }

    pub fn add(&mut self, records: &Records) {
        for row in &records.tallies {
            let tally = Tally {
                site: row.site as usize,
                incident: row.incident,
                day: row.hour.day().unwrap_or_default(),
                circumstances: records.circumstances_of(row),
                open: row.open,
                seconds_open: row.seconds_open(records.now),
                freed: row.freed,
                seconds_to_free: row.seconds_to_free,
            };
            let end = self.tallies.len();
            let place = match records.is_split {
                true => *self.split.entry((tally.incident, tally.day, tally.circumstances.clone())).or_insert(end),
                false => end,
            };
            match self.tallies.get_mut(place) {
                Some(whole) => {
                    whole.open += tally.open;
                    whole.seconds_open += tally.seconds_open;
                    whole.freed += tally.freed;
                    whole.seconds_to_free += tally.seconds_to_free;
                }
                None => self.tallies.push(tally),
            }
        }
        let versions = places_in(&mut self.versions, &records.versions);
        for row in &records.exposure {
            let (key, seen) = ((row.site, versions[row.versions as usize]), row.hour.seconds() + row.first_seen);
            let (sum, first, last) = self.exposure.entry(key).or_insert((Observed::default(), seen, seen));
            add(sum, row.observed);
            (*first, *last) = (seen.min(*first), (seen + row.last_seen).max(*last));
        }
    }

    pub fn finish(self, sites: Vec<Cluster>) -> History {
        let mut sums = Vec::from_iter(self.exposure);
        sums.sort_unstable_by_key(|((site, versions), _)| (*site, &self.versions[*versions as usize]));
        let exposure = sums.into_iter().map(|((site, versions), (observed, first, last))| {
            let [kubernetes_version, kubelet_version, runtime_version] = self.versions[versions as usize].clone();
            let [first_seen, last_seen] =
                [first, last].map(|time| DateTime::from_timestamp(time, 0).unwrap_or_default());
            Exposure {
                site: site as usize,
                day: None,
                kubernetes_version,
                kubelet_version,
                runtime_version,
                observed,
                first_seen,
                last_seen,
            }
        });
        History { sites, exposure: exposure.collect(), tallies: self.tallies }
    }
}
