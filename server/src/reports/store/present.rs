//! What a report says that is not in the history of findings.

use std::ops::Range;

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use sqlx::types::Json;
use unstick_analysis::report::{Context, Present};
use unstick_core::api::Worst;
use uuid::Uuid;

use crate::database::list::plan_and_fetch;
use crate::scope::domain::Scope;
use crate::statistics::domain::Extent;

pub async fn of(
    database: &mut PgConnection,
    clusters: &[Uuid],
    scope: &Scope,
    period: Extent,
) -> sqlx::Result<Present> {
    let present = sqlx::query_scalar!(
        r#"WITH own AS (SELECT * FROM clusters WHERE id = ANY ($1)),
          troubles AS (
              SELECT cause, nullif(culprit, '') AS culprit, max(severity) AS severity,
                     array_agg(c.name ORDER BY c.name) AS clusters,
                     sum(open_findings) AS open_findings,
                         extract(epoch FROM now() - min(opened_at))::bigint AS seconds_open
              FROM incidents_for($4, true) i JOIN own c ON c.id = i.cluster_id
              WHERE i.state = 'open' AND severity > 'low' AND (silenced_until > now()) IS NOT TRUE
              GROUP BY cause, culprit ORDER BY 3 DESC, 5 DESC),
          unwatched AS (
              SELECT name AS cluster, CASE WHEN enrolled_at IS NULL THEN 'no collector has connected yet'
                                           WHEN stale_at <= now() THEN 'its collector is silent'
                                           ELSE 'its collector cannot list Pods and Jobs' END AS reason
              FROM own WHERE (observing_since IS NULL OR stale_at <= now()) AND retired_at IS NULL ORDER BY name),
          unreadable AS (
              SELECT name AS cluster, 'its collector cannot read all objects of kind '
                  || string_agg(DISTINCT spot ->> 'kind', ', ') AS reason
              FROM own, jsonb_array_elements(status -> 'blind_spots') spot WHERE retired_at IS NULL GROUP BY name
              UNION ALL SELECT name, 'some of its stuck objects are in no list or count, since their findings were refused'
                        FROM clusters c WHERE id = ANY ($1) AND c.truncated > 0
              ORDER BY 1),
          tried AS (
              SELECT coalesce(f.minor, substring(c.status ->> 'kubernetes_version' FROM '\d+\.\d+'), 'unknown')
                  AS minor,
                     r.id, r.remedy, coalesce(outcome_of(t), 'waiting') AS outcome
              FROM remediations r JOIN targets t ON t.remediation_id = r.id JOIN own c ON c.id = t.cluster_id
              LEFT JOIN findings f ON f.id = t.finding_id WHERE r.requested_at >= $2 AND r.requested_at < $3
                AND ($4 IS NULL OR selects_object($4, owner_of(t)))),
          outcomes AS (
              SELECT minor, remedy, jsonb_object_agg(outcome, count) AS targets
              FROM (SELECT minor, remedy, outcome, count(*) FROM tried GROUP BY 1, 2, 3) counted GROUP BY 1, 2),
          remedies AS (SELECT minor, remedy, count(DISTINCT id) AS remediations FROM tried GROUP BY 1, 2)
          SELECT jsonb_build_object(
              'troubles', array(SELECT to_jsonb(troubles) FROM troubles),
              'unwatched', array(SELECT to_jsonb(unwatched) FROM unwatched),
              'unreadable', array(SELECT to_jsonb(unreadable) FROM unreadable),
              'remediations', array(SELECT jsonb_build_array(minor, to_jsonb(remedies) || to_jsonb(outcomes))
                                    FROM remedies JOIN outcomes USING (minor, remedy) ORDER BY remedy),
              'pending_remediations', (SELECT count(*) FROM remediations r
                                       WHERE state = 'pending' AND EXISTS (SELECT FROM targets_for(r.id, $1, $4))),
              'stopped_policies', array(SELECT 'policy ' || name FROM policies p WHERE state = 'stopped' AND $4 IS NULL
                                        AND EXISTS (SELECT FROM own c WHERE selects(p.clusters, c.name, c.labels))
                                            ORDER BY name))
              AS "present!: Json<Present>""#,
        clusters,
        period.since,
        period.until,
        scope.objects(),
    );
    Ok(present.fetch_one(database).await?.0)
}

pub async fn context(
    database: &mut PgConnection,
    clusters: &[Uuid],
    scope: &Scope,
    since: DateTime<Utc>,
) -> sqlx::Result<Context> {
    let mut context = Context::default();
    let retired = sqlx::query!(
        r#"SELECT name, status ->> 'kubernetes_version' AS version, retired_at < $2 AS "is_gone!"
           FROM clusters WHERE id = ANY ($1) AND retired_at IS NOT NULL"#,
        clusters,
        since,
    );
    for cluster in retired.fetch_all(&mut *database).await? {
        match cluster.is_gone {
            true => drop(context.gone.insert(cluster.name)),
            false => drop(context.retired.insert(cluster.name, cluster.version)),
        }
    }
    context.silenced_findings = sqlx::query_scalar!(
        r#"SELECT coalesce(sum(open_findings), 0)::bigint AS "count!" FROM incidents_for($2, true)
         WHERE cluster_id = ANY ($1) AND state = 'open' AND severity > 'low' AND silenced_until > now()"#,
        clusters,
        scope.objects(),
    )
    .fetch_one(database)
    .await?;
    Ok(context)
}

pub async fn worst(
    database: &mut PgConnection,
    clusters: &[Uuid],
    scope: &Scope,
    period: Range<DateTime<Utc>>,
) -> sqlx::Result<Worst> {
    // An incident lasts as long as its findings, and has an index for its end.
    let worst = sqlx::query_scalar!(
        r#"WITH stuck AS (
               SELECT owner_of(f) AS owner, f.resolved_at IS NULL AS is_open,
                      extract(epoch FROM least(f.resolved_at, $3) - greatest(stuck_since, $2)) AS seconds
               FROM incidents i JOIN findings f ON f.incident_id = i.id
               WHERE i.cluster_id = ANY ($1) AND (i.state = 'open' OR i.resolved_at > $2)
                 AND i.cause <> 'finished-not-cleaned' AND f.opened_at < $3
                 AND (f.resolved_at IS NULL OR f.resolved_at > $2)
                 AND ($4::jsonb IS NULL OR selects_object($4, owner_of(f)))),
           costs AS (
               SELECT field, owner ->> field AS name, count(*) AS findings, sum(greatest(seconds, 0))::bigint AS seconds_stuck,
                      sum_holds(owner -> 'holds') FILTER (WHERE is_open) AS holds
               FROM stuck, unnest(ARRAY['team', 'namespace', 'workload']) field WHERE owner ->> field <> '' GROUP BY 1, 2)
           SELECT jsonb_object_agg(kind || 's', array(SELECT to_jsonb(costs) FROM costs WHERE field = kind
                                                      ORDER BY seconds_stuck DESC, name LIMIT 10))
                      AS "worst!: Json<Worst>"
           FROM unnest(ARRAY['team', 'namespace', 'workload']) kind"#,
        clusters,
        period.start,
        period.end,
        scope.objects(),
    );
    Ok(plan_and_fetch(database, worst).await?.remove(0).0)
}
