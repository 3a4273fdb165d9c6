//! What needs attention now.

use sqlx::PgPool;
use sqlx::types::Json;
use unstick_core::api::Overview;

use crate::error::Result;
use crate::scope::domain::Scope;

pub async fn read(pool: &PgPool, scope: &Scope, most_troubles: i64) -> Result<Overview> {
    let overview = sqlx::query_scalar!(
        r#"WITH own AS (SELECT id, name, labels, simulated, state_of(c) AS state, truncated
                        FROM clusters c WHERE $1::uuid[] IS NULL OR id = ANY ($1)),
         open AS (SELECT i.id, cause, culprit, severity, opened_at, open_findings, name, simulated,
                         (silenced_until > now()) IS TRUE AS is_silenced
                  FROM incidents_for($2, true) i JOIN own c ON c.id = i.cluster_id WHERE i.state = 'open'),
         troubles AS (
             SELECT cause, nullif(culprit, '') AS culprit, max(severity) AS severity, count(*) AS incidents,
                    min(id::text COLLATE "C") AS incident_id, substr(min(id::text || name COLLATE "C"), 37) AS cluster,
                    min(opened_at) AS opened_at, sum(open_findings) AS open_findings, bool_or(simulated) AS simulated
             FROM open WHERE severity > 'low' AND NOT is_silenced GROUP BY cause, culprit)
         SELECT jsonb_build_object(
             'clusters', (SELECT coalesce(jsonb_object_agg(state, count), '{}')
                          FROM (SELECT state, count(*) FROM own GROUP BY 1) s),
             'unwatched_clusters', (SELECT count(*) FROM own WHERE state NOT IN ('live', 'retired')),
             'mislabelled_clusters', array(
                 SELECT name FROM own WHERE state <> 'retired' AND CASE WHEN strpos(labels::text, '=') > 0
                     THEN cardinality(label_pairs(labels)) > (SELECT count(*) FROM jsonb_object_keys(labels)) END
                 ORDER BY name LIMIT 10),
             'silenced_incidents', (SELECT count(*) FROM open WHERE severity > 'low' AND is_silenced),
             'low_incidents', (SELECT count(*) FROM open WHERE severity = 'low'),
             'truncated_findings', (SELECT coalesce(sum(truncated), 0) FROM own),
             'truncated_clusters', array(SELECT name FROM own WHERE truncated > 0 ORDER BY truncated DESC, name LIMIT 10),
             'open_incidents', (SELECT coalesce(sum(incidents), 0) FROM troubles),
             'more_troubles', (SELECT greatest(count(*) - $3::bigint, 0) FROM troubles),
             'troubles', array(SELECT to_jsonb(t) FROM troubles t
                               ORDER BY severity DESC, open_findings DESC, opened_at LIMIT $3),
             'pending_remediations', (SELECT count(*) FROM remediations r
                                      WHERE state = 'pending' AND EXISTS (SELECT FROM targets_for(r.id, $1, $2))),
             'waiting_policies', (SELECT count(*) FROM policies p WHERE state IN ('pending', 'stopped')
                                  AND $2 IS NULL AND ($1 IS NULL OR EXISTS (SELECT FROM own c
                                                             WHERE selects(p.clusters, c.name, c.labels)))),
             'active_freezes', (SELECT count(*) FROM active_freezes z
                                WHERE ($1 IS NULL OR EXISTS (SELECT FROM own c
                                                             WHERE selects(z.clusters, c.name, c.labels)))),
             'simulated', EXISTS (SELECT FROM own WHERE simulated)) AS "overview!: Json<Overview>""#,
        scope.ids(),
        scope.objects(),
        most_troubles,
    );
    Ok(overview.fetch_one(pool).await?.0)
}
