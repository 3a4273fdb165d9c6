//! Exposure by place, which is a group with no cause or known issue.

use foldhash::HashMap;
use unstick_core::api::{Group, Observed};
use unstick_core::catalogue::Catalogue;

use super::dimension::{Dimension, Places};
use crate::history::add;
use crate::records::{Hour, IndexSet, Records, Versions, places_in};

#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub observed: Observed,
    pub simulated: bool,
}

#[derive(Default)]
pub(super) struct Denominators {
    /// The known issues that a Pod must be exposed to. `None` takes every Pod.
    issues: IndexSet<Option<String>>,
    versions: IndexSet<Versions>,
    /// For each of the versions, the issues that it is exposed to, and the first with the same control plane.
    about_versions: Vec<(Vec<u32>, u32)>,
    control_planes: HashMap<Option<String>, u32>,
    /// By cluster, day and versions: what is not in the sums yet.
    pending: HashMap<(u32, Option<Hour>, u32), Observed>,
    places: IndexSet<Group>,
    /// By place and issue, under control planes' versions and under kubelets'.
    sums: HashMap<(u32, u32), [Option<Sum>; 2]>,
}

impl Denominators {
    pub fn of(issues: impl Iterator<Item = Option<String>>) -> Self {
        Self { issues: issues.chain([None]).collect(), ..Self::default() }
    }

    pub fn places(&self) -> &IndexSet<Group> {
        &self.places
    }

    pub fn add(&mut self, records: &Records, places: &Places<'_>, catalogue: &Catalogue) {
        let versions = places_in(&mut self.versions, &records.versions);
        for row in &records.exposure {
            let key = (row.site, places.day(row.hour), versions[row.versions as usize]);
            add(self.pending.entry(key).or_default(), row.observed);
        }
        if places.grouping.has(&Dimension::Day) {
            self.sum_up(places, catalogue);
        }
    }

    /// Pods are each in one row, but the rows of a cluster's Nodes share their time.
    pub fn sum_up(&mut self, places: &Places<'_>, catalogue: &Catalogue) {
        self.look_at_new_versions(catalogue);
        let mut pending = Vec::from_iter(self.pending.drain());
        let control_plane = |versions: u32| self.about_versions[versions as usize].1;
        let stay =
            |((site, day, versions), _): &((u32, Option<Hour>, u32), Observed)| (*site, *day, control_plane(*versions));
        pending.sort_unstable_by_key(stay);
        let (mut places_of, mut seconds) = (HashMap::default(), HashMap::default());
        for rows in pending.chunk_by(|a, b| stay(a) == stay(b)) {
            seconds.clear();
            for ((site, day, versions), observed) in rows.iter().copied() {
                let cluster = &places.sites[site as usize];
                let own = *places_of.entry((places.alike(site), day, versions)).or_insert_with(|| {
                    let all @ [control_plane, kubelet, _] =
                        self.versions[versions as usize].each_ref().map(Option::as_deref);
                    let place = |version| places.grouping.place(cluster, day.and_then(Hour::day), version, all);
                    [control_plane, kubelet.or(control_plane)]
                        .map(|version| self.places.insert_full(place(version)).0 as u32)
                });
                for issue in self.about_versions[versions as usize].0.iter().copied() {
                    for (side, place) in own.into_iter().enumerate() {
                        let counted: &mut i64 = seconds.entry((place, issue, side)).or_default();
                        let seconds_observed = (observed.seconds_observed - *counted).max(0);
                        *counted += seconds_observed;
                        let sum = self.sums.entry((place, issue)).or_default()[side].get_or_insert_default();
                        add(&mut sum.observed, Observed { seconds_observed, ..observed });
                        sum.simulated |= cluster.simulated;
                    }
                }
            }
        }
    }

    fn look_at_new_versions(&mut self, catalogue: &Catalogue) {
        for (index, versions) in self.versions.iter().enumerate().skip(self.about_versions.len()) {
            let can_strike = |id: &String| catalogue.can_strike(id, versions.each_ref().map(Option::as_deref));
            let issues = (0..).zip(&self.issues).filter(|(_, issue)| issue.as_ref().is_none_or(can_strike));
            let first = *self.control_planes.entry(versions[0].clone()).or_insert(index as u32);
            self.about_versions.push((issues.map(|(number, _)| number).collect(), first));
        }
    }

    /// Under control planes' versions and under kubelets'.
    pub fn get(&self, place: &Group, issue: Option<&str>) -> [Option<Sum>; 2] {
        let key = self.places.get_index_of(place).zip(self.issues.get_index_of(&issue.map(str::to_owned)));
        key.and_then(|(place, issue)| self.sums.get(&(place as u32, issue as u32))).copied().unwrap_or_default()
    }

    pub fn watched(&self, of_kubelet: bool) -> impl Iterator<Item = &Group> {
        self.places.iter().filter(move |place| self.get(place, None)[usize::from(of_kubelet)].is_some())
    }
}
