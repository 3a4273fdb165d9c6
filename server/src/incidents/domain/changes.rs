//! Works out what a batch does to findings and incidents, with no I/O.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use unstick_core::cause::Severity;
use unstick_core::circumstances::Circumstances;
use unstick_core::finding::{Finding, ObjectRef};
use unstick_core::protocol::{OpenFinding, RefusedObservation};
use unstick_core::version::Version;
use uuid::{NoContext, Timestamp, Uuid};

use super::life::{self, Counts, IncidentCommand, IncidentEvent, Shift};
use super::observation::{Observed, Report};
use super::room::Room;

/// Of the objects that wait on a stuck one.
const MOST_SEARCHED: usize = 20;
/// With its kind and namespace. None in Kubernetes is longer.
const LONGEST_TRUNCATED_NAME: usize = 1000;

/// A cause and a culprit.
pub type IncidentKey = (String, String);

/// What the database holds that bears on a batch.
pub struct Known {
    pub cluster: Uuid,
    /// By root UID: the finding that is open, or that cleared recently enough to be reopened.
    pub findings: HashMap<String, KnownFinding>,
    pub open_incidents: HashMap<IncidentKey, Uuid>,
    /// Those incidents, and the findings' own.
    pub incidents: HashMap<Uuid, (IncidentKey, Counts)>,
    pub room: Room,
    /// Of the truncated findings that the batch tells of, and which have been taken away for it.
    pub were_truncated: HashSet<IncidentKey>,
    /// Those of the incidents that have other truncated findings.
    pub still_truncated: HashSet<IncidentKey>,
    /// The cluster's versions, each with the time from which it was seen, oldest first.
    pub versions: Vec<(DateTime<Utc>, String)>,
    /// The times since enrolment in which no collector was counting.
    pub gaps: Vec<(DateTime<Utc>, DateTime<Utc>)>,
    pub enrolled_at: DateTime<Utc>,
    /// Since when its collectors have had their present edition of the rules.
    pub rules_since: Option<DateTime<Utc>>,
    /// By `*.GROUP`, when its collector last could not list a custom API group.
    pub forbidden_until: HashMap<String, DateTime<Utc>>,
    pub simulated_at: Option<DateTime<Utc>>,
}

pub struct KnownFinding {
    pub id: Uuid,
    pub is_open: bool,
    /// Only if the finding is open, and the batch reports it again.
    pub report: Option<Value>,
    pub incident_id: Uuid,
    pub circumstances: Circumstances,
}

#[derive(Serialize)]
pub struct FindingRow {
    id: Uuid,
    cluster_id: Uuid,
    incident_id: Uuid,
    uid: String,
    cause: String,
    severity: Severity,
    stuck_since: DateTime<Utc>,
    circumstances: Circumstances,
    minor: Option<String>,
    owner: Value,
    report: Box<RawValue>,
}

#[derive(Serialize)]
pub struct NewIncident {
    pub id: Uuid,
    cluster_id: Uuid,
    pub cause: String,
    pub culprit: String,
    severity: Severity,
    kubernetes_version: Option<String>,
    minor: Option<String>,
    /// The incident of the same cause that its first finding has left, and whose silence it takes over.
    former: Option<Uuid>,
}

#[derive(Serialize)]
pub struct Truncated {
    uid: String,
    cause: String,
    culprit: String,
    outline: OpenFinding,
}

#[derive(Default)]
pub struct Changes {
    pub new_incidents: Vec<NewIncident>,
    shifts: BTreeMap<Uuid, Shift>,
    /// By incident.
    pub counts: Vec<(Uuid, Counts)>,
    pub events: Vec<(Uuid, IncidentEvent)>,
    pub rows: Vec<FindingRow>,
    /// Finding ids, by what became of them.
    pub opened: Vec<Uuid>,
    pub changed: Vec<Uuid>,
    pub cleared: Vec<Uuid>,
    /// A new finding got stuck after the enrolment, and before a collector could see it.
    pub has_late_backlog: bool,
    /// Those that there was no room for.
    pub refused: Vec<RefusedObservation>,
    pub truncated: Vec<Truncated>,
    /// The number of the cluster's truncated findings afterwards.
    pub over_limit: i64,
}

impl Changes {
    pub fn work_out(mut known: Known, observed: Observed) -> Self {
        let mut changes = Self::default();
        for (uid, report) in observed {
            match (known.findings.remove(&uid), report) {
                (Some(before), None) if before.is_open => {
                    changes.shift(before.incident_id, 0, -1);
                    changes.cleared.push(before.id);
                }
                (_, None) => {}
                (Some(KnownFinding { report: Some(stored), .. }), Some(report)) if report.repeats(&stored) => {}
                (before, Some(report)) => {
                    let (finding, is_new) = (&report.finding, before.as_ref().is_none_or(|before| !before.is_open));
                    let opens_incident = !known.open_incidents.contains_key(&key_of(finding));
                    match known.room.take(&finding.cause, is_new, opens_incident) {
                        Ok(()) => changes.file(&mut known, before, report),
                        Err(reason) => changes.refuse(&mut known, report, is_new, reason),
                    }
                }
            }
        }
        changes.over_limit = known.room.truncated;
        changes.move_incidents(known);
        changes
    }

    /// A finding that is open already stays as it was.
    fn refuse(&mut self, known: &mut Known, Report { index, finding, .. }: Report, is_new: bool, reason: String) {
        self.refused.push(RefusedObservation { index, reason });
        let (key, Finding { object, cause, culprit, confidence, stuck_since, .. }) = (key_of(&finding), *finding);
        let is_small = object.kind.len() + object.namespace.len() + object.name.len() <= LONGEST_TRUNCATED_NAME;
        if is_new && is_small && known.room.take_truncated() {
            let (uid, outline) = (object.uid.clone(), OpenFinding { object, cause, culprit, confidence, stuck_since });
            self.truncated.push(Truncated { uid, cause: key.0.clone(), culprit: key.1.clone(), outline });
            known.still_truncated.insert(key);
        }
    }

    fn file(&mut self, known: &mut Known, before: Option<KnownFinding>, Report { finding, whole, .. }: Report) {
        let circumstances = known.circumstances(&finding, before.as_ref().map(|before| &before.circumstances));
        self.has_late_backlog |= before.is_none() && circumstances.backlog && finding.stuck_since >= known.enrolled_at;
        let version = circumstances.version().and_then(|text| text.parse::<Version>().ok());
        let minor = version.map(|version| version.minor_name());
        let (key, simulated_at) = (incident_key(&circumstances), known.simulated_at);
        let cluster_id = known.cluster;

        let incident_id = *known.open_incidents.entry(key.clone()).or_insert_with(|| match &before {
            // A finding that returns reopens its incident.
            Some(before) if incident_key(&before.circumstances) == key => before.incident_id,
            _ => {
                let (id, (cause, culprit)) = (new_id(simulated_at), key.clone());
                let (kubernetes_version, minor) = (circumstances.kubernetes_version.clone(), minor.clone());
                let left = before.as_ref().filter(|before| before.circumstances.cause == circumstances.cause);
                self.new_incidents.push(NewIncident {
                    cluster_id,
                    former: left.map(|before| before.incident_id),
                    id,
                    cause,
                    culprit,
                    severity: finding.severity,
                    kubernetes_version,
                    minor,
                });
                id
            }
        });
        self.shift(incident_id, 1, 1);
        if let Some(before) = &before {
            self.shift(before.incident_id, -1, -i64::from(before.is_open));
        }

        let id = before.as_ref().map_or_else(|| new_id(simulated_at), |before| before.id);
        match before {
            Some(before) if before.is_open => self.changed.push(id),
            _ => self.opened.push(id),
        }
        self.rows.push(FindingRow {
            owner: owner(&finding),
            cluster_id,
            id,
            incident_id,
            uid: finding.object.uid,
            cause: key.0,
            severity: finding.severity,
            stuck_since: finding.stuck_since,
            circumstances,
            minor,
            report: whole,
        });
    }

    fn shift(&mut self, id: Uuid, findings: i64, open_findings: i64) {
        let shift = self.shifts.entry(id).or_default();
        shift.findings += findings;
        shift.open_findings += open_findings;
    }

    fn move_incidents(&mut self, Known { mut incidents, open_incidents, were_truncated, still_truncated, .. }: Known) {
        for new in &self.new_incidents {
            let (first, opened) = life::open(new.cause.clone(), new.culprit.clone());
            incidents.insert(new.id, ((new.cause.clone(), new.culprit.clone()), first));
            self.events.push((new.id, opened));
        }
        // Its last stuck object may have been one of those.
        were_truncated.iter().filter_map(|key| open_incidents.get(key)).for_each(|id| self.shift(*id, 0, 0));
        for (id, shift) in &self.shifts {
            let (key, before) = &incidents[id];
            let shift = Shift { has_truncated: still_truncated.contains(key), ..*shift };
            let (after, event) = life::step(*before, IncidentCommand::Observe(shift));

            self.counts.push((*id, after));
            self.events.extend(event.map(|event| (*id, event)));
        }
    }
}

/// The little of a finding that scopes, routes, costs and searches go by.
fn owner(Finding { object, team, workload, holds, waiting, .. }: &Finding) -> Value {
    let near = waiting.iter().filter(|waiter| is_near(waiter, object)).take(MOST_SEARCHED);
    let names = [object].into_iter().chain(near).map(|one| one.name.as_str());
    let names = BTreeSet::from_iter(names.chain(workload.as_deref().and_then(|id| id.rsplit('/').next())));
    let mut owner = json!({"namespace": object.home(), "names": Vec::from_iter(names).join(" ")});
    team.iter().for_each(|team| owner["team"] = json!(team));
    workload.iter().for_each(|workload| owner["workload"] = json!(workload));
    if !holds.is_zero() {
        owner["holds"] = json!(holds);
    }
    owner
}

/// Whoever may see the stuck object may know that this one waits on it.
pub fn is_near(waiter: &ObjectRef, stuck: &ObjectRef) -> bool {
    ["", stuck.home()].contains(&waiter.home())
}

pub fn key_of(finding: &Finding) -> IncidentKey {
    (finding.cause.to_string(), finding.culprit.clone().unwrap_or_default())
}

fn incident_key(circumstances: &Circumstances) -> IncidentKey {
    (circumstances.cause.to_string(), circumstances.culprit.clone().unwrap_or_default())
}

/// Lists are in the order of their ids.
fn new_id(simulated_at: Option<DateTime<Utc>>) -> Uuid {
    let at = |time: DateTime<Utc>| Uuid::new_v7(Timestamp::from_unix(NoContext, time.timestamp().unsigned_abs(), 0));
    simulated_at.map_or_else(Uuid::now_v7, at)
}

impl Known {
    /// A finding keeps the versions under which it got stuck.
    fn circumstances(&self, finding: &Finding, first: Option<&Circumstances>) -> Circumstances {
        let (mut now, since) = (Circumstances::from(finding), finding.stuck_since);
        now.kubernetes_version = self.version_at(since).or(now.kubernetes_version);
        let group = finding.object.kind.split_once('.').map(|(_, group)| format!("*.{group}"));
        let forbidden_until = group.and_then(|group| self.forbidden_until.get(&group).copied());
        let unseen_until = self.rules_since.filter(|_| now.edition() > 0).max(forbidden_until);
        // Kubernetes' times are whole seconds.
        now.backlog = since < self.enrolled_at || unseen_until.is_some_and(|time| since.timestamp() < time.timestamp());
        now.watched =
            !now.backlog && !now.is_beyond_batch() && !self.gaps.iter().any(|(from, to)| (*from..*to).contains(&since));
        let Some(first) = first.cloned() else { return now };
        let watched = first.watched && !now.is_beyond_batch();
        Circumstances {
            kubernetes_version: first.kubernetes_version.or(now.kubernetes_version),
            kubelet_version: first.kubelet_version.or(now.kubelet_version),
            runtime_version: first.runtime_version.or(now.runtime_version),
            backlog: first.backlog,
            watched,
            ..now
        }
    }

    /// A cluster can be upgraded between an object getting stuck and its threshold passing.
    fn version_at(&self, time: DateTime<Utc>) -> Option<String> {
        let in_force = self.versions.iter().rev().find(|(since, _)| *since <= time);
        in_force.or(self.versions.first()).map(|(_, version)| version.clone())
    }
}
