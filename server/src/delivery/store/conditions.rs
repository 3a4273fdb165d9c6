//! What could be alerted on now, as one route sees it.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_core::api::{AlertLabel, AlertStatus, Match, Route};
use uuid::Uuid;

use crate::delivery::domain::{Alert, Condition, IncidentGroup, Unwatched};

/// Causes, each with a culprit.
pub type Keys = BTreeSet<(String, String)>;

/// An incident is judged whole, which is far quicker, unless the destination tells its objects apart.
fn is_by_owner(matching: &Match) -> bool {
    !matching.objects().is_all() || matching.group_by.iter().any(|label| *label != AlertLabel::Cluster)
}

/// Of these keys, or of all. `untold` incidents count although they have been resolved.
pub async fn incidents(
    database: &mut PgConnection,
    route: &Route,
    matching: &Match,
    keys: Option<&Keys>,
    untold: &[Uuid],
) -> sqlx::Result<Vec<Condition>> {
    let (causes, culprits): (Vec<_>, Vec<_>) = keys.into_iter().flatten().cloned().unzip();
    let groups = sqlx::query_scalar!(
        r#"WITH live AS (
             SELECT i.*, c.name AS cluster, (silenced_until > now()) IS TRUE AS silenced
             FROM (SELECT * FROM incidents WHERE $6 AND state = 'open'
                   UNION ALL SELECT i.* FROM unnest($7::text[], $8::text[]) k (cause, culprit), LATERAL (
                       SELECT * FROM incidents WHERE (cause, culprit) = (k.cause, k.culprit) AND state = 'open' OFFSET 0) i
                   UNION ALL SELECT * FROM incidents WHERE id = ANY ($3) AND state <> 'open') i
             JOIN clusters c ON c.id = i.cluster_id
             WHERE NOT c.simulated AND selects($1, c.name, c.labels)
               AND cause <> 'finished-not-cleaned' AND ($4::jsonb -> 'causes' ? cause) IS NOT FALSE),
           shares AS (
             SELECT id, cause, culprit, cluster, '{}'::jsonb AS labels, CASE WHEN NOT silenced THEN severity END AS severity,
                    coalesce(nullif(open_findings, 0), findings) AS objects, acknowledged_at IS NOT NULL AS acknowledged,
                    NULL AS finding
             FROM live i
             WHERE NOT $5 AND (EXISTS (SELECT FROM findings WHERE incident_id = i.id AND resolved_at IS NULL
                                       AND NOT (circumstances -> 'backlog')::boolean)
                               OR ((i.state = 'resolved' OR open_findings = 0) AND EXISTS (SELECT FROM findings WHERE incident_id = i.id
                                                                    AND NOT (circumstances -> 'backlog')::boolean)))
             UNION ALL
             SELECT i.id, i.cause, i.culprit, cluster, own.* FROM live i, LATERAL (
               SELECT alert_labels(o.owner, $4), max(f.severity) FILTER (WHERE is_heard), count(*) FILTER (WHERE is_heard),
                      min(coalesce(greatest(i.acknowledged_at, (
                              SELECT max(t.acknowledged_at) FROM scoped_triage t
                              WHERE t.incident_id = i.id AND selects_object(t.objects, o.owner))), '-infinity'))
                          FILTER (WHERE is_heard) >= min(f.opened_at) FILTER (WHERE is_heard),
                      max(f.id::text)
               FROM findings f, owner_of(f) o (owner), LATERAL (SELECT NOT i.silenced AND NOT EXISTS (
                        SELECT FROM scoped_silences z WHERE (z.cluster_id, z.cause, z.culprit) = (i.cluster_id, i.cause, i.culprit)
                                                        AND selects_object(z.objects, o.owner)) AS is_heard) heard
               WHERE f.incident_id = i.id AND (f.resolved_at IS NULL OR i.state = 'resolved') AND selects_object($4, o.owner)
               GROUP BY 1 HAVING bool_or(NOT (f.circumstances -> 'backlog')::boolean)) own
             WHERE $5)
           SELECT to_jsonb(grouped) || jsonb_build_object('advice', (
                    SELECT report -> 'advice' FROM findings WHERE id = coalesce(finding::uuid, (
                        SELECT id FROM findings WHERE incident_id = incidents[1] ORDER BY id DESC LIMIT 1))))
                AS "group!: Json<IncidentGroup>" FROM (
             SELECT cause, culprit, l.labels, to_jsonb(max(severity) FILTER (WHERE fires)) AS severity,
                    coalesce(array_agg(DISTINCT cluster ORDER BY cluster) FILTER (WHERE fires), '{}') AS clusters,
                    coalesce(array_agg(id ORDER BY id) FILTER (WHERE fires), '{}') AS incidents,
                    coalesce(sum(objects) FILTER (WHERE fires), 0)::bigint AS objects,
                    bool_and(acknowledged) FILTER (WHERE fires) IS TRUE AS acknowledged,
                    min(finding) FILTER (WHERE fires) AS finding
             FROM shares s, LATERAL (
               SELECT severity >= $2::text::severity AS fires,
                      CASE WHEN $4 -> 'group_by' ? 'cluster' THEN s.labels || jsonb_build_object('cluster', cluster)
                           ELSE s.labels END AS labels) l
             GROUP BY cause, culprit, l.labels) grouped"#,
        json!(route.clusters),
        route.min_severity.to_string(),
        untold,
        json!(matching),
        is_by_owner(matching),
        keys.is_none(),
        &causes,
        &culprits,
    );
    let selector = matching.objects();
    Ok(groups.fetch_all(database).await?.into_iter().map(|group| group.0.condition(&selector)).collect())
}

pub async fn unwatched(database: &mut PgConnection, route: &Route, grace: Duration) -> sqlx::Result<Vec<Condition>> {
    sqlx::query_as!(
        Unwatched,
        r#"SELECT id, name, since AS "since!", stale_at <= now() AS "is_stale!",
                greatest(since, v.unbroken_since) + session_patience + make_interval(secs => $2) <= now()
                    AS "is_overdue!"
         FROM clusters c, vigil v, LATERAL (SELECT coalesce(last_observed_at, enrolled_at) AS since) s
         WHERE state_of(c) IN ('stale', 'blind') AND NOT simulated AND selects($1, name, labels)"#,
        json!(route.clusters),
        grace.as_secs_f64(),
    )
    .map(Unwatched::condition)
    .fetch_all(database)
    .await
}

/// An alert also loses its condition when its cluster leaves the route, or its findings move to another incident or team.
/// One goes on while its incident has truncated findings, since it is not known whose those are.
pub async fn ending(
    database: &mut PgConnection,
    matching: &Match,
    Alert { notice: alert, finding, .. }: &Alert,
) -> sqlx::Result<Option<AlertStatus>> {
    sqlx::query!(
        r#"WITH own AS (
               SELECT id, state, (silenced_until > now()) IS TRUE AS is_silenced, EXISTS (
                          SELECT FROM truncated_findings
                          WHERE (cluster_id, cause, culprit) = (i.cluster_id, i.cause, i.culprit)) AS is_truncated
               FROM incidents i WHERE id = ANY ($1))
           SELECT has_cleared
                  AND NOT EXISTS (SELECT FROM own i WHERE state <> 'resolved' AND NOT ($2 AND NOT is_truncated AND (
                      SELECT bool_and(f.resolved_at IS NOT NULL) FROM findings f, owner_of(f) o (owner)
                      WHERE incident_id = i.id AND selects_object($3, o.owner)
                        AND alert_labels(o.owner, $3) = $4::jsonb - 'cluster') IS TRUE))
                  AND NOT EXISTS (SELECT FROM clusters c WHERE id = ANY ($1) AND state_of(c) NOT IN ('live', 'retired'))
                      AS "is_over!",
                  $2 AND has_cleared AND EXISTS (SELECT FROM own WHERE state = 'open' AND is_truncated AND NOT is_silenced)
                      AS "goes_on!"
           FROM (SELECT NOT EXISTS (SELECT FROM findings WHERE id = $5 AND resolved_at IS NULL) AS has_cleared) finding"#,
        &alert.subjects,
        is_by_owner(matching),
        json!(matching),
        json!(alert.labels),
        *finding,
    )
    .map(|row| (!row.goes_on).then_some(if row.is_over { AlertStatus::Resolved } else { AlertStatus::Silenced }))
    .fetch_one(database)
    .await
}
