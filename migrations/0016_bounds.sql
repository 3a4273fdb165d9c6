-- Each running server, so that after a failover each can say whether its commits are still there.
CREATE TABLE replicas (
    id uuid PRIMARY KEY,
    -- How often it has looked. It remembers the number too.
    looks bigint NOT NULL,
    home text NOT NULL,
    looked_at timestamptz NOT NULL
);
-- When a replica last found the data there.
ALTER TABLE home ADD COLUMN looked_at timestamptz NOT NULL DEFAULT now();

-- Enough of a finding that was over its cluster's limit to count it, keep its incident open, and have it cleared.
CREATE TABLE truncated_findings (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    cluster_id uuid NOT NULL REFERENCES clusters,
    uid text NOT NULL,
    cause text NOT NULL,
    culprit text NOT NULL,
    -- As the protocol's OpenFinding.
    outline jsonb NOT NULL,
    PRIMARY KEY (cluster_id, uid)
);
CREATE INDEX truncated_findings_in_order ON truncated_findings (cluster_id, id);
CREATE INDEX truncated_findings_by_culprit ON truncated_findings (cluster_id, cause, culprit);
ALTER TABLE clusters
    -- The number of its rows there.
    ADD COLUMN over_limit bigint NOT NULL DEFAULT 0,
    -- The stuck objects that no list has. The collector's count includes those rows, and what was refused as invalid.
    ADD COLUMN truncated bigint NOT NULL GENERATED ALWAYS AS (CASE WHEN retired_at IS NULL
        THEN greatest(over_limit, (status #>> '{link,refused_findings}')::bigint) ELSE 0 END) STORED;
CREATE INDEX clusters_truncated ON clusters (name) WHERE truncated > 0;

CREATE INDEX remediations_by_forerunner ON remediations (replaces) WHERE replaces IS NOT NULL;

-- Only the server's pruning sets this, and only for its own transaction.
CREATE OR REPLACE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND current_setting('unstick.prunes_audit', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION 'the audit log is append-only';
END
$$;

CREATE FUNCTION with_name_replaced(selector jsonb, old text, new text) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN jsonb_set(selector, '{names}', ((selector -> 'names') - old - new) || to_jsonb(new));
