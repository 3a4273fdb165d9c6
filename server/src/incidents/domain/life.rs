//! The life of an incident. Its state follows from its findings, and people add only notes.
//!
//! ```text
//!          its last open finding clears, or its cluster is retired
//!   open ----------------------------------------------------------> resolved
//!    |  ^--------------------- a finding returns ------------------------+
//!    +--> superseded: all its findings have moved to other incidents
//! ```

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use unstick_core::api::{IncidentChange, IncidentState};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub state: IncidentState,
    pub findings: i64,
    pub open_findings: i64,
}

/// By how much a batch of observations moves an incident's counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shift {
    pub findings: i64,
    pub open_findings: i64,
    /// Some of its objects are stuck that are over the cluster's limit, so it does not end.
    pub has_truncated: bool,
}

pub enum IncidentCommand {
    Observe(Shift),
    RetireCluster,
}

#[derive(Clone, Debug, PartialEq)]
pub enum IncidentEvent {
    Opened {
        cause: String,
        culprit: String,
    },
    Changed {
        open_findings: i64,
    },
    Reopened {
        open_findings: i64,
    },
    Resolved,
    Superseded,
    ClusterRetired,
    Acknowledged(bool),
    /// To this principal, or to nobody.
    Assigned(Option<String>),
    Silenced(Option<DateTime<Utc>>),
}

pub fn open(cause: String, culprit: String) -> (Counts, IncidentEvent) {
    (Counts { state: IncidentState::Open, findings: 0, open_findings: 0 }, IncidentEvent::Opened { cause, culprit })
}

pub fn step(before: Counts, command: IncidentCommand) -> (Counts, Option<IncidentEvent>) {
    match command {
        IncidentCommand::Observe(shift) => {
            let (findings, open_findings) =
                (before.findings + shift.findings, before.open_findings + shift.open_findings);
            let (state, event) = match (findings, open_findings) {
                (_, 1..) => (IncidentState::Open, IncidentEvent::Reopened { open_findings }),
                _ if shift.has_truncated && before.state == IncidentState::Open => {
                    (IncidentState::Open, IncidentEvent::Changed { open_findings })
                }
                (1.., _) => (IncidentState::Resolved, IncidentEvent::Resolved),
                _ => (IncidentState::Superseded, IncidentEvent::Superseded),
            };
            let changed = (shift.open_findings != 0).then_some(IncidentEvent::Changed { open_findings });
            (Counts { state, findings, open_findings }, if state == before.state { changed } else { Some(event) })
        }
        IncidentCommand::RetireCluster if before.state == IncidentState::Open => {
            (Counts { state: IncidentState::Resolved, open_findings: 0, ..before }, Some(IncidentEvent::ClusterRetired))
        }
        IncidentCommand::RetireCluster => (before, None),
    }
}

/// What people have noted on an incident.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triage {
    pub is_acknowledged: bool,
    pub assignee: Option<String>,
    pub silenced_until: Option<DateTime<Utc>>,
}

pub fn triage(before: &Triage, change: &IncidentChange) -> (Triage, Vec<IncidentEvent>) {
    let after = Triage {
        is_acknowledged: change.acknowledged.unwrap_or(before.is_acknowledged),
        assignee: change.assignee.clone().unwrap_or_else(|| before.assignee.clone()),
        silenced_until: change.silenced_until.unwrap_or(before.silenced_until),
    };
    // Postgres keeps nothing finer.
    let silence = |triage: &Triage| triage.silenced_until.map(|time| time.timestamp_micros());
    let events = [
        (after.is_acknowledged != before.is_acknowledged).then_some(IncidentEvent::Acknowledged(after.is_acknowledged)),
        (after.assignee != before.assignee).then(|| IncidentEvent::Assigned(after.assignee.clone())),
        (silence(&after) != silence(before)).then_some(IncidentEvent::Silenced(after.silenced_until)),
    ];
    (after, events.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests;
