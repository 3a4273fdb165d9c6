CREATE TABLE principals (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('viewer', 'operator', 'approver', 'admin')),
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX principals_name ON principals (lower(name));

CREATE TABLE clusters (
    id uuid PRIMARY KEY,
    name text NOT NULL UNIQUE,
    labels jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    enrolled_at timestamptz,
    -- The collector's last word on its versions, permissions and blind spots.
    status jsonb NOT NULL DEFAULT '{}',
    last_seen_at timestamptz,
    stale_at timestamptz,
    -- Null unless the collector has been watching without a break since then.
    observing_since timestamptz,
    -- The one live session. Once the lease is over, another collector may replace it.
    session_id uuid,
    session_instance uuid,
    session_lease_until timestamptz,
    session_patience interval,
    last_batch bigint NOT NULL DEFAULT 0
);

CREATE TABLE tokens (
    sha256 bytea PRIMARY KEY,
    principal_id uuid REFERENCES principals,
    cluster_id uuid REFERENCES clusters,
    created_at timestamptz NOT NULL DEFAULT now(),
    CHECK ((principal_id IS NULL) <> (cluster_id IS NULL))
);

CREATE TABLE cluster_versions (
    cluster_id uuid NOT NULL REFERENCES clusters,
    since timestamptz NOT NULL,
    version text NOT NULL,
    PRIMARY KEY (cluster_id, since)
);

-- The last totals of each collector instance, from which the next heartbeat's increase is worked out.
CREATE TABLE collector_totals (
    cluster_id uuid NOT NULL REFERENCES clusters,
    instance uuid NOT NULL,
    totals jsonb NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (cluster_id, instance)
);

-- The denominators of rates. The row with no kubelet version is the cluster's own.
CREATE TABLE exposure (
    cluster_id uuid NOT NULL REFERENCES clusters,
    hour timestamptz NOT NULL,
    kubernetes_version text NOT NULL,
    kubelet_version text NOT NULL,
    runtime_version text NOT NULL,
    finished_batch_pods bigint NOT NULL,
    deleted_pods bigint NOT NULL,
    seconds_observed bigint NOT NULL,
    node_seconds bigint NOT NULL,
    PRIMARY KEY (cluster_id, hour, kubernetes_version, kubelet_version, runtime_version)
);

CREATE TYPE severity AS ENUM ('low', 'medium', 'high');

CREATE TABLE incidents (
    id uuid PRIMARY KEY,
    cluster_id uuid NOT NULL REFERENCES clusters,
    cause text NOT NULL,
    -- Empty where the cause has none.
    culprit text NOT NULL,
    state text NOT NULL CHECK (state IN ('open', 'resolved', 'superseded')),
    severity severity NOT NULL,
    kubernetes_version text,
    minor text,
    findings bigint NOT NULL DEFAULT 0,
    open_findings bigint NOT NULL DEFAULT 0,
    opened_at timestamptz NOT NULL DEFAULT now(),
    resolved_at timestamptz
);
CREATE UNIQUE INDEX incidents_one_open ON incidents (cluster_id, cause, culprit) WHERE state = 'open';
CREATE INDEX incidents_open ON incidents (id) WHERE state = 'open';
CREATE INDEX incidents_by_cluster ON incidents (cluster_id, id);
CREATE INDEX incidents_by_cause ON incidents (cause, id);

CREATE TABLE findings (
    id uuid PRIMARY KEY,
    cluster_id uuid NOT NULL REFERENCES clusters,
    incident_id uuid NOT NULL REFERENCES incidents,
    uid text NOT NULL,
    cause text NOT NULL,
    severity severity NOT NULL,
    -- These keep what was first reported, whatever is upgraded later.
    stuck_since timestamptz NOT NULL,
    kubernetes_version text,
    minor text,
    kubelet_version text,
    runtime_version text,
    backlog boolean NOT NULL,
    opened_at timestamptz NOT NULL DEFAULT now(),
    resolved_at timestamptz,
    -- The collector's latest report, whole, with any fields that this server does not know.
    report jsonb NOT NULL
);
CREATE UNIQUE INDEX findings_one_open ON findings (cluster_id, uid) WHERE resolved_at IS NULL;
CREATE INDEX findings_by_root ON findings (cluster_id, uid, resolved_at);
CREATE INDEX findings_by_incident ON findings (incident_id, id);
CREATE INDEX findings_open ON findings (id) WHERE resolved_at IS NULL;
CREATE INDEX findings_open_by_incident ON findings (incident_id, severity, id) WHERE resolved_at IS NULL;

CREATE TABLE remediations (
    id uuid PRIMARY KEY,
    state text NOT NULL
        CHECK (state IN ('pending', 'approved', 'running', 'succeeded', 'failed', 'rejected', 'expired', 'cancelled')),
    remedy text NOT NULL,
    risk text NOT NULL CHECK (risk IN ('low', 'high')),
    reason text NOT NULL,
    plan_digest text NOT NULL,
    skipped jsonb NOT NULL,
    approvals_needed integer NOT NULL CHECK (approvals_needed > 0),
    requested_by uuid NOT NULL REFERENCES principals,
    requested_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX remediations_live ON remediations (expires_at) WHERE state IN ('pending', 'approved', 'running');

CREATE TABLE approvals (
    remediation_id uuid NOT NULL REFERENCES remediations,
    principal_id uuid NOT NULL REFERENCES principals,
    at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (remediation_id, principal_id)
);

CREATE TABLE targets (
    id uuid PRIMARY KEY,
    remediation_id uuid NOT NULL REFERENCES remediations,
    cluster_id uuid NOT NULL REFERENCES clusters,
    finding_id uuid NOT NULL REFERENCES findings,
    object jsonb NOT NULL,
    risk text NOT NULL CHECK (risk IN ('low', 'high')),
    risk_reason text NOT NULL,
    state text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'claimed', 'written', 'done')),
    outcome text CHECK (outcome IN ('freed', 'gone', 'refused', 'failed', 'still-stuck', 'not-run')),
    detail text NOT NULL DEFAULT '',
    action_id uuid,
    claims integer NOT NULL DEFAULT 0,
    -- Claimed: the end of the lease. Written: when the object should have been seen free.
    deadline timestamptz,
    CHECK ((state = 'done') = (outcome IS NOT NULL))
);
CREATE UNIQUE INDEX targets_one_live ON targets (cluster_id, (object ->> 'uid')) WHERE state <> 'done';
CREATE INDEX targets_by_remediation ON targets (remediation_id, state);
CREATE INDEX targets_by_finding ON targets (finding_id);
CREATE INDEX targets_by_deadline ON targets (deadline) WHERE deadline IS NOT NULL;

-- The one definition of what may be handed to a collector.
CREATE VIEW claimable_targets AS
SELECT t.id, t.cluster_id, t.remediation_id
FROM targets t JOIN remediations r ON r.id = t.remediation_id
WHERE r.state IN ('approved', 'running') AND r.expires_at > statement_timestamp()
  AND t.state <> 'done' AND (t.state = 'queued' OR (t.state = 'claimed' AND t.deadline <= now() AND t.claims < 10));

CREATE TABLE audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    action text NOT NULL,
    subject uuid NOT NULL,
    cluster_id uuid REFERENCES clusters,
    detail jsonb NOT NULL
);
CREATE INDEX audit_by_subject ON audit (subject, id);
CREATE INDEX audit_by_cluster ON audit (cluster_id, id);

CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the audit log is append-only';
END
$$;
CREATE TRIGGER audit_is_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();
