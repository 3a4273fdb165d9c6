//! Each cluster's time on a version, beside its time on the one before.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::str::FromStr;

use chrono::{Days, NaiveDate};
use unstick_core::api::Observed;
use unstick_core::version::Version;

use super::DAY;
use super::episodes::{Fault, fault};
use crate::culprit;
use crate::history::{Exposure, History, Sum, Tally};
use crate::versions::{self, Level};

/// A shorter past says too little of what is usual for a cluster.
const SHORTEST_BASELINE: i64 = 7 * DAY;
/// A culprit that strikes again within this time, such as a weekly CronJob, has had one trouble all along.
const SAME_TROUBLE: Days = Days::new(7);

/// A minor, or one patch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    branch: (u32, u32),
    patch: Option<u32>,
}

impl Release {
    fn of(version: Version, is_patch: bool) -> Self {
        Self { branch: version.branch(), patch: is_patch.then_some(version.patch) }
    }

    /// The version, as finely as this one is given.
    fn alike(self, version: Version) -> Self {
        Self::of(version, self.patch.is_some())
    }

    pub fn has(self, version: Version) -> bool {
        self.alike(version) == self
    }

    pub(super) fn level(self) -> Level {
        if self.patch.is_some() { Level::Patch } else { Level::Minor }
    }

    pub fn name(self) -> String {
        let (major, minor) = self.branch;
        format!("{major}.{minor}{}", self.patch.map(|patch| format!(".{patch}")).unwrap_or_default())
    }
}

impl FromStr for Release {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let minor = || Some(Self::of(format!("{}.0", text.trim()).parse().ok()?, false));
        let patch = text.parse().ok().map(|version| Self::of(version, true));
        patch.or_else(minor).ok_or("expected a minor such as 1.31, or a patch such as v1.31.2")
    }
}

pub(super) struct Stay<'h> {
    releases: Vec<Release>,
    pub rows: Vec<&'h Exposure>,
    pub observed: Observed,
    pub days: RangeInclusive<NaiveDate>,
}

impl<'h> Stay<'h> {
    fn of(rows: &[(Version, &'h Exposure)], releases: Vec<Release>) -> Option<Self> {
        let own = rows.iter().filter(|(version, _)| releases.iter().any(|release| release.has(*version)));
        let rows = Vec::from_iter(own.map(|(_, row)| *row));
        let mut sum = Sum::default();
        rows.iter().for_each(|row| sum.add(row));
        let first = rows.iter().map(|row| row.first_seen).min()?;
        let last = rows.iter().map(|row| row.last_seen).max()?.max(first);
        Some(Self { releases, observed: sum.observed(), days: first.date_naive()..=last.date_naive(), rows })
    }

    /// That of the nearest release.
    pub fn name(&self) -> String {
        self.releases[0].name()
    }

    pub fn has(&self, version: Version) -> bool {
        self.releases.iter().any(|release| release.has(version))
    }
}

/// A cluster that has run the release.
pub(super) struct Member<'h> {
    pub site: usize,
    pub on: Stay<'h>,
    /// Its time just before, or failing that, just after.
    pub baseline: Option<Stay<'h>>,
    /// The baseline is from before.
    pub has_upgraded: bool,
}

/// The fleet as one release divides it, by control planes or by kubelets.
pub(super) struct Cohort<'h> {
    pub members: Vec<Member<'h>>,
    /// The clusters that have never run it, with all their time.
    pub stayed: Vec<(usize, Stay<'h>)>,
}

/// Each with the version that it counts under.
type Versioned<'h, T> = Vec<(Version, &'h T)>;

pub(super) struct Fleet<'h> {
    pub history: &'h History,
    /// By cluster, under control planes' versions and under kubelets'.
    rows: Vec<[Versioned<'h, Exposure>; 2]>,
    /// By cluster. A foreign culprit counts once for as long as it keeps striking.
    pub episodes: BTreeMap<Fault<'h>, Vec<Versioned<'h, Tally>>>,
}

impl<'h> Fleet<'h> {
    pub fn of(history: &'h History, all: &[&'h Tally]) -> Self {
        let mut rows = vec![[Vec::new(), Vec::new()]; history.sites.len()];
        for (row, side) in history.exposure.iter().flat_map(|row| [(row, 0), (row, 1)]) {
            // The row for a cluster as a whole would make its kubelets seem to be upgraded with its control plane.
            let is_of_nodes = row.kubelet_version.is_some();
            let version = versions::parse(row.version(side == 1)).filter(|_| side == 0 || is_of_nodes);
            rows[row.site][side].extend(version.map(|version| (version, row)));
        }
        let (mut episodes, mut last_struck) = (BTreeMap::new(), HashMap::new());
        let mut parsed = foldhash::HashMap::default();
        for tally in all {
            let circumstances = &tally.circumstances;
            let key = culprit::foreign(circumstances).map(|culprit| (&circumstances.cause, culprit));
            let last = key.and_then(|key| last_struck.insert(key, tally.day));
            if last.is_none_or(|last| tally.day > last + SAME_TROUBLE) {
                let version = *parsed.entry(circumstances.version()).or_insert_with_key(|text| versions::parse(*text));
                episodes.entry(fault(tally)).or_insert_with(|| vec![Vec::new(); history.sites.len()])[tally.site]
                    .extend(version.zip(Some(*tally)));
            }
        }
        Self { history, rows, episodes }
    }

    /// Those that some cluster has upgraded to: a minor, or within a minor, a patch.
    pub fn upgrades(&self) -> BTreeSet<Release> {
        let of_cluster = |rows: &Vec<(Version, &Exposure)>| {
            let seen = BTreeSet::from_iter(rows.iter().map(|(version, _)| *version));
            let steps = seen.iter().zip(seen.iter().skip(1));
            Vec::from_iter(steps.map(|(from, to)| Release::of(*to, from.branch() == to.branch())))
        };
        self.rows.iter().flatten().flat_map(of_cluster).collect()
    }

    pub fn cohort(&self, release: Release, of_kubelet: bool) -> Cohort<'h> {
        let mut cohort = Cohort { members: Vec::new(), stayed: Vec::new() };
        for (site, sides) in self.rows.iter().enumerate() {
            let rows = &sides[usize::from(of_kubelet)];
            let seen = BTreeSet::from_iter(rows.iter().map(|(version, _)| release.alike(*version)));
            let Some(on) = Stay::of(rows, vec![release]) else {
                cohort.stayed.extend(Stay::of(rows, Vec::from_iter(seen)).map(|stay| (site, stay)));
                continue;
            };
            let long_enough = |nearest_first: Vec<Release>| {
                let mut stays =
                    (1..=nearest_first.len()).filter_map(|count| Stay::of(rows, nearest_first[..count].to_vec()));
                stays.find(|stay| stay.observed.seconds_observed >= SHORTEST_BASELINE)
            };
            let before = long_enough(seen.range(..release).rev().copied().collect());
            let before = before.filter(|stay| stay.days.start() < on.days.start());
            let has_upgraded = before.is_some();
            let baseline = before.or_else(|| long_enough(seen.range(release..).skip(1).copied().collect()));
            cohort.members.push(Member { site, on, baseline, has_upgraded });
        }
        cohort
    }

    pub fn episodes_in(&self, fault: Fault<'h>, site: usize, stay: &Stay<'_>) -> Vec<&'h Tally> {
        let own = self.episodes.get(&fault).and_then(|sites| sites.get(site)).into_iter().flatten();
        own.filter(|(version, _)| stay.has(*version)).map(|(_, tally)| *tally).collect()
    }
}
