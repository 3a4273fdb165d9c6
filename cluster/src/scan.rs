//! Judges every family once.

use futures::future::join_all;
use serde::Serialize;
use unstick_core::context::Coverage;
use unstick_core::diagnosis::{Diagnosis, diagnose};
use unstick_core::finding::{BlindSpot, Finding};
use unstick_core::index::Index;
use unstick_core::lookup::Lookup;
use unstick_core::thresholds::Thresholds;
use unstick_core::time::Time;
use unstick_core::view::Kind;

use crate::{Error, Filter, Reader, lookup};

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
}

impl Snapshot {
    /// A kind that cannot be listed becomes a blind spot. It is an error only if neither Pods nor Jobs can.
    pub async fn take(reader: &Reader) -> Result<Self, Error> {
        let mut snapshot = Self::default();
        snapshot.index.context.kubernetes_version = Some(reader.version().await?);
        let index = std::sync::Mutex::new(snapshot.index);
        let put = |object| drop(index.lock().expect("no holder panics").put(object));
        let lists = join_all(Kind::ALL.iter().map(|kind| reader.list(*kind, Filter::default(), put))).await;
        snapshot.index = index.into_inner().expect("no holder panics");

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

    /// Makes the reads that the diagnosis asks for, and then, if `probe` is set, the dry runs.
    pub async fn look_up(&mut self, reader: &Reader, thresholds: &Thresholds, now: Time, probe: bool) {
        for probing in [false].into_iter().chain(probe.then_some(true)) {
            let wants = self.diagnoses(thresholds, now).flat_map(|diagnosis| diagnosis.wants);
            let wants: Vec<Lookup> = wants.filter(|want| matches!(want, Lookup::Probe(_)) == probing).collect();
            for want in wants {
                match lookup::answer(reader, &want).await {
                    Ok(Some(answer)) => self.index.record(answer, now),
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
    pub fn report(&self, thresholds: &Thresholds, now: Time) -> Report {
        let mut findings: Vec<Finding> =
            self.diagnoses(thresholds, now).flat_map(|diagnosis| diagnosis.findings).collect();
        findings.sort_by(|a, b| (b.severity, a.stuck_since, &a.object).cmp(&(a.severity, b.stuck_since, &b.object)));
        let blind_spots = self.blind_spots.iter().chain(self.index.context.unreadable()).cloned().collect();
        Report { findings, blind_spots }
    }

    fn diagnoses<'a>(&'a self, thresholds: &'a Thresholds, now: Time) -> impl Iterator<Item = Diagnosis> {
        self.index.keys().filter_map(move |key| self.index.case(key, thresholds, now)).map(diagnose)
    }
}
