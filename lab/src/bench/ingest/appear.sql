-- The rows that the server writes for a batch of new findings. Each is made here from its seed, and not sent.
\set batch :batch + 1
BEGIN;
UPDATE clusters c SET last_batch = last_batch + 1 FROM seeds s WHERE s.uid = 'seed-' || :client_id AND c.id = s.cluster_id
RETURNING s.cluster_id AS cluster, s.incident_id AS incident \gset
WITH opened AS (
    INSERT INTO findings (id, cluster_id, incident_id, uid, cause, severity, stuck_since, circumstances, minor, report)
    SELECT (to_hex((extract(epoch FROM clock_timestamp()) * 1e8)::bigint) || left(replace(new.uid, '-', ''), 17))::uuid,
           cluster_id, incident_id, new.uid, cause, severity, now(), circumstances, minor, replace(text, s.uid, new.uid)::jsonb
    FROM seeds s, (SELECT md5(concat_ws('/', :client_id::int, :batch::int, n))::uuid::text AS uid FROM generate_series(1, :size::int) n OFFSET 0) new
    WHERE incident_id = :incident RETURNING id)
INSERT INTO audit (actor, action, subject, cluster_id, detail)
SELECT 'pgbench', 'findings.observed', :cluster, :cluster, jsonb_build_object('opened', array_agg(id)) FROM opened;
WITH moved AS (UPDATE incidents SET findings = findings + :size, open_findings = open_findings + :size WHERE id = :incident RETURNING *)
INSERT INTO audit (actor, action, subject, cluster_id, detail)
SELECT 'pgbench', 'incident.changed', id, cluster_id, jsonb_build_object('open_findings', open_findings) FROM moved;
COMMIT;
