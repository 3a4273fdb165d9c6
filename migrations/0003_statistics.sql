-- The findings that one incident gained on one UTC day in the same circumstances. Statistics are read from here,
-- so they outlive the findings.
CREATE TABLE tallies (
    day date NOT NULL,
    incident_id uuid NOT NULL,
    -- Of the circumstances, which can be too long for an index.
    digest bytea NOT NULL,
    cluster_id uuid NOT NULL,
    circumstances jsonb NOT NULL,
    open bigint NOT NULL,
    -- The sum of the times since which those are stuck, in Unix seconds.
    open_since bigint NOT NULL,
    freed bigint NOT NULL,
    seconds_to_free bigint NOT NULL,
    PRIMARY KEY (day, incident_id, digest)
);
CREATE INDEX tallies_by_cluster ON tallies (cluster_id, day);

-- A cluster's clock may run ahead of the server's.
CREATE FUNCTION tally_of(stuck_since timestamptz, opened_at timestamptz, resolved_at timestamptz)
RETURNS TABLE (day date, open bigint, open_since bigint, freed bigint, seconds_to_free bigint) LANGUAGE sql STABLE AS $$
    SELECT (opened_at AT TIME ZONE 'UTC')::date,
           (resolved_at IS NULL)::int::bigint, CASE WHEN resolved_at IS NULL THEN began ELSE 0 END,
           (resolved_at IS NOT NULL)::int::bigint, greatest(floor(extract(epoch FROM resolved_at))::bigint - began, 0)
    FROM (SELECT floor(extract(epoch FROM least(stuck_since, opened_at)))::bigint AS began) stuck
$$;

-- Adds the rows named changed, or with the argument -1 takes them away.
CREATE FUNCTION keep_tallies() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    sign bigint := TG_ARGV[0];
BEGIN
    INSERT INTO tallies AS t
    SELECT day, incident_id, sha256(convert_to(circumstances::text, 'UTF8')), cluster_id, circumstances,
           sign * sum(open), sign * sum(open_since), sign * sum(freed), sign * sum(seconds_to_free)
    FROM changed, tally_of(stuck_since, opened_at, resolved_at) GROUP BY day, incident_id, cluster_id, circumstances
    ON CONFLICT (day, incident_id, digest) DO UPDATE SET
        open = t.open + excluded.open, open_since = t.open_since + excluded.open_since,
        freed = t.freed + excluded.freed, seconds_to_free = t.seconds_to_free + excluded.seconds_to_free;
    RETURN NULL;
END
$$;
CREATE TRIGGER tally_inserted AFTER INSERT ON findings REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION keep_tallies('1');
CREATE TRIGGER tally_updated AFTER UPDATE ON findings REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION keep_tallies('1');
CREATE TRIGGER untally_updated AFTER UPDATE ON findings REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION keep_tallies('-1');

-- One row. Before this midnight, findings may be gone and exposure is kept by the day.
CREATE TABLE pruning (horizon timestamptz NOT NULL);
INSERT INTO pruning VALUES ('epoch');

-- The usual questions about a large fleet, answered ahead of time.
CREATE TABLE ready_answers (
    question text PRIMARY KEY,
    answer text,
    worked_out_at timestamptz NOT NULL DEFAULT 'epoch'
);

CREATE TABLE report_schedules (
    id uuid PRIMARY KEY,
    name text NOT NULL UNIQUE,
    cron text NOT NULL,
    time_zone text NOT NULL,
    clusters jsonb NOT NULL,
    period jsonb,
    -- It moves on in the transaction that stores the report, so each run is made once.
    next_run_at timestamptz NOT NULL,
    last_run_at timestamptz,
    created_by uuid NOT NULL REFERENCES principals,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE reports (
    id uuid PRIMARY KEY,
    schedule_id uuid,
    cluster_ids uuid[] NOT NULL,
    created_at timestamptz NOT NULL,
    summary jsonb NOT NULL,
    content jsonb NOT NULL
);
