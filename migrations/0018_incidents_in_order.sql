-- Postgres reads a branch of a UNION ALL in the order of an index only if the branch has no WHERE of its own. With one,
-- each page of incidents sorted them all.
CREATE OR REPLACE FUNCTION incidents_for(selector jsonb, only_open boolean) RETURNS SETOF incidents LANGUAGE sql STABLE AS $$
SELECT id, cluster_id, cause, culprit, state, severity, kubernetes_version, minor, findings, open_findings, opened_at,
       resolved_at, recurrence_of, acknowledged_by, acknowledged_at, assignee, silenced_until
FROM (
    SELECT false AS is_cut, * FROM incidents
    UNION ALL
    SELECT true, i.id, i.cluster_id, i.cause, i.culprit, CASE WHEN own.open > 0 THEN 'open' ELSE 'resolved' END,
           own.severity, own.kubernetes_version, own.minor, own.findings, own.open, own.opened_at,
           CASE WHEN own.open = 0 THEN own.resolved_at END,
           (SELECT incident_id FROM findings f
            WHERE incident_id = i.recurrence_of AND selects_object(selector, owner_of(f)) LIMIT 1),
           noted.acknowledged_by, noted.acknowledged_at,
           coalesce(t.assignee, i.assignee),
           greatest(i.silenced_until, (SELECT max(silenced_until) FROM scoped_silences z
                                       WHERE (z.cluster_id, z.cause, z.culprit, z.objects)
                                           = (i.cluster_id, i.cause, i.culprit, selector)))
    FROM incidents i LEFT JOIN scoped_triage t ON t.incident_id = i.id AND t.objects = selector,
         LATERAL (SELECT count(*) AS findings, count(*) FILTER (WHERE resolved_at IS NULL) AS open,
                         coalesce(max(severity) FILTER (WHERE resolved_at IS NULL), max(severity)) AS severity,
                         min(circumstances ->> 'kubernetes_version') AS kubernetes_version, min(minor) AS minor,
                         min(opened_at) AS opened_at, max(resolved_at) AS resolved_at,
                         min(opened_at) FILTER (WHERE resolved_at IS NULL) AS open_since
                  FROM findings f WHERE incident_id = i.id AND selects_object(selector, owner_of(f))) own
         -- An acknowledgement is not of what got stuck only afterwards.
         LEFT JOIN LATERAL (SELECT * FROM (VALUES (t.acknowledged_by, t.acknowledged_at), (i.acknowledged_by, i.acknowledged_at))
                                AS given (acknowledged_by, acknowledged_at)
                            WHERE acknowledged_at >= coalesce(own.open_since, '-infinity') ORDER BY 2 LIMIT 1) noted ON true
    WHERE selector IS NOT NULL AND own.findings > 0 AND (NOT only_open OR i.state = 'open')
) either WHERE is_cut = (selector IS NOT NULL)
$$;
