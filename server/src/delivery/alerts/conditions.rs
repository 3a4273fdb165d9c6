//! What could be alerted on now, as one route sees it.

use std::time::Duration;

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_analysis::wording::{count, some};
use unstick_core::api::{Notice, Route, Topic};
use unstick_core::cause::{Cause, Severity};
use unstick_core::finding::Advice;
use unstick_core::time::stamp;
use uuid::Uuid;

use crate::delivery::notice::{self, MOST_NAMED};
use crate::digest::digest;

pub struct Condition {
    pub notice: Notice,
    /// Changes when it reaches or leaves a cluster.
    pub digest: String,
    pub state: State,
}

pub enum State {
    Loud,
    /// It is there, but silenced or below the route's severity.
    Quiet,
    /// Too early to say. An alert that fires goes on, and none begins.
    Unsure,
}

/// Of the incidents that share a cause and a culprit, the ones that are loud.
#[derive(sqlx::FromRow)]
struct Kin {
    cause: String,
    culprit: String,
    #[sqlx(json(nullable))]
    severity: Option<Severity>,
    clusters: Vec<String>,
    incidents: Vec<Uuid>,
    objects: i64,
    #[sqlx(json(nullable))]
    advice: Option<Advice>,
}

/// `untold` incidents count even if they have been resolved.
pub async fn incidents(database: &mut PgConnection, route: &Route, untold: &[Uuid]) -> sqlx::Result<Vec<Condition>> {
    let kin: Vec<Kin> = sqlx::query_as(
        "SELECT *, (SELECT report -> 'advice' FROM findings WHERE incident_id = incidents[1] ORDER BY id DESC LIMIT 1) AS advice FROM (
             SELECT cause, culprit, to_jsonb(max(severity) FILTER (WHERE is_loud)) AS severity,
                    coalesce(array_agg(DISTINCT c.name ORDER BY c.name) FILTER (WHERE is_loud), '{}') AS clusters,
                    coalesce(array_agg(i.id ORDER BY i.id) FILTER (WHERE is_loud), '{}') AS incidents,
                    coalesce(sum(coalesce(nullif(open_findings, 0), findings)) FILTER (WHERE is_loud), 0)::bigint AS objects
             FROM incidents i JOIN clusters c ON c.id = i.cluster_id,
                  LATERAL (SELECT (silenced_until > now()) IS NOT TRUE AND severity >= $2::severity AS is_loud) l
             WHERE (i.state = 'open' OR i.id = ANY ($3)) AND NOT c.simulated AND selects($1, c.name, c.labels)
               AND cause <> 'finished-not-cleaned'
               AND (EXISTS (SELECT FROM findings WHERE incident_id = i.id AND resolved_at IS NULL AND NOT (circumstances -> 'backlog')::boolean)
                    OR (i.state = 'resolved' AND EXISTS (SELECT FROM findings WHERE incident_id = i.id AND NOT (circumstances -> 'backlog')::boolean)))
             GROUP BY cause, culprit) kin",
    )
    .bind(Json(&route.clusters))
    .bind(route.min_severity.to_string())
    .bind(untold)
    .fetch_all(database)
    .await?;
    Ok(kin.into_iter().map(Kin::condition).collect())
}

impl Kin {
    fn condition(self) -> Condition {
        let Self { cause, culprit, severity, mut clusters, mut incidents, objects, advice } = self;
        let key = format!("incident-{}", &digest(&(&cause, &culprit))["sha256:".len()..][..16]);
        let culprit = Some(culprit).filter(|culprit| !culprit.is_empty());
        let title = format!("{cause}{}", culprit.as_ref().map(|culprit| format!(" ({culprit})")).unwrap_or_default());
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
            ..notice::new(Topic::Incident, key, &title, [extent, summary, fix, avoid])
        };
        Condition { notice, digest, state: if severity.is_some() { State::Loud } else { State::Quiet } }
    }
}

/// Clusters that are stale or blind.
pub async fn unwatched(database: &mut PgConnection, route: &Route, grace: Duration) -> sqlx::Result<Vec<Condition>> {
    type Row = (Uuid, String, DateTime<Utc>, bool, bool);
    let clusters: Vec<Row> = sqlx::query_as(
        "SELECT id, name, since, stale_at <= now(),
                greatest(since, v.unbroken_since) + session_patience + make_interval(secs => $2) <= now()
         FROM clusters c, vigil v, LATERAL (SELECT coalesce(last_observed_at, enrolled_at) AS since) s
         WHERE state_of(c) IN ('stale', 'blind') AND NOT simulated AND selects($1, name, labels)",
    )
    .bind(Json(&route.clusters))
    .bind(grace.as_secs_f64())
    .fetch_all(database)
    .await?;
    let condition = |(id, name, since, is_stale, is_overdue): Row| {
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
            state: if is_overdue { State::Loud } else { State::Unsure },
        }
    };
    Ok(clusters.into_iter().map(condition).collect())
}

/// An alert also loses its condition when its cluster leaves the route, or its findings move to another incident.
pub async fn are_over(database: &mut PgConnection, subjects: &[Uuid]) -> sqlx::Result<bool> {
    let are_over = sqlx::query_scalar(
        "SELECT NOT EXISTS (SELECT FROM incidents WHERE id = ANY ($1) AND state <> 'resolved')
            AND NOT EXISTS (SELECT FROM clusters c WHERE id = ANY ($1) AND state_of(c) NOT IN ('live', 'retired'))",
    );
    are_over.bind(subjects).fetch_one(database).await
}
