//! What is counted. Findings come in bursts, and an incident that nobody frees never ends, so neither will do.

use std::collections::{BTreeMap, HashSet};

use chrono::{Days, NaiveDate};
use unstick_core::cause::Cause;

use crate::culprit;
use crate::history::{History, Tally};
use crate::versions::Level;

/// More in one cluster, cause and day are a storm.
const MOST_IN_A_DAY: usize = 3;
/// No verdict rests on so short a time.
pub const STORM: Days = Days::new(3);
/// So many findings within that time are a storm too.
pub const FINDINGS_OF_A_STORM: i64 = 10;

/// A cause, and whether it counts under kubelets' versions.
pub type Fault<'h> = (&'h Cause, bool);

pub fn fault(tally: &Tally) -> Fault<'_> {
    (&tally.circumstances.cause, tally.circumstances.blames_kubelet())
}

/// Where one foreign culprit has struck.
pub struct Reach {
    first_site: usize,
    pub sites: HashSet<usize>,
    pub versions: HashSet<Option<String>>,
}

pub struct Episodes<'h> {
    /// One for each day on which an incident gained findings, oldest first.
    pub tallies: Vec<&'h Tally>,
    pub culprits: BTreeMap<(&'h Cause, &'h str), Reach>,
}

/// A foreign culprit is kept only in the cluster where it was first seen. If it has struck other clusters on other
/// versions it is kept nowhere, or the version on which rollouts begin would be blamed for it.
pub fn of(history: &History, level: Level) -> Episodes<'_> {
    let mut tallies: Vec<&Tally> = history.tallies.iter().filter(|tally| tally.is_rated()).collect();
    tallies.sort_by_cached_key(|tally| (tally.day, tally.incident, tally.circumstances.version()));
    let mut culprits = BTreeMap::new();
    for Tally { site, circumstances, .. } in &tallies {
        let Some(culprit) = culprit::foreign(circumstances) else { continue };
        let first = || Reach { first_site: *site, sites: HashSet::new(), versions: HashSet::new() };
        let reach: &mut Reach = culprits.entry((&circumstances.cause, culprit)).or_insert_with(first);
        reach.sites.insert(*site);
        reach.versions.insert(level.name(circumstances.version(), circumstances.runtime_version.as_deref()));
    }
    // The order has an incident's tallies of one day together, so only that day is remembered.
    let (mut last, mut in_day) = (None, foldhash::HashMap::default());
    tallies.retain(|Tally { site, incident, day, circumstances, .. }| {
        let cause = &circumstances.cause;
        let reach = culprit::foreign(circumstances).map(|culprit| &culprits[&(cause, culprit)]);
        let is_kept = reach
            .is_none_or(|reach| reach.first_site == *site && (reach.sites.len() == 1 || reach.versions.len() == 1));
        if last.is_some_and(|(_, last_day)| last_day != day) {
            in_day.clear();
        }
        is_kept && last.replace((incident, day)) != Some((incident, day)) && {
            let count: &mut usize = in_day.entry((site, cause, day)).or_default();
            *count += 1;
            *count <= MOST_IN_A_DAY
        }
    });
    Episodes { tallies, culprits }
}

/// The most of these days that lie within one storm.
pub fn in_worst_storm(days: impl IntoIterator<Item = NaiveDate>) -> usize {
    let mut days = Vec::from_iter(days);
    days.sort_unstable();
    let from = |(index, first): (usize, &NaiveDate)| days.partition_point(|day| *day < *first + STORM) - index;
    days.iter().enumerate().map(from).max().unwrap_or(0)
}

/// One cluster's episodes of one cause, with at most two for a day, and its worst storm as one.
#[derive(Clone, Copy)]
pub struct Count {
    pub episodes: u32,
    pub days: usize,
}

impl Count {
    pub fn of(episodes: &[&Tally]) -> Self {
        let mut by_day: BTreeMap<NaiveDate, (usize, i64)> = BTreeMap::new();
        for tally in episodes {
            let (count, findings) = by_day.entry(tally.day).or_default();
            (*count, *findings) = (*count + 1, *findings + tally.findings());
        }
        let counted = |(count, _): &(usize, i64)| (*count).min(2) as u32;
        let storm_from = |first: &NaiveDate| {
            let days = || by_day.range(*first..*first + STORM).map(|(_, day)| day);
            let is_storm = days().any(|(count, _)| *count >= MOST_IN_A_DAY)
                || days().map(|(_, findings)| findings).sum::<i64>() >= FINDINGS_OF_A_STORM;
            is_storm.then(|| (days().map(counted).sum::<u32>(), days().count()))
        };
        let (episodes, days) = by_day.keys().filter_map(storm_from).max().unwrap_or((1, 1));
        Self { episodes: by_day.values().map(counted).sum::<u32>() + 1 - episodes, days: by_day.len() + 1 - days }
    }
}
