CREATE TABLE principals (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('viewer', 'operator', 'approver', 'admin')),
    -- A selector, as the function selects takes it.
    clusters jsonb NOT NULL DEFAULT '{}',
    disabled boolean NOT NULL DEFAULT false,
    -- The issuer and the subject, for a person who has signed on.
    sign_on text[] UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX principals_name ON principals (lower(name));

CREATE TABLE clusters (
    id uuid PRIMARY KEY,
    name text NOT NULL UNIQUE,
    labels jsonb NOT NULL,
    simulated boolean NOT NULL,
    -- Of kube-system. Collectors that share a cluster by namespace have one UID between them.
    uid uuid,
    token_reused_at timestamptz,
    retired_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    enrolled_at timestamptz,
    backlog_told boolean NOT NULL DEFAULT false,
    -- The collector's last word on its versions, permissions and blind spots.
    status jsonb NOT NULL DEFAULT '{}',
    last_seen_at timestamptz,
    stale_at timestamptz,
    -- Null unless the collector has been watching without a break since then.
    observing_since timestamptz,
    last_observed_at timestamptz,
    -- The one live session. Once the lease is over, another collector may replace it.
    session_id uuid,
    session_instance uuid,
    session_lease_until timestamptz,
    session_patience interval,
    last_batch bigint NOT NULL DEFAULT 0
);
CREATE INDEX clusters_by_uid ON clusters (uid);

-- It follows from the clock, so silence makes a cluster stale with no one having to notice.
CREATE FUNCTION state_of(c clusters) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN c.retired_at IS NOT NULL THEN 'retired' WHEN c.enrolled_at IS NULL THEN 'new' WHEN c.stale_at <= now() THEN 'stale'
            WHEN c.observing_since IS NULL THEN 'blind' ELSE 'live' END;

-- Whether a cluster has one of the selector's names, if it lists any, and all of its labels.
CREATE FUNCTION selects(selector jsonb, name text, labels jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN (selector -> 'names' IS NULL OR selector -> 'names' ? name) AND labels @> coalesce(selector -> 'labels', '{}');

CREATE TABLE join_tokens (
    id uuid PRIMARY KEY,
    sha256 bytea NOT NULL UNIQUE,
    labels jsonb NOT NULL,
    max_clusters integer NOT NULL,
    clusters integer NOT NULL DEFAULT 0,
    created_by uuid NOT NULL REFERENCES principals,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,
    revoked_at timestamptz
);

CREATE TABLE tokens (
    id uuid PRIMARY KEY,
    sha256 bytea NOT NULL UNIQUE,
    principal_id uuid REFERENCES principals,
    cluster_id uuid REFERENCES clusters,
    -- Null for the token that the server's own settings give the principal admin, and for a cluster's credential
    -- that came of joining or of rotation.
    created_by uuid REFERENCES principals,
    -- Its principal, its maker, and all that the maker's token counted as.
    counts_as uuid[] NOT NULL,
    is_session boolean NOT NULL DEFAULT false,
    -- The token or session that a session was opened with, and ends with.
    parent_id uuid REFERENCES tokens ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    revoked_at timestamptz,
    CHECK ((principal_id IS NULL) <> (cluster_id IS NULL))
);
CREATE INDEX tokens_by_parent ON tokens (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX tokens_by_cluster ON tokens (cluster_id) WHERE cluster_id IS NOT NULL;

CREATE TABLE idempotency_keys (
    principal_id uuid NOT NULL REFERENCES principals,
    key text NOT NULL,
    request_sha256 bytea NOT NULL,
    -- The id of what the request made.
    subject uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (principal_id, key)
);

CREATE TABLE cluster_versions (
    cluster_id uuid NOT NULL REFERENCES clusters,
    since timestamptz NOT NULL,
    version text NOT NULL,
    PRIMARY KEY (cluster_id, since)
);

-- The times since enrolment in which no collector was watching.
CREATE TABLE cluster_gaps (
    cluster_id uuid NOT NULL REFERENCES clusters,
    since timestamptz NOT NULL,
    until timestamptz NOT NULL,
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
-- Each count is kept twice: under its UTC day for good, and under its hour until that is pruned.
CREATE TABLE exposure (
    cluster_id uuid NOT NULL REFERENCES clusters,
    span text NOT NULL CHECK (span IN ('hour', 'day')),
    start timestamptz NOT NULL,
    kubernetes_version text NOT NULL,
    kubelet_version text NOT NULL,
    runtime_version text NOT NULL,
    finished_batch_pods bigint NOT NULL,
    deleted_pods bigint NOT NULL,
    seconds_observed bigint NOT NULL,
    last_seen timestamptz NOT NULL,
    PRIMARY KEY (span, start, cluster_id, kubernetes_version, kubelet_version, runtime_version)
);
CREATE INDEX exposure_by_cluster ON exposure (cluster_id, span, start);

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
    resolved_at timestamptz,
    recurrence_of uuid REFERENCES incidents ON DELETE SET NULL,
    acknowledged_by uuid REFERENCES principals,
    acknowledged_at timestamptz,
    assignee uuid REFERENCES principals,
    silenced_until timestamptz
);
CREATE INDEX incidents_by_culprit ON incidents (cluster_id, cause, culprit, id);
CREATE UNIQUE INDEX incidents_one_open ON incidents (cluster_id, cause, culprit) WHERE state = 'open';
CREATE INDEX incidents_open ON incidents (id) WHERE state = 'open';
CREATE INDEX incidents_by_cluster ON incidents (cluster_id, id);
CREATE INDEX incidents_by_cause ON incidents (cause, id);
CREATE INDEX incidents_by_forerunner ON incidents (recurrence_of) WHERE recurrence_of IS NOT NULL;
CREATE INDEX incidents_by_end ON incidents (resolved_at) WHERE resolved_at IS NOT NULL;

CREATE TABLE findings (
    id uuid PRIMARY KEY,
    cluster_id uuid NOT NULL REFERENCES clusters,
    incident_id uuid NOT NULL REFERENCES incidents,
    uid text NOT NULL,
    cause text NOT NULL,
    severity severity NOT NULL,
    -- This, and the versions among the circumstances, keep what was first reported, whatever is upgraded later.
    stuck_since timestamptz NOT NULL,
    circumstances jsonb NOT NULL,
    -- The one that it counts under.
    minor text,
    opened_at timestamptz NOT NULL DEFAULT now(),
    resolved_at timestamptz,
    -- The collector's latest report, whole, with any fields that this server does not know.
    report jsonb NOT NULL
);
CREATE UNIQUE INDEX findings_one_open ON findings (cluster_id, uid) WHERE resolved_at IS NULL;
CREATE INDEX findings_by_root ON findings (cluster_id, uid, resolved_at);
CREATE INDEX findings_by_time ON findings (opened_at);
CREATE INDEX findings_by_incident ON findings (incident_id, id);
CREATE INDEX findings_open ON findings (id) WHERE resolved_at IS NULL;
CREATE INDEX findings_open_by_incident ON findings (incident_id, severity, id) WHERE resolved_at IS NULL;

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
CREATE INDEX audit_by_time ON audit (at);
CREATE INDEX audit_by_cluster ON audit (cluster_id, id);

CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the audit log is append-only';
END
$$;
CREATE TRIGGER audit_is_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();
-- Otherwise session_replication_role would switch it off.
ALTER TABLE audit ENABLE ALWAYS TRIGGER audit_is_append_only;
