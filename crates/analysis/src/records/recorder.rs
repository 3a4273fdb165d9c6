use chrono::{NaiveDate, NaiveTime};

use super::{ExposureRow, Hour, IndexSet, Owner, Records, TallyRow, Versions};
use crate::history::{Exposure, History, Tally};
use unstick_core::circumstances::Circumstances;

/// Makes records, a row at a time.
#[derive(Default)]
pub struct Recorder {
    circumstances: IndexSet<Circumstances>,
    culprits: IndexSet<String>,
    owners: IndexSet<Owner>,
    versions: IndexSet<Versions>,
    tallies: Vec<TallyRow>,
    exposure: Vec<ExposureRow>,
}

impl Recorder {
    /// Its `seconds_open` are as of 1970, and so negative, unless the records are never given a later time. Either all
    /// tallies have an owner, or none has.
    pub fn add_tally(&mut self, hour: Hour, mut tally: Tally, owner: Option<Owner>) {
        self.tallies.push(TallyRow {
            site: tally.site as u32,
            hour,
            incident: tally.incident,
            culprit: tally.circumstances.culprit.take().map(|culprit| self.culprits.insert_full(culprit).0 as u32),
            circumstances: self.circumstances.insert_full(tally.circumstances).0 as u32,
            owner: owner.map_or(0, |owner| self.owners.insert_full(owner).0 as u32),
            open: tally.open,
            open_since: -tally.seconds_open,
            freed: tally.freed,
            seconds_to_free: tally.seconds_to_free,
        });
    }

    pub fn add_exposure(&mut self, hour: Hour, row: Exposure) {
        let versions = [row.kubernetes_version, row.kubelet_version, row.runtime_version];
        self.exposure.push(ExposureRow {
            site: row.site as u32,
            hour,
            versions: self.versions.insert_full(versions).0 as u32,
            observed: row.observed,
            first_seen: row.first_seen.timestamp() - hour.seconds(),
            last_seen: row.last_seen.timestamp() - row.first_seen.timestamp(),
        });
    }

    pub fn finish(self) -> Records {
        Records {
            is_split: !self.owners.is_empty(),
            circumstances: Vec::from_iter(self.circumstances),
            culprits: Vec::from_iter(self.culprits),
            owners: Vec::from_iter(self.owners),
            versions: Vec::from_iter(self.versions),
            tallies: self.tallies,
            exposure: self.exposure,
            now: 0,
        }
    }
}

impl Records {
    /// `owners` has one for each tally, or none at all.
    pub(crate) fn of(history: &History, owners: &[Owner]) -> Self {
        let (mut recorder, midnight) =
            (Recorder::default(), |day: NaiveDate| Hour::of(day.and_time(NaiveTime::MIN).and_utc()));
        for (index, tally) in history.tallies.iter().enumerate() {
            let owner = (!owners.is_empty()).then(|| owners.get(index).cloned().unwrap_or_default());
            recorder.add_tally(midnight(tally.day), tally.clone(), owner);
        }
        for row in &history.exposure {
            recorder.add_exposure(row.day.map_or(Hour::UNDATED, midnight), row.clone());
        }
        recorder.finish()
    }
}
