use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use unstick_core::api::{Group, Observed, Stat};
use unstick_core::catalogue::Catalogue;
use unstick_core::cause::Cause;
use unstick_core::circumstances::Circumstances;
use unstick_core::resources::Resources;
use uuid::Uuid;

use super::denominators::Denominators;
use super::dimension::{Dimension, Grouping, Places};
use crate::history::{Cluster, Owner, is_rated, pods};
use crate::records::{Hour, IndexMap, IndexSet, Records, TallyRow, places_in};

const NO_KNOWN_ISSUE: &str = "none";

/// A cluster that stands for its like, a day, circumstances and an owner.
type Traits = (u32, Option<Hour>, u32, Option<u32>);

/// Counts records as they come. It keeps the groups, and the ids of their incidents.
pub struct Counter<'a> {
    places: Places<'a>,
    cause: Option<&'a Cause>,
    catalogue: &'a Catalogue,
    circumstances: IndexSet<Circumstances>,
    owners: IndexSet<Owner>,
    groups: IndexMap<Group, Counts>,
    groups_of: HashMap<Traits, Vec<u32>>,
    /// By group. Whether it has been counted in a rate, of the control plane and of kubelets.
    incidents: HashMap<(u32, Uuid), [bool; 2]>,
    clusters: HashSet<(u32, u32)>,
    denominators: Option<Denominators>,
}

#[derive(Default)]
struct Counts {
    findings: i64,
    open: i64,
    backlog: i64,
    incidents: i64,
    clusters: i64,
    seconds_stuck: i64,
    timed: i64,
    seconds_to_free: i64,
    holds: Option<Resources>,
    simulated: bool,
    rated: Vec<Rated>,
}

/// Those of one cause that have a denominator.
struct Rated {
    cause: Cause,
    of_kubelet: bool,
    findings: i64,
    incidents: i64,
}

impl<'a> Counter<'a> {
    /// `cause` is the only one in the records, if that was asked for.
    pub fn new(
        sites: &'a [Cluster],
        grouping: &'a Grouping,
        cause: Option<&'a Cause>,
        catalogue: &'a Catalogue,
    ) -> Self {
        Self {
            places: Places::new(sites, grouping),
            cause,
            catalogue,
            circumstances: IndexSet::default(),
            owners: IndexSet::default(),
            groups: IndexMap::default(),
            groups_of: HashMap::default(),
            incidents: HashMap::default(),
            clusters: HashSet::default(),
            denominators: None,
        }
    }

    pub fn groups(&self) -> usize {
        self.groups.len().max(self.denominators.as_ref().map_or(0, |all| all.places().len()))
    }

    /// All tallies come before any exposure, and a cluster's exposure on one day comes at once.
    pub fn add(&mut self, records: &Records) {
        let circumstances = places_in(&mut self.circumstances, &records.circumstances);
        let owners = Vec::from_iter(records.owners.iter().cloned().map(Owner::holding_nothing));
        let owners = places_in(&mut self.owners, &owners);
        let by_issue = self.places.grouping.has(&Dimension::KnownIssue);
        let needs_culprit = |own: &Circumstances| by_issue && self.catalogue.goes_by_culprit(&own.cause);
        let needs_culprit = Vec::from_iter(records.circumstances.iter().map(needs_culprit));
        for row in &records.tallies {
            let own = match needs_culprit[row.circumstances as usize] {
                true => self.circumstances.insert_full(records.circumstances_of(row)).0 as u32,
                false => circumstances[row.circumstances as usize],
            };
            self.add_tally(records, row, own, owners.get(row.owner as usize).copied());
        }
        if !records.exposure.is_empty() {
            let issues = || self.groups.keys().map(|group| issue_of(group).map(str::to_owned));
            let denominators = self.denominators.get_or_insert_with(|| Denominators::of(issues()));
            denominators.add(records, &self.places, self.catalogue);
        }
    }

    fn add_tally(&mut self, records: &Records, row: &TallyRow, circumstances: u32, owner: Option<u32>) {
        let Self { places, groups, catalogue, .. } = self;
        let (own, site) = (&self.circumstances[circumstances as usize], &places.sites[row.site as usize]);
        let key = (places.alike(row.site), places.day(row.hour), circumstances, owner);
        let indexes = self.groups_of.entry(key).or_insert_with(|| {
            let Owner { namespace, team, workload, .. } =
                owner.map(|owner| self.owners[owner as usize].clone()).unwrap_or_default();
            let group = Group {
                cause: places.grouping.has(&Dimension::Cause).then(|| own.cause.clone()),
                namespace,
                team,
                workload,
                ..places.grouping.place(site, row.hour.day(), own.version(), own.versions())
            };
            let index = |known_issue| {
                let entry = groups.entry(Group { known_issue, ..group.clone() });
                let index = entry.index() as u32;
                entry.or_default();
                index
            };
            known_issues(places.grouping, catalogue, own).into_iter().map(index).collect()
        });
        for index in indexes.iter().copied() {
            let counts = &mut groups[index as usize];
            counts.add(row, own, records.now);
            if let Some(owner) = records.owners.get(row.owner as usize) {
                counts.holds = Some(counts.holds.unwrap_or_default() + owner.holds);
            }
            let incident = self.incidents.entry((index, row.incident));
            if matches!(incident, Entry::Vacant(_)) {
                counts.incidents += 1;
                counts.clusters += i64::from(self.clusters.insert((index, row.site)));
                counts.simulated |= site.simulated;
            }
            let is_in_rate = incident.or_default();
            if is_rated(own) {
                let rated = counts.rated(own);
                rated.findings += row.findings();
                rated.incidents += i64::from(!std::mem::replace(&mut is_in_rate[usize::from(rated.of_kubelet)], true));
            }
        }
    }

    pub fn finish(self) -> Vec<Stat> {
        let Self { places, cause, catalogue, mut groups, denominators, .. } = self;
        let mut denominators = denominators.unwrap_or_default();
        denominators.sum_up(&places, catalogue);
        // What was watched and had no finding is healthy. What is absent was not watched.
        let named = cause.filter(|_| places.grouping.has(&Dimension::Cause));
        if named.is_some() == places.grouping.has(&Dimension::Cause) && !places.grouping.has(&Dimension::KnownIssue) {
            for place in denominators.watched(cause.is_some_and(Cause::is_kubelets)) {
                groups.entry(Group { cause: named.cloned(), ..place.clone() }).or_default();
            }
        }
        let mut stats =
            Vec::from_iter(groups.into_iter().map(|(group, counts)| counts.conclude(group, cause, &denominators)));
        stats.sort_by(|a, b| a.group.cmp(&b.group));
        stats
    }
}

fn known_issues(grouping: &Grouping, catalogue: &Catalogue, circumstances: &Circumstances) -> Vec<Option<String>> {
    if !grouping.has(&Dimension::KnownIssue) {
        return vec![None];
    }
    let ids = Vec::from_iter(catalogue.matching(circumstances).into_iter().map(|issue| Some(issue.id)));
    if ids.is_empty() { vec![Some(NO_KNOWN_ISSUE.to_owned())] } else { ids }
}

/// The one that a Pod must be exposed to.
fn issue_of(group: &Group) -> Option<&str> {
    group.known_issue.as_deref().filter(|id| *id != NO_KNOWN_ISSUE)
}

impl Counts {
    fn add(&mut self, row: &TallyRow, circumstances: &Circumstances, now: i64) {
        self.findings += row.findings();
        self.open += row.open;
        self.seconds_stuck += row.seconds_open(now) + row.seconds_to_free;
        if circumstances.backlog {
            self.backlog += row.findings();
        } else {
            self.timed += row.freed;
            self.seconds_to_free += row.seconds_to_free;
        }
    }

    fn rated(&mut self, circumstances: &Circumstances) -> &mut Rated {
        let (cause, of_kubelet) = (&circumstances.cause, circumstances.blames_kubelet());
        let found = self.rated.binary_search_by(|one| (&one.cause, one.of_kubelet).cmp(&(cause, of_kubelet)));
        if let Err(place) = found {
            self.rated.insert(place, Rated { cause: cause.clone(), of_kubelet, findings: 0, incidents: 0 });
        }
        &mut self.rated[found.unwrap_or_else(|place| place)]
    }

    fn conclude(self, group: Group, cause: Option<&Cause>, denominators: &Denominators) -> Stat {
        let cause = group.cause.as_ref().or(cause);
        let sums = denominators.get(&Group { cause: None, known_issue: None, ..group.clone() }, issue_of(&group));
        let is_controllers = !self.rated.is_empty() && self.rated.iter().all(|rated| !rated.of_kubelet);
        let sum = sums[usize::from(cause.is_some_and(Cause::is_kubelets) && !is_controllers)].unwrap_or_default();
        let rates = self.rates(cause, sum.observed, sums.map(|sum| sum.unwrap_or_default().observed));
        Stat {
            findings: self.findings,
            incidents: self.incidents,
            clusters: self.clusters,
            open_findings: self.open,
            backlog_findings: self.backlog,
            seconds_stuck: self.seconds_stuck,
            mean_seconds_to_free: self.seconds_to_free.checked_div(self.timed),
            holds: self.holds,
            exposure: sum.observed,
            rate_over: cause.and_then(Cause::measure),
            findings_per_1000: rates.map(|[findings, _]| findings),
            incidents_per_1000: rates.map(|[_, incidents]| incidents),
            simulated: self.simulated || sum.simulated,
            group,
        }
    }

    /// Of findings and of incidents. `sides` are the exposure under control planes' versions and under kubelets'.
    fn rates(&self, cause: Option<&Cause>, all: Observed, sides: [Observed; 2]) -> Option<[f64; 2]> {
        if self.rated.is_empty() {
            let at_risk = match cause {
                Some(cause) => pods(all, cause.measure()?),
                None => all.finished_batch_pods + all.deleted_pods,
            };
            return (at_risk > 0).then_some([0.0; 2]);
        }
        self.rated.iter().try_fold([0.0; 2], |rates, Rated { cause, of_kubelet, findings, incidents }| {
            let thousands = pods(sides[usize::from(*of_kubelet)], cause.measure()?) as f64 / 1000.0;
            (thousands > 0.0)
                .then(|| [rates[0] + *findings as f64 / thousands, rates[1] + *incidents as f64 / thousands])
        })
    }
}
