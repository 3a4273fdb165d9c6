-- The rows that the server writes when a batch of findings clears.
\set batch :batch + 1
BEGIN;
UPDATE clusters c SET last_batch = last_batch + 1 FROM seeds s WHERE s.uid = 'seed-' || :client_id AND c.id = s.cluster_id
RETURNING s.cluster_id AS cluster, s.incident_id AS incident \gset
WITH cleared AS (
    UPDATE findings SET resolved_at = now() WHERE id = ANY (array(
        SELECT (SELECT id FROM findings WHERE cluster_id = :cluster AND uid = md5(concat_ws('/', :client_id::int, :batch::int, n))::uuid::text AND resolved_at IS NULL)
        FROM generate_series(1, :size::int) n))
    RETURNING id)
INSERT INTO audit (actor, action, subject, cluster_id, detail)
SELECT 'pgbench', 'findings.observed', :cluster, :cluster, jsonb_build_object('cleared', array_agg(id)) FROM cleared;
WITH moved AS (UPDATE incidents SET open_findings = open_findings - :size WHERE id = :incident RETURNING *)
INSERT INTO audit (actor, action, subject, cluster_id, detail)
SELECT 'pgbench', 'incident.changed', id, cluster_id, jsonb_build_object('open_findings', open_findings) FROM moved;
COMMIT;
