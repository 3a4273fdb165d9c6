//! What is counted. Findings come in bursts, and an incident that nobody frees never ends, so neither will do.

use std::collections::{HashMap, HashSet};

use chrono::{Days, NaiveDate};

use crate::culprit;
use crate::history::{History, Tally};

/// More in one cluster, cause and day are a storm.
const MOST_IN_A_DAY: usize = 3;
/// No verdict rests on so short a time.
const STORM: Days = Days::new(3);

/// One tally for each day on which an incident gained findings, oldest first.
/// A foreign culprit is kept only in the cluster where it was first seen.
pub fn of(history: &History) -> Vec<&Tally> {
    let mut tallies: Vec<&Tally> = history.tallies.iter().filter(|tally| tally.is_rated()).collect();
    tallies.sort_by_key(|tally| (tally.day, tally.incident, tally.circumstances.version()));
    let (mut first_sites, mut seen, mut in_day) = (HashMap::new(), HashSet::new(), HashMap::new());
    tallies.retain(|Tally { site, incident, day, circumstances, .. }| {
        let cause = &circumstances.cause;
        let is_first_site = culprit::foreign(circumstances)
            .is_none_or(|culprit| *first_sites.entry((cause, culprit)).or_insert(site) == site);
        is_first_site && seen.insert((incident, day)) && {
            let count: &mut usize = in_day.entry((site, cause, day)).or_default();
            *count += 1;
            *count <= MOST_IN_A_DAY
        }
    });
    tallies
}

/// The most of these days that lie within one storm.
pub fn in_worst_storm(days: impl IntoIterator<Item = NaiveDate>) -> usize {
    let mut days = Vec::from_iter(days);
    days.sort_unstable();
    let from = |(index, first): (usize, &NaiveDate)| days.partition_point(|day| *day < *first + STORM) - index;
    days.iter().enumerate().map(from).max().unwrap_or(0)
}
