//! What could be alerted on now, and what a destination must be told of it.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use unstick_analysis::wording::{count, some};
use unstick_core::api::{AlertStatus, Notice, ObjectSelector, Topic};
use unstick_core::cause::{Cause, Severity};
use unstick_core::finding::Advice;
use unstick_core::time::stamp;
use uuid::Uuid;

use crate::digest::digest;
use crate::events::domain::notice::{self, MOST_NAMED};

pub struct Condition {
    pub notice: Notice,
    /// Changes when it reaches or leaves a cluster.
    pub digest: String,
    pub state: AlertState,
    /// One of its open findings, where objects are told apart.
    pub finding: Option<Uuid>,
}

pub enum AlertState {
    Firing,
    /// It is there, but silenced or below the route's severity.
    Muted,
    /// Too early to say. An alert that fires goes on, and none begins.
    Pending,
}

/// An alert that a destination takes to be firing.
pub struct Alert {
    pub notice: Notice,
    pub told_digest: String,
    pub may_update: bool,
    /// It has reached or left a cluster since it was told of.
    pub is_behind: bool,
    pub finding: Option<Uuid>,
}

/// Of the incidents that share a cause, a culprit and labels, the ones that are neither silenced nor too slight.
#[derive(Deserialize)]
pub struct IncidentGroup {
    cause: String,
    culprit: String,
    labels: BTreeMap<String, String>,
    acknowledged: bool,
    severity: Option<Severity>,
    clusters: Vec<String>,
    incidents: Vec<Uuid>,
    objects: i64,
    advice: Option<Advice>,
    finding: Option<Uuid>,
}

impl IncidentGroup {
    /// `selector` is that of the destination.
    pub fn condition(self, selector: &ObjectSelector) -> Condition {
        let Self {
            cause,
            culprit,
            labels,
            acknowledged,
            severity,
            mut clusters,
            mut incidents,
            objects,
            advice,
            finding,
        } = self;
        // Two teams' destinations can share a receiver, and must not share an alert there.
        let key = match labels.is_empty() && selector.is_all() {
            true => digest(&(&cause, &culprit)),
            false => digest(&(&cause, &culprit, &labels, selector)),
        };
        let key = format!("incident-{}", &key["sha256:".len()..][..16]);
        let culprit = Some(culprit).filter(|culprit| !culprit.is_empty());
        let whose = labels.iter().map(|(name, value)| format!(", {name} {value}"));
        let title: String =
            [cause.clone()].into_iter().chain(culprit.iter().map(|name| format!(" ({name})"))).chain(whose).collect();

        let (Advice { summary, fix, avoid, .. }, digest) = (advice.unwrap_or_default(), digest(&clusters));
        let extent = format!(
            "{} stuck in {}: {}.",
            count(objects, "object"),
            count(clusters.len(), "cluster"),
            some(&clusters, 10)
        );
        clusters.truncate(MOST_NAMED);
        incidents.truncate(MOST_NAMED);
        let notice = Notice {
            severity: severity.unwrap_or(Severity::Low),
            clusters,
            subjects: incidents,
            cause: Some(Cause::from(cause)),
            culprit,
            labels,
            acknowledged,
            ..notice::new(Topic::Incident, key, &title, [extent, summary, fix, avoid])
        };
        Condition {
            notice,
            digest,
            finding,
            state: if severity.is_some() { AlertState::Firing } else { AlertState::Muted },
        }
    }
}

/// A cluster that is stale or blind.
pub struct Unwatched {
    pub id: Uuid,
    pub name: String,
    pub since: DateTime<Utc>,
    pub is_stale: bool,
    pub is_overdue: bool,
}

impl Unwatched {
    pub fn condition(self) -> Condition {
        let Self { id, name, since, is_stale, is_overdue } = self;
        let why = if is_stale { "Its collector is silent" } else { "Its collector cannot list Pods and Jobs" };
        let text =
            [format!("{why}. Nothing is known of it since {}, and its findings stay as they were.", stamp(since))];
        let notice = notice::new(
            Topic::StaleCluster,
            format!("stale-cluster-{id}"),
            &format!("Cluster {name} is not watched"),
            text,
        );
        Condition {
            notice: Notice { severity: Severity::Medium, clusters: vec![name], subjects: vec![id], ..notice },
            digest: String::new(),
            finding: None,
            state: if is_overdue { AlertState::Firing } else { AlertState::Pending },
        }
    }
}

/// The alert as it is now, with a status if the destination must be told. `None` if nothing in it has changed.
pub fn follow(mut now: Notice, digest: &str, alert: Option<Alert>, wants_acknowledgement: bool) -> Option<Notice> {
    let mut status = Some(AlertStatus::Firing);
    if let Some(Alert { notice: before, told_digest, may_update, is_behind, .. }) = alert {
        now.since = before.since;
        // It falls only as a cluster leaves, or it would swing with every Pod.
        if now.clusters == before.clusters {
            now.severity = now.severity.max(before.severity);
        }
        now.previous_severity = Some(before.severity).filter(|before| *before != now.severity);
        let is_acknowledgement = wants_acknowledgement && now.acknowledged && !before.acknowledged;
        let is_news = is_acknowledgement || now.previous_severity.is_some() || (may_update && digest != told_digest);
        status = is_news.then_some(AlertStatus::Updated);
        if !is_news
            && is_behind == (digest != told_digest)
            && (&now.clusters, &now.text, &now.subjects, now.acknowledged)
                == (&before.clusters, &before.text, &before.subjects, before.acknowledged)
        {
            return None;
        }
    }
    Some(Notice { status, ..now })
}
