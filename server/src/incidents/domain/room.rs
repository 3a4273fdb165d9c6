//! How many more findings and incidents a cluster may open.

use std::collections::HashMap;

use unstick_core::cause::Cause;

use crate::settings::Ingest;

/// So many findings of each known cause are taken even past the limits, so that one flood hides no other trouble.
const RESERVED: i64 = 100;
/// Times the limit on findings. Past that, only the collector counts them.
const MOST_TRUNCATED: i64 = 10;

pub struct Room {
    max_findings: i64,
    max_incidents: i64,
    findings: i64,
    incidents: i64,
    findings_by_cause: HashMap<String, i64>,
    pub truncated: i64,
}

impl Room {
    /// `open` has each cause with its incidents and its findings.
    pub fn new(
        &Ingest { max_findings, max_incidents, .. }: &Ingest,
        open: Vec<(String, i64, i64)>,
        truncated: i64,
    ) -> Self {
        Self {
            max_findings,
            max_incidents,
            findings: open.iter().map(|(.., findings)| findings).sum(),
            incidents: open.iter().map(|(_, incidents, _)| incidents).sum(),
            findings_by_cause: open.into_iter().map(|(cause, _, findings)| (cause, findings)).collect(),
            truncated,
        }
    }

    /// The error names the limit.
    pub fn take(&mut self, cause: &Cause, opens_finding: bool, opens_incident: bool) -> Result<(), String> {
        let of_cause = self.findings_by_cause.entry(cause.to_string()).or_default();
        if !cause.is_known() || *of_cause >= RESERVED {
            if opens_finding && self.findings >= self.max_findings {
                return Err(format!(
                    "the cluster is at its limit of {} open findings (UNSTICK_MAX_FINDINGS)",
                    self.max_findings
                ));
            }
            if opens_incident && self.incidents >= self.max_incidents {
                return Err(format!(
                    "the cluster is at its limit of {} open incidents (UNSTICK_MAX_INCIDENTS)",
                    self.max_incidents
                ));
            }
        }
        *of_cause += i64::from(opens_finding || opens_incident);
        self.findings += i64::from(opens_finding);
        self.incidents += i64::from(opens_incident);
        Ok(())
    }

    pub fn take_truncated(&mut self) -> bool {
        let has_room = self.truncated < self.max_findings.saturating_mul(MOST_TRUNCATED);
        self.truncated += i64::from(has_room);
        has_room
    }
}
