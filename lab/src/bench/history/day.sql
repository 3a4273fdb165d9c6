-- The day that ended $1 days ago: each cluster's exposure, and $2 incidents of 1 to 19 findings, 10 on average.
-- Today's newest fifth are still open. A report holds little more than its object.
WITH watched AS (
    INSERT INTO exposure
    SELECT id, 'day', start, version, CASE WHEN pods > 0 THEN version ELSE '' END,
           CASE WHEN pods > 0 THEN 'containerd://1.7.22' ELSE '' END, pods, pods, 86400, start
    FROM clusters, LATERAL (SELECT status ->> 'kubernetes_version' AS version) v, (VALUES (0), (2000)) p (pods),
         date_trunc('day', now() - make_interval(days => $1), 'UTC') start),
planned AS (
    SELECT (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || left(md5(at::text), 20))::uuid AS id,
           c.id AS cluster_id, cause, 'node/node-' || n AS culprit, at, version, substring(version, 2, 4) AS minor,
           CASE WHEN n % 2 = 0 THEN 1 + n / 2 % 19 ELSE 19 - n / 2 % 19 END AS size,
           CASE WHEN $1 > 0 OR n > $2 / 5 THEN at + interval '1 hour' END AS resolved_at
    FROM generate_series($2 - 1, 0, -1) n,
         LATERAL (SELECT now() - make_interval(days => $1, secs => n * 86400.0 / $2) AS at, hashint4($1 * $2 + n) & 2147483647 AS lot) l,
         LATERAL (SELECT id, status ->> 'kubernetes_version' AS version FROM clusters
                  WHERE name = 'cluster-' || lot % (SELECT count(*) FROM clusters) LIMIT 1) c,
         LATERAL (SELECT (ARRAY['job-finalizer-leaked', 'pod-phase-flip', 'kubelet-termination-stalled', 'node-unreachable',
                                'pod-unschedulable', 'pod-cannot-start', 'sidecar-blocks-completion', 'pod-crash-looping'])
                         [1 + lot / 65536 % 8] AS cause) k),
opened AS (
    INSERT INTO incidents (id, cluster_id, cause, culprit, state, severity, kubernetes_version, minor, findings, open_findings,
                           opened_at, resolved_at)
    SELECT id, cluster_id, cause, culprit, CASE WHEN resolved_at IS NULL THEN 'open' ELSE 'resolved' END, 'medium', version,
           minor, size, CASE WHEN resolved_at IS NULL THEN size ELSE 0 END, at, resolved_at
    FROM planned)
INSERT INTO findings (id, cluster_id, incident_id, uid, cause, severity, stuck_since, circumstances, minor, opened_at, resolved_at, report)
SELECT uid::uuid, cluster_id, id, uid, cause, 'medium', at - interval '10 minutes', circumstances, minor, at, resolved_at, report
FROM (SELECT *, jsonb_build_object('cause', cause, 'culprit', culprit, 'signs', '[]'::jsonb, 'kubernetes_version', version,
                                   'kubelet_version', version, 'runtime_version', 'containerd://1.7.22',
                                   'backlog', false, 'watched', true) AS circumstances,
             jsonb_build_object('object', jsonb_build_object('kind', 'Pod', 'namespace', 'batch', 'name', 'work', 'uid', id),
                                'confidence', 'likely', 'advice', '{"summary": "This finding is simulated."}'::jsonb) AS report
      FROM planned OFFSET 0) p,
     generate_series(1, size) i, LATERAL (SELECT left(id::text, 34) || lpad(to_hex(i), 2, '0') AS uid) u
