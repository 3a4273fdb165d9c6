//! The pure function from one family to its findings.
//!
//! Rules read an object and give a [`Lead`]: what is wrong if nothing changes. Admission is weighed
//! against each lead, and one that has outlasted its threshold becomes a finding.

mod admission;
mod advice;
mod case;
pub(crate) mod finalizer;
pub(crate) mod finished;
mod job;
mod lead;
mod report;
mod start;
pub(crate) mod termination;
mod waiting;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use case::Case;
pub(crate) use case::Owner;
pub(crate) use lead::{Lead, Reading, Root};

use crate::finding::Finding;
use crate::lookup::Lookup;
use crate::time::Time;
use crate::view::Pod;

#[derive(Debug, Default, PartialEq)]
pub struct Diagnosis {
    pub findings: Vec<Finding>,
    /// The UIDs of members that are neither stuck nor known to be well: they await a timer or a
    /// read, or cannot be seen. An earlier finding on one of them stays open.
    pub undecided: BTreeSet<String>,
    /// The UIDs of findings that a first probe could still change.
    pub unprobed: BTreeSet<String>,
    /// When the passing of time alone would change this diagnosis.
    pub next_deadline: Option<Time>,
    pub wants: Vec<Lookup>,
}

pub fn diagnose(case: Case<'_>) -> Diagnosis {
    let mut diagnosis = Diagnosis { undecided: case.family.unreadable.clone(), ..Diagnosis::default() };
    let mut pods = job::PodReadings::default();
    for pod in case.family.pods() {
        let reading = read_pod(case, pod);
        pods.note(pod, &reading);
        diagnosis.settle(case, Root::Pod(pod), reading);
    }
    match case.owner() {
        Owner::Job(job) => diagnosis.settle(case, Root::Job(job), job::read(case, job, &pods)),
        Owner::Unknown(job) => drop(diagnosis.undecided.insert(job.uid)),
        Owner::None | Owner::Gone(_) | Owner::Unlisted(_) => {}
    }
    diagnosis
}

fn read_pod<'a>(case: Case<'a>, pod: &'a Pod) -> Reading<'a> {
    finalizer::read(case, pod).unwrap_or_else(|| match pod.metadata.is_deleting() {
        true => termination::read(case, pod),
        false => start::read(pod),
    })
}

impl Diagnosis {
    fn settle<'a>(&mut self, case: Case<'a>, root: Root<'a>, reading: Reading<'a>) {
        let uid = || root.metadata().uid.clone();
        let mut lead = match reading {
            Reading::Well => return,
            Reading::WellUntil(time) => return self.wake_at(time),
            Reading::Unjudged => return self.undecided.extend([uid()]),
            Reading::Suspect(lead) => *lead,
        };
        if !case.is_due(&lead) {
            self.undecided.insert(uid());
            return self.wake_at(case.deadline(&lead));
        }
        if let Owner::Unlisted(job) = case.owner() {
            self.undecided.insert(uid());
            let lookup = Lookup::ConfirmGone(job);
            if !self.wants.contains(&lookup) {
                self.wants.push(lookup);
            }
            return;
        }
        if let Some(probe) = lead.probe.clone() {
            match case.probe_expiry(&probe) {
                Some(expiry) if expiry > case.now => self.wake_at(expiry),
                known => {
                    self.unprobed.extend(known.is_none().then(uid));
                    self.wants.push(Lookup::Probe(probe.clone()));
                }
            }
            admission::weigh(case, &probe, &mut lead);
        }
        self.findings.push(report::finding(case, root, lead));
    }

    fn wake_at(&mut self, time: Time) {
        self.next_deadline = Some(self.next_deadline.map_or(time, |earlier| earlier.min(time)));
    }
}
