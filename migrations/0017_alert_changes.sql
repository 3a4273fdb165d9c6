-- A look at the alerts takes this first too, so that an older replica's cannot deadlock with what follows.
LOCK TABLE vigil IN ACCESS EXCLUSIVE MODE;

-- The causes and culprits whose alerts may have changed since the last look. Nulls stand for all.
CREATE TABLE alert_changes (cause text, culprit text);

CREATE FUNCTION note_alert_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    CASE TG_TABLE_NAME
        WHEN 'incidents' THEN INSERT INTO alert_changes VALUES (NEW.cause, NEW.culprit);
        WHEN 'scoped_triage' THEN INSERT INTO alert_changes SELECT cause, culprit FROM incidents WHERE id = NEW.incident_id;
        ELSE INSERT INTO alert_changes VALUES (NULL, NULL);
    END CASE;
    RETURN NULL;
END
$$;
CREATE TRIGGER note_alert_change AFTER UPDATE OF name, labels, simulated ON clusters FOR EACH ROW
WHEN ((OLD.name, OLD.labels, OLD.simulated) IS DISTINCT FROM (NEW.name, NEW.labels, NEW.simulated))
EXECUTE FUNCTION note_alert_change();
-- Every change to a finding updates its incident.
CREATE TRIGGER note_alert_change AFTER INSERT OR UPDATE ON incidents FOR EACH ROW EXECUTE FUNCTION note_alert_change();
CREATE TRIGGER note_alert_change AFTER INSERT OR UPDATE ON scoped_triage FOR EACH ROW EXECUTE FUNCTION note_alert_change();
CREATE TRIGGER note_alert_change AFTER INSERT OR UPDATE OF route, matching, shown ON destinations FOR EACH ROW
EXECUTE FUNCTION note_alert_change();

CREATE INDEX incidents_open_by_culprit ON incidents (cause, culprit) WHERE state = 'open';
CREATE INDEX incidents_by_silence ON incidents (silenced_until) WHERE silenced_until IS NOT NULL;

-- It has reached or left a cluster, and its destination is to be told once its route allows.
ALTER TABLE alerts ADD COLUMN is_behind boolean NOT NULL DEFAULT false;
CREATE INDEX alerts_behind ON alerts (destination_id, told_at) WHERE is_behind;
CREATE INDEX alerts_by_culprit ON alerts (destination_id, coalesce(notice ->> 'cause', ''), coalesce(notice ->> 'culprit', ''));

ALTER TABLE vigil
    ADD COLUMN whole_look_at timestamptz NOT NULL DEFAULT 'epoch',
    -- The number of looks that have found a change.
    ADD COLUMN changes bigint NOT NULL DEFAULT 0,
    -- Replicas from before this migration move only last_look_at, and that gives them away.
    ADD COLUMN own_look_at timestamptz NOT NULL DEFAULT 'epoch',
    ADD COLUMN older_look_at timestamptz NOT NULL DEFAULT 'epoch';
UPDATE vigil SET own_look_at = last_look_at;
