//! Each version against the rest of the fleet, with the cluster as the unit.

use std::collections::{BTreeMap, BTreeSet};

use unstick_core::api::{Measure, Observed};
use unstick_core::catalogue::Catalogue;
use unstick_core::cause::Cause;

use super::account::{Account, component};
use super::effect::{Effect, SUBSTANTIAL, Unit};
use super::episodes::{Episodes, Fault, fault, in_worst_storm};
use super::ranks::{self, Column, Lot, Maxima};
use super::verdict::Grounds;
use super::{DAY, FLEET_ALPHA, Found};
use crate::history::{Exposure, History, Sum, Tally, pods};
use crate::versions::{self, Level};
use crate::wording::some;

/// Fewer cannot convict a version, however bad they are.
pub(super) const FEWEST_CLUSTERS: usize = 3;
/// Longer than a storm, on which no verdict rests.
const SHORTEST_STAY: i64 = 5 * DAY;
/// The deviate at which a version stands out within its distributions too.
const STANDS_OUT: f64 = 2.0;

/// A cluster's time on the version that it ran most. It counts only there, so that it is never compared with itself.
#[derive(Clone)]
struct Stay<'h> {
    version: usize,
    observed: Observed,
    rows: Vec<&'h Exposure>,
}

struct Member<'h> {
    site: usize,
    /// By its control plane, and by its kubelets.
    stays: [Option<Stay<'h>>; 2],
}

struct Fleet<'h> {
    history: &'h History,
    level: Level,
    versions: Vec<String>,
    members: Vec<Member<'h>>,
}

/// One cause, over all members.
struct Study<'h> {
    cause: &'h Cause,
    measure: Measure,
    side: usize,
    units: Vec<Option<Unit>>,
    episodes: Vec<Vec<&'h Tally>>,
    column: Column,
}

pub fn compare(history: &History, episodes: &Episodes<'_>, level: Level, catalogue: &Catalogue) -> Found {
    let fleet = Fleet::of(history, level);
    let labels: Vec<[Option<usize>; 2]> =
        fleet.members.iter().map(|member| [0, 1].map(|side| member.on(side))).collect();
    let by_fault = fleet.share_out(&episodes.tallies).into_iter();
    let studies: Vec<Study<'_>> =
        by_fault.filter_map(|(fault, episodes)| fleet.study(fault, episodes, &labels)).collect();
    let mut maxima = Maxima::of(studies.iter().map(|study| &study.column).collect(), &labels);
    let mut regressions = Vec::new();
    for study in &studies {
        for (version, deviate) in study.column.deviates(&labels).enumerate() {
            let Some(p_value) = maxima.p_value(deviate, FLEET_ALPHA) else { continue };
            let Some(account) = fleet.account(study, version) else { continue };
            let confounded_with = fleet.confounder(study, version);
            regressions.push(Account { p_value, confounded_with, ..account }.give(catalogue));
        }
    }
    let verdict = |version| fleet.grounds(version, studies.len()).verdict(&regressions, episodes);
    Found { versions: (0..fleet.versions.len()).map(verdict).collect(), regressions }
}

impl Member<'_> {
    fn on(&self, side: usize) -> Option<usize> {
        self.stays[side].as_ref().map(|stay| stay.version)
    }
}

impl<'h> Fleet<'h> {
    fn of(history: &'h History, level: Level) -> Self {
        let mut rows: BTreeMap<usize, [BTreeMap<String, Vec<&Exposure>>; 2]> = BTreeMap::new();
        for row in &history.exposure {
            for side in usize::from(level == Level::Runtime)..2 {
                if let Some(name) = level.name(row.version(side == 1), row.runtime_version.as_deref()) {
                    rows.entry(row.site).or_default()[side].entry(name).or_default().push(row);
                }
            }
        }
        let names: BTreeSet<&String> = rows.values().flatten().flat_map(BTreeMap::keys).collect();
        let mut versions: Vec<String> = names.into_iter().cloned().collect();
        versions.sort_by_cached_key(|name| versions::order(name));
        let stay = |(name, rows): (String, Vec<&'h Exposure>)| {
            let mut sum = Sum::default();
            rows.iter().for_each(|row| sum.add(row));
            Some(Stay { version: versions.iter().position(|known| *known == name)?, observed: sum.observed(), rows })
        };
        let busiest = |all: BTreeMap<String, Vec<&'h Exposure>>| {
            let size = |stay: &Stay<'_>| stay.observed.finished_batch_pods + stay.observed.deleted_pods;
            let stays = all.into_iter().filter_map(stay);
            stays.filter(|stay| stay.observed.seconds_observed >= SHORTEST_STAY && size(stay) > 0).max_by_key(size)
        };
        let members = rows.into_iter().map(|(site, sides)| Member { site, stays: sides.map(busiest) });
        let members = members.filter(|member| member.stays.iter().any(Option::is_some)).collect();
        Self { history, level, versions, members }
    }

    /// By member, those on the version that it counts under.
    fn share_out(&self, all: &[&'h Tally]) -> BTreeMap<Fault<'h>, Vec<Vec<&'h Tally>>> {
        let mut member_of = vec![None; self.history.sites.len()];
        self.members.iter().enumerate().for_each(|(index, member)| member_of[member.site] = Some(index));
        let (mut by_fault, mut versions) = (BTreeMap::new(), foldhash::HashMap::default());
        for tally @ Tally { circumstances, .. } in all.iter().copied() {
            let Some(index) = member_of[tally.site] else { continue };
            let runtime = circumstances.runtime_version.as_deref().filter(|_| self.level == Level::Runtime);
            let version = *versions.entry((circumstances.version(), runtime)).or_insert_with(|| {
                let name = self.level.name(circumstances.version(), runtime)?;
                self.versions.iter().position(|known| *known == name)
            });
            let fault @ (_, of_kubelet) = fault(tally);
            if version.is_some() && self.members[index].on(usize::from(of_kubelet)) == version {
                by_fault.entry(fault).or_insert_with(|| vec![Vec::new(); self.members.len()])[index].push(tally);
            }
        }
        by_fault
    }

    fn study(
        &self,
        (cause, of_kubelet): Fault<'h>,
        episodes: Vec<Vec<&'h Tally>>,
        labels: &ranks::Labels,
    ) -> Option<Study<'h>> {
        let (measure, side) = (cause.measure()?, usize::from(of_kubelet));
        let unit = |(member, own): (&Member<'_>, &Vec<_>)| {
            let observed = member.stays[side].as_ref()?.observed;
            let unit =
                Unit { episodes: own.len() as u32, pods: pods(observed, measure), seconds: observed.seconds_observed };
            (unit.pods > 0).then_some(unit)
        };
        let units: Vec<Option<Unit>> = self.members.iter().zip(&episodes).map(unit).collect();
        let rates: Vec<Option<f64>> = units.iter().map(|unit| unit.as_ref().map(Unit::rate)).collect();
        (affected(units.iter().flatten()) >= FEWEST_CLUSTERS).then(|| {
            let column = Column::new(&rates, side, labels, self.versions.len());
            Study { cause, measure, side, units, episodes, column }
        })
    }

    /// `None` unless the difference would matter if it were real.
    fn account(&self, study: &Study<'h>, version: usize) -> Option<Account<'h>> {
        let compared = (0..self.members.len()).filter(|index| study.units[*index].is_some());
        let (on, off): (Vec<usize>, Vec<usize>) =
            compared.partition(|index| self.members[*index].on(study.side) == Some(version));
        let units = |indexes: &[usize]| Vec::from_iter(indexes.iter().filter_map(|index| study.units[*index]));
        let clusters = affected(&units(&on));
        if clusters < FEWEST_CLUSTERS || off.len() < FEWEST_CLUSTERS {
            return None;
        }
        let effect = Some(Effect::of(&units(&on), &units(&off))).filter(Effect::is_substantial)?;
        let episodes: Vec<&Tally> = on.iter().flat_map(|index| &study.episodes[*index]).copied().collect();
        // An outage of a zone strikes many clusters at once, and they may well share a version.
        let beyond_storm = (episodes.len() - in_worst_storm(episodes.iter().map(|tally| tally.day))) as f64;
        if effect.ratio * beyond_storm / (episodes.len() as f64) < SUBSTANTIAL || beyond_storm < FEWEST_CLUSTERS as f64
        {
            return None;
        }
        let stays = off.iter().filter_map(|index| self.members[*index].stays[study.side].as_ref());
        Some(Account {
            cause: study.cause,
            measure: study.measure,
            version: self.versions[version].clone(),
            component: if self.level == Level::Runtime { "runtime" } else { component(study.side == 1) },
            upgrade: None,
            effect,
            p_value: 1.0,
            clusters,
            episodes,
            baseline: stays.flat_map(|stay| &stay.rows).copied().collect(),
            confounded_with: None,
            simulated: self.members.iter().any(|member| self.history.sites[member.site].simulated),
        })
    }

    /// The version's distributions, unless it also stands out among their other versions (van Elteren's test).
    fn confounder(&self, study: &Study<'_>, version: usize) -> Option<String> {
        let mut strata: BTreeMap<&str, Vec<(bool, Unit)>> = BTreeMap::new();
        for (member, unit) in self.members.iter().zip(&study.units) {
            let (Some(stay), Some(unit)) = (&member.stays[study.side], unit) else { continue };
            let distribution = self.history.sites[member.site].distribution(stay.rows[0].kubernetes_version.as_deref());
            strata.entry(distribution).or_default().push((stay.version == version, *unit));
        }
        let (mut sum, mut variance) = (0.0, 0.0);
        for stratum in strata.values() {
            let scores = ranks::centred(&Vec::from_iter(stratum.iter().map(|(_, unit)| Some(unit.rate()))));
            let own =
                Vec::from_iter(scores.iter().zip(stratum).filter_map(|(score, (is_on, _))| is_on.then_some(score)));
            let weight = 1.0 / (stratum.len() + 1) as f64;
            variance += weight * weight * Lot::of(&scores, own.len()).variance;
            sum += weight * own.into_iter().sum::<f64>();
        }
        let suspects =
            strata.iter().filter(|(_, stratum)| stratum.iter().any(|(is_on, unit)| *is_on && unit.episodes > 0));
        (strata.len() > 1 && sum <= STANDS_OUT * variance.sqrt()).then(|| some(suspects.map(|(name, _)| name), 3))
    }

    fn grounds(&self, version: usize, causes: usize) -> Grounds<'_> {
        let own = self.members.iter().filter_map(|member| {
            Some((member.site, member.stays.iter().flatten().find(|stay| stay.version == version)?))
        });
        let clusters = own.clone().count();
        Grounds {
            version: &self.versions[version],
            clusters,
            others: self.members.len() - clusters,
            pods: own.clone().map(|(_, stay)| stay.observed.finished_batch_pods + stay.observed.deleted_pods).sum(),
            comparisons: causes.max(1) * self.versions.len(),
            simulated: own.clone().any(|(site, _)| self.history.sites[site].simulated),
        }
    }
}

fn affected<'u>(units: impl IntoIterator<Item = &'u Unit>) -> usize {
    units.into_iter().filter(|unit| unit.episodes > 0).count()
}
