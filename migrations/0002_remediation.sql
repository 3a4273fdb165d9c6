CREATE TABLE approval_rules (
    id uuid PRIMARY KEY,
    rule jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX approval_rules_name ON approval_rules ((rule ->> 'name'));

-- The subject is a remediation or a policy.
CREATE TABLE approvals (
    subject uuid NOT NULL,
    principal_id uuid NOT NULL REFERENCES principals,
    reason text,
    at timestamptz NOT NULL DEFAULT now(),
    counts_as uuid[] NOT NULL,
    PRIMARY KEY (subject, principal_id)
);

-- What the API shows of a subject's review. Comments are kept in the audit log alone.
CREATE FUNCTION approvals_of(uuid) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT coalesce(jsonb_agg(jsonb_build_object('principal', p.name, 'at', a.at, 'reason', a.reason) ORDER BY a.at), '[]')
        FROM approvals a JOIN principals p ON p.id = a.principal_id WHERE a.subject = $1);
CREATE FUNCTION comments_on(uuid) RETURNS jsonb LANGUAGE sql STABLE
RETURN (SELECT coalesce(jsonb_agg(jsonb_build_object('author', actor, 'at', at, 'text', detail -> 'text') ORDER BY id), '[]')
        FROM audit WHERE subject = $1 AND action = 'comment.added');

CREATE TABLE freezes (
    id uuid PRIMARY KEY,
    clusters jsonb NOT NULL,
    reason text NOT NULL,
    -- Null where the server has frozen the fleet after a restore.
    created_by uuid REFERENCES principals,
    created_at timestamptz NOT NULL DEFAULT now(),
    until timestamptz,
    lifted_at timestamptz
);
CREATE INDEX freezes_unlifted ON freezes (id) WHERE lifted_at IS NULL;

-- Where this data lives. Restoring a dump changes the table's oid or the system identifier. Recovery to a point in
-- time and failover change the timeline. Some hosted databases withhold those two.
CREATE TABLE home (address text NOT NULL);
CREATE FUNCTION current_home() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    system text;
    timeline text;
BEGIN
    BEGIN
        system := (SELECT system_identifier FROM pg_control_system());
        timeline := left(pg_walfile_name(pg_current_wal_lsn()), 8);
    EXCEPTION WHEN OTHERS THEN
        NULL;
    END;
    RETURN concat_ws('/', 'home'::regclass::oid, system, timeline);
END
$$;
INSERT INTO home SELECT current_home();

CREATE VIEW active_freezes AS
SELECT * FROM freezes WHERE lifted_at IS NULL AND (until IS NULL OR until > statement_timestamp());

CREATE VIEW frozen_clusters AS
SELECT c.id, z.reason FROM active_freezes z JOIN clusters c ON selects(z.clusters, c.name, c.labels);

CREATE TABLE policies (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    state text NOT NULL CHECK (state IN ('pending', 'active', 'stopped', 'rejected', 'revoked', 'ended')),
    stop_reason text,
    reason text NOT NULL,
    clusters jsonb NOT NULL,
    ends_at timestamptz NOT NULL,
    end_announced boolean NOT NULL DEFAULT false,
    budget_objects integer NOT NULL CHECK (budget_objects > 0),
    budget_seconds bigint NOT NULL CHECK (budget_seconds > 0),
    standing jsonb,
    retention jsonb,
    incident jsonb,
    plan_digest text NOT NULL,
    requirements jsonb NOT NULL,
    requested_by uuid NOT NULL REFERENCES principals,
    requested_as uuid[] NOT NULL,
    requested_at timestamptz NOT NULL DEFAULT now(),
    -- The last time that it reached its quorum. The budget counts from then.
    approved_at timestamptz,
    CHECK (num_nonnulls(standing, retention, incident) = 1)
);
CREATE UNIQUE INDEX policies_one_live ON policies (name) WHERE state IN ('pending', 'active', 'stopped');

-- A retention policy in one cluster.
CREATE TABLE retention_sweeps (
    policy_id uuid NOT NULL REFERENCES policies,
    cluster_id uuid NOT NULL REFERENCES clusters,
    -- Set anew after each approval of the policy. What fell due before it is backlog,
    -- which people approve apart from the budget.
    started_at timestamptz,
    backlog_seen_at timestamptz,
    summary jsonb,
    reported_at timestamptz,
    PRIMARY KEY (policy_id, cluster_id)
);

CREATE TABLE retention_counts (
    cluster_id uuid NOT NULL REFERENCES clusters,
    namespace text NOT NULL,
    jobs_deleted bigint NOT NULL,
    jobs_delete_failed bigint NOT NULL,
    pods_deleted bigint NOT NULL,
    pods_delete_failed bigint NOT NULL,
    PRIMARY KEY (cluster_id, namespace)
);

CREATE TABLE remediations (
    id uuid PRIMARY KEY,
    state text NOT NULL
        CHECK (state IN ('pending', 'approved', 'running', 'succeeded', 'failed', 'rejected', 'expired', 'cancelled')),
    -- Why it ended early.
    note text,
    remedy text NOT NULL,
    risk text NOT NULL CHECK (risk IN ('low', 'high')),
    reason text NOT NULL,
    rollout jsonb NOT NULL,
    cover jsonb,
    plan_digest text NOT NULL,
    cluster_ids uuid[] NOT NULL,
    incident_ids uuid[] NOT NULL,
    skipped jsonb NOT NULL,
    requirements jsonb NOT NULL CHECK (jsonb_array_length(requirements) > 0),
    policy_id uuid REFERENCES policies,
    unattended boolean NOT NULL CHECK (NOT unattended OR policy_id IS NOT NULL),
    replaces uuid REFERENCES remediations,
    requested_by uuid NOT NULL REFERENCES principals,
    requested_as uuid[] NOT NULL,
    requested_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz NOT NULL,
    halted_at timestamptz
);
CREATE INDEX remediations_live ON remediations (expires_at) WHERE state IN ('pending', 'approved', 'running');
CREATE INDEX remediations_by_policy ON remediations (policy_id, requested_at) WHERE policy_id IS NOT NULL;
CREATE INDEX remediations_halted ON remediations (halted_at) WHERE halted_at IS NOT NULL;
CREATE INDEX remediations_by_incident ON remediations USING gin (incident_ids);

CREATE TABLE targets (
    id uuid PRIMARY KEY,
    remediation_id uuid NOT NULL REFERENCES remediations,
    cluster_id uuid NOT NULL REFERENCES clusters,
    -- Null for what retention deletes. The finding may have been pruned.
    finding_id uuid,
    object jsonb NOT NULL,
    uid text NOT NULL GENERATED ALWAYS AS (object ->> 'uid') STORED,
    write text NOT NULL,
    finalizer text,
    risk text NOT NULL CHECK (risk IN ('low', 'high')),
    risk_reason text NOT NULL,
    dry_run jsonb,
    dry_run_claims integer NOT NULL DEFAULT 0,
    dry_run_deadline timestamptz,
    state text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'claimed', 'written', 'done')),
    outcome text CHECK (outcome IN ('freed', 'gone', 'refused', 'failed', 'still-stuck', 'not-run')),
    detail text NOT NULL DEFAULT '',
    wave integer,
    action_id uuid,
    claims integer NOT NULL DEFAULT 0,
    claimed_at timestamptz,
    -- When a collector first had leave to write. Until then, nothing can have been written.
    begun_at timestamptz CHECK (begun_at IS NULL OR state <> 'queued'),
    -- Claimed: the end of the lease. Written: when the object should have been seen free.
    deadline timestamptz,
    CHECK ((state = 'done') = (outcome IS NOT NULL))
);
CREATE UNIQUE INDEX targets_one_live ON targets (cluster_id, uid) WHERE state <> 'done';
CREATE INDEX targets_by_object ON targets (cluster_id, uid);
CREATE INDEX targets_by_remediation ON targets (remediation_id, state);
CREATE INDEX targets_failed ON targets (remediation_id) WHERE outcome IN ('failed', 'still-stuck');
CREATE INDEX targets_by_finding ON targets (finding_id);
CREATE INDEX targets_by_deadline ON targets (deadline) WHERE deadline IS NOT NULL;

-- Each target as it was just before its write, redacted by the collector.
CREATE TABLE copies (
    target_id uuid PRIMARY KEY REFERENCES targets,
    object jsonb NOT NULL,
    saved_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX copies_by_time ON copies (saved_at);

-- The one definition of what may be written now. Both a claim and the leave to write go by it.
CREATE VIEW writable_targets AS
SELECT t.* FROM targets t JOIN remediations r ON r.id = t.remediation_id
WHERE r.state IN ('approved', 'running') AND r.expires_at > statement_timestamp()
  AND t.state <> 'done' AND t.state <> 'written'
  AND NOT EXISTS (SELECT FROM frozen_clusters z WHERE z.id = t.cluster_id)
  -- A cover ends with its plan at once, and not only at the next sweep.
  AND NOT EXISTS (SELECT FROM policies p JOIN remediations covered ON covered.id = (p.incident ->> 'remediation_id')::uuid
                  WHERE p.id = r.policy_id AND covered.state IN ('cancelled', 'expired'));

CREATE VIEW claimable_targets AS
SELECT * FROM writable_targets WHERE claims < 10 AND (state = 'queued' OR (deadline <= now() AND begun_at IS NOT NULL));

CREATE VIEW previewable_targets AS
SELECT t.* FROM targets t JOIN remediations r ON r.id = t.remediation_id
WHERE r.state = 'pending' AND t.state <> 'done' AND t.dry_run IS NULL AND t.dry_run_claims < 10
  AND (t.dry_run_deadline IS NULL OR t.dry_run_deadline <= now());

CREATE FUNCTION budget_used(policy uuid) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT count(*) FROM policies p JOIN remediations r ON r.policy_id = p.id JOIN targets t ON t.remediation_id = r.id
        WHERE p.id = policy AND r.unattended AND t.outcome IS DISTINCT FROM 'not-run'
          AND r.requested_at >= greatest(p.approved_at, now() - make_interval(secs => p.budget_seconds)));
