CREATE TABLE destinations (
    id uuid PRIMARY KEY,
    name text NOT NULL UNIQUE,
    -- With its secrets. Only the sender reads it.
    receiver jsonb NOT NULL,
    -- What may be read back of the receiver.
    shown jsonb NOT NULL,
    route jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- One replica at a time sends to it, which keeps its notices in order.
    sender uuid,
    -- The end of the sender's lease, or of the wait after a failure.
    next_attempt_at timestamptz NOT NULL DEFAULT now(),
    failures integer NOT NULL DEFAULT 0,
    last_error text,
    -- Alertmanager forgets an alert that is not sent again.
    repeated_at timestamptz NOT NULL DEFAULT now()
);

CREATE FUNCTION takes(destination destinations, topic text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN CASE WHEN destination.route -> 'topics' <> '[]' THEN destination.route -> 'topics' ? topic
            ELSE destination.shown ->> 'kind' <> 'alertmanager' OR topic IN ('incident', 'stale-cluster') END;

CREATE TABLE outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    destination_id uuid NOT NULL REFERENCES destinations ON DELETE CASCADE,
    notice jsonb NOT NULL,
    state text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'delivered', 'refused')),
    attempts integer NOT NULL DEFAULT 0,
    refusals integer NOT NULL DEFAULT 0,
    last_error text,
    delivered_at timestamptz
);
CREATE INDEX outbox_waiting ON outbox (destination_id, id) WHERE state = 'waiting';
CREATE INDEX outbox_by_destination ON outbox (destination_id, id);
CREATE INDEX outbox_refused ON outbox (destination_id) WHERE state = 'refused';

-- One that a later notice of its key has overtaken must not go out: it would fire an alert that has been resolved.
CREATE VIEW retriable AS
SELECT id, destination_id FROM outbox o WHERE state = 'refused'
  AND NOT EXISTS (SELECT FROM outbox WHERE destination_id = o.destination_id AND id > o.id AND notice -> 'key' = o.notice -> 'key');

-- What each destination takes to be firing.
CREATE TABLE alerts (
    destination_id uuid NOT NULL REFERENCES destinations ON DELETE CASCADE,
    key text NOT NULL,
    -- As things stand.
    notice jsonb NOT NULL,
    -- Of the clusters that it was last told of.
    told_digest text NOT NULL,
    told_at timestamptz NOT NULL,
    PRIMARY KEY (destination_id, key)
);

-- Written with the incident, so that one which resolves before the next look is still told of.
CREATE TABLE untold_incidents (id uuid PRIMARY KEY);

-- One row. After an outage of the server or the database, collectors get time to come back before they are missed.
CREATE TABLE vigil (unbroken_since timestamptz NOT NULL, last_look_at timestamptz NOT NULL);
INSERT INTO vigil VALUES (now(), now());
