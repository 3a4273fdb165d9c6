use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use unstick_core::api::Observed;

use super::{ExposureRow, Hour, IndexSet, Owner, Records, TallyRow, Versions};
use crate::history::{History, Tally};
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

    /// Each row has its cluster, its hour, its counts, and when it was first and last seen.
    pub fn add_exposure(
        &mut self,
        versions: [Option<String>; 3],
        rows: impl Iterator<Item = (usize, Hour, Observed, [DateTime<Utc>; 2])>,
    ) {
        let versions = self.versions.insert_full(versions).0 as u32;
        self.exposure.extend(rows.map(|(site, hour, observed, seen)| {
            let [first, last] = seen.map(|time| time.timestamp());
            ExposureRow {
                site: site as u32,
                hour,
                versions,
                observed,
                first_seen: first - hour.seconds(),
                last_seen: last - first,
            }
        }));
    }

    pub fn finish(mut self) -> Records {
        // Regressions take them in this order, and are far quicker if that is also their order in memory.
        self.tallies.sort_by_key(|row| (row.hour.midnight(), row.incident));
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
            let own =
                (row.site, row.day.map_or(Hour::UNDATED, midnight), row.observed, [row.first_seen, row.last_seen]);
            recorder.add_exposure(row.versions().map(|version| version.map(str::to_owned)), [own].into_iter());
        }
        recorder.finish()
    }
}
