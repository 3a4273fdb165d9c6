//! Judges every family once.

use std::collections::BTreeMap;
use std::sync::Mutex;

use futures::future::join_all;
use serde::Serialize;
use unstick_core::catalogue::Catalogue;
use unstick_core::context::Coverage;
use unstick_core::criteria::{Criteria, Scope};
use unstick_core::diagnosis::{Case, Diagnosis, diagnose};
use unstick_core::finding::{BlindSpot, Finding, ObjectRef};
use unstick_core::index::Index;
use unstick_core::time::Time;
use unstick_core::view::{Kind, Object};

use crate::inventory::{Lists, Round};
use crate::watch::Watch;
use crate::{Error, Filter, Reader, lookup, mutating_policies};

/// As kubectl's. A scan has more memory to spare than a collector, and less time.
const PAGE_SIZE: u32 = 500;

#[derive(Debug, Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub blind_spots: Vec<BlindSpot>,
}

/// A cluster's objects at one moment, from the cluster itself or from files.
#[derive(Default)]
pub struct Snapshot {
    pub index: Index,
    pub blind_spots: Vec<BlindSpot>,
    /// The objects that have the name which the caller asked after. The index does not keep every object.
    pub namesakes: Vec<ObjectRef>,
    /// For a live cluster. It is from before the lists, so that a slow one cannot make an object look older than it
    /// was.
    pub taken_at: Option<Time>,
}

impl Snapshot {
    pub fn put(&mut self, object: Object, sought: Option<&str>) {
        if sought == Some(&object.metadata().name) {
            self.namesakes.push(object.metadata().reference(object.kind()));
        }
        self.index.put(object);
    }

    /// A kind that cannot be listed becomes a blind spot. It is an error only if neither Pods nor Jobs can.
    pub async fn take(reader: &Reader, scope: &Scope, sought: Option<&str>) -> Result<Self, Error> {
        Self::take_showing(reader, scope, sought, |_| {}).await
    }

    /// As [`Self::take`], and shows each object to `see`, also those that the index does not keep.
    pub async fn take_showing(
        reader: &Reader,
        scope: &Scope,
        sought: Option<&str>,
        see: impl FnMut(&Object),
    ) -> Result<Self, Error> {
        let version = reader.version().await?;
        let shared = Mutex::new((Self { taken_at: Some(reader.now()), ..Self::default() }, see));
        let put = |object| {
            let (snapshot, see) = &mut *shared.lock().expect("no holder panics");
            see(&object);
            snapshot.put(object, sought);
        };
        let list = |kind: Kind| async move {
            Watch::new(reader.client(), kind, Filter::within(scope, kind)).with_page_size(PAGE_SIZE).list(put).await
        };
        let lists = join_all(Kind::ALL.iter().copied().map(list));
        let (lists, mutating) = futures::join!(lists, mutating_policies::read(reader));
        let (mut snapshot, _) = shared.into_inner().expect("no holder panics");
        snapshot.index.context.gates.set_mutating_policies(mutating.ok());
        snapshot.index.context.kubectl = reader.kubectl().clone();
        snapshot.index.context.kubernetes_version = Some(version);

        if let [Err(error), Err(_)] = [&lists[Kind::Pod as usize], &lists[Kind::Job as usize]] {
            return Err(error.clone());
        }
        for (kind, list) in Kind::ALL.iter().zip(lists) {
            match list {
                Ok(()) => snapshot.index.context.set_coverage(*kind, Coverage::Complete),
                Err(error) => {
                    snapshot.index.forget(*kind);
                    snapshot.blind_spots.push(BlindSpot {
                        kind: kind.to_string(),
                        object: None,
                        reason: error.to_string(),
                    });
                }
            }
        }
        Ok(snapshot)
    }

    /// Adds the kinds that are not watched. Returns the number of objects in scope, by kind.
    pub async fn add_inventory(
        &mut self,
        reader: &Reader,
        criteria: &Criteria,
        mut lists: Lists,
    ) -> Result<BTreeMap<String, usize>, Error> {
        let wanted = lists.ask(&self.index, criteria, reader.now());
        let Round { inventory, healthy_pods, blind_spots, counts, .. } = lists.complete(reader, wanted).await?;
        self.index.put_inventory(inventory, healthy_pods.into_iter().map(Box::new));
        self.blind_spots.extend(blind_spots);
        Ok(counts)
    }

    /// Makes the reads that the diagnosis asks for, and then, if `probe` is set, the dry runs.
    pub async fn look_up(&mut self, reader: &Reader, criteria: &Criteria, now: Time, probe: bool) {
        // One read can lead to another: first the Pod's Job, and then its Node.
        for probing in [false, false].into_iter().chain(probe.then_some(true)) {
            let wants = self
                .diagnoses(criteria, now)
                .flat_map(|(case, diagnosis)| diagnosis.wants.into_iter().map(|want| (case.key.to_owned(), want)));
            let wants: Vec<_> = wants.filter(|(_, want)| want.is_probe() == probing).collect();
            for (asker, want) in wants {
                match lookup::answer(reader, &want).await {
                    Ok(Some(answer)) => self.index.record(&asker, answer, now),
                    Ok(None) => {}
                    Err(error) => {
                        let object = want.object().clone();
                        self.blind_spots.push(BlindSpot {
                            kind: object.kind.clone(),
                            object: Some(object),
                            reason: error.to_string(),
                        });
                    }
                }
            }
        }
    }

    /// The most severe findings come first, and among those the oldest.
    pub fn report(&self, criteria: &Criteria, catalogue: &Catalogue, now: Time) -> Report {
        self.report_showing(criteria, catalogue, now, |_, _| {})
    }

    /// As [`Self::report`], and shows each family's diagnosis to `see`.
    pub fn report_showing(
        &self,
        criteria: &Criteria,
        catalogue: &Catalogue,
        now: Time,
        mut see: impl FnMut(Case<'_>, &Diagnosis),
    ) -> Report {
        let diagnoses = self.diagnoses(criteria, now).inspect(|(case, diagnosis)| see(*case, diagnosis));
        let mut findings: Vec<Finding> = diagnoses.flat_map(|(_, diagnosis)| diagnosis.findings).collect();
        findings.iter_mut().for_each(|finding| finding.known_issues = catalogue.matching(&(&*finding).into()));
        findings.sort_by(|a, b| (b.severity, a.stuck_since, &a.object).cmp(&(a.severity, b.stuck_since, &b.object)));
        let mut blind_spots: Vec<_> = self.blind_spots.iter().chain(self.index.context.unreadable()).cloned().collect();
        blind_spots.sort();
        blind_spots.dedup();
        Report { findings, blind_spots }
    }

    fn diagnoses<'a>(&'a self, criteria: &'a Criteria, now: Time) -> impl Iterator<Item = (Case<'a>, Diagnosis)> {
        self.index.keys().filter_map(move |key| self.index.case(key, criteria, now)).map(|case| (case, diagnose(case)))
    }
}
