//! Works out what a batch does to findings and incidents, with no I/O.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use unstick_core::cause::Severity;
use unstick_core::version::Version;
use uuid::Uuid;

use super::observation::{Observed, Report};

/// A cause and a culprit.
pub type IncidentKey = (String, String);

/// What the database holds that bears on a batch.
pub struct Known {
    /// By root UID: the finding that is open, or that cleared recently enough to be reopened.
    pub findings: HashMap<String, KnownFinding>,
    pub open_incidents: HashMap<IncidentKey, Uuid>,
    /// The cluster's versions, each with the time from which it was seen, oldest first.
    pub versions: Vec<(DateTime<Utc>, String)>,
    pub enrolled_at: DateTime<Utc>,
}

#[derive(sqlx::FromRow)]
pub struct KnownFinding {
    pub id: Uuid,
    pub uid: String,
    pub is_open: bool,
    pub report: Value,
    pub incident_id: Uuid,
    pub cause: String,
    pub culprit: String,
}

#[derive(Serialize)]
pub struct FindingRow {
    id: Uuid,
    incident_id: Uuid,
    uid: String,
    cause: String,
    severity: Severity,
    stuck_since: DateTime<Utc>,
    kubernetes_version: Option<String>,
    minor: Option<String>,
    kubelet_version: Option<String>,
    runtime_version: Option<String>,
    backlog: bool,
    report: Value,
}

#[derive(Serialize)]
pub struct NewIncident {
    pub id: Uuid,
    pub cause: String,
    pub culprit: String,
    severity: Severity,
    kubernetes_version: Option<String>,
    minor: Option<String>,
}

/// By how much an incident's counts move.
#[derive(Default, Serialize)]
pub struct Shift {
    id: Uuid,
    findings: i64,
    open_findings: i64,
}

impl Shift {
    pub fn moves_open_findings(&self) -> bool {
        self.open_findings != 0
    }
}

#[derive(Default)]
pub struct Changes {
    pub new_incidents: Vec<NewIncident>,
    pub shifts: BTreeMap<Uuid, Shift>,
    pub rows: Vec<FindingRow>,
    /// Finding ids, by what became of them.
    pub opened: Vec<Uuid>,
    pub changed: Vec<Uuid>,
    pub cleared: Vec<Uuid>,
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
                (Some(before), Some(report)) if before.is_open && before.report == report.whole => {}
                (before, Some(report)) => changes.file(&mut known, before, report),
            }
        }
        changes
    }

    fn file(&mut self, known: &mut Known, before: Option<KnownFinding>, Report { finding, whole }: Report) {
        let kubernetes_version = known.version_at(finding.stuck_since).or(finding.kubernetes_version);
        let minor = kubernetes_version
            .as_deref()
            .and_then(|text| text.parse::<Version>().ok())
            .map(|version| version.minor_name());
        let key = (finding.cause.to_string(), finding.culprit.unwrap_or_default());

        let incident_id = *known.open_incidents.entry(key.clone()).or_insert_with(|| match &before {
            // A finding that returns reopens its incident.
            Some(before) if (&before.cause, &before.culprit) == (&key.0, &key.1) => before.incident_id,
            _ => {
                let (id, (cause, culprit)) = (Uuid::now_v7(), key.clone());
                let (kubernetes_version, minor) = (kubernetes_version.clone(), minor.clone());
                self.new_incidents.push(NewIncident {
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

        let id = before.as_ref().map_or_else(Uuid::now_v7, |before| before.id);
        match before {
            Some(before) if before.is_open => self.changed.push(id),
            _ => self.opened.push(id),
        }
        self.rows.push(FindingRow {
            id,
            incident_id,
            uid: finding.object.uid,
            cause: key.0,
            severity: finding.severity,
            stuck_since: finding.stuck_since,
            kubernetes_version,
            minor,
            kubelet_version: finding.kubelet_version,
            runtime_version: finding.runtime_version,
            backlog: finding.stuck_since < known.enrolled_at,
            report: whole,
        });
    }

    fn shift(&mut self, id: Uuid, findings: i64, open_findings: i64) {
        let shift = self.shifts.entry(id).or_insert(Shift { id, ..Shift::default() });
        shift.findings += findings;
        shift.open_findings += open_findings;
    }
}

impl Known {
    /// A cluster can be upgraded between an object getting stuck and its threshold passing.
    fn version_at(&self, time: DateTime<Utc>) -> Option<String> {
        let in_force = self.versions.iter().rev().find(|(since, _)| *since <= time);
        in_force.or(self.versions.first()).map(|(_, version)| version.clone())
    }
}
