-- Mail that no server has taken yet. It outlives what it is about.
CREATE TABLE mail_outbox (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    about_rid     text NOT NULL,
    recipient     text NOT NULL,
    mail          text NOT NULL,
    added_at      timestamptz NOT NULL DEFAULT now(),
    due_at        timestamptz NOT NULL DEFAULT now(),
    claimed_until timestamptz NOT NULL DEFAULT '-infinity',
    failures      integer NOT NULL DEFAULT 0,
    refused       boolean NOT NULL DEFAULT false,
    error         text
);
CREATE INDEX ON mail_outbox (about_rid, recipient, id);

-- The checks of a dataset, an agent or a stream. Whoever runs them has locked this row.
CREATE TABLE health (
    rid        text PRIMARY KEY REFERENCES resource ON DELETE CASCADE,
    definition text NOT NULL,
    -- Where each check stands, and what has been mailed of it.
    state      text NOT NULL,
    due_at     timestamptz NOT NULL
);

-- The ends of builds and the transactions that the checks have yet to see, so that they miss no
-- failure that is over by the time they look. It references nothing, so that no commit waits for
-- a check.
CREATE TABLE health_event (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    rid       text NOT NULL,
    build_rid text,
    sequence  bigint,
    CHECK ((build_rid IS NULL) <> (sequence IS NULL))
);
CREATE INDEX ON health_event (rid, id);

CREATE FUNCTION health_note_build() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO health_event (rid, build_rid)
    SELECT rid, NEW.rid FROM resource_link JOIN health ON rid = downstream_rid
    WHERE upstream_rid = NEW.target_rid AND relation = 'PRODUCES';
    IF FOUND THEN PERFORM pg_notify('culvert', 'health'); END IF;
    RETURN NULL;
END $$;

-- An import that is asked to read in full is a reconciliation.
CREATE TRIGGER health_note AFTER UPDATE OF status ON build FOR EACH ROW
    WHEN (NEW.status IN ('SUCCEEDED', 'FAILED') AND NOT (NEW.kind = 'IMPORT' AND NEW.in_full))
    EXECUTE FUNCTION health_note_build();

CREATE FUNCTION health_note_transaction() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO health_event (rid, sequence)
    SELECT rid, NEW.sequence FROM health WHERE rid = NEW.dataset_rid;
    IF FOUND THEN PERFORM pg_notify('culvert', 'health'); END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER health_note AFTER INSERT ON dataset_transaction FOR EACH ROW
    WHEN (NEW.sequence = 1 OR NEW.new_columns
          OR NEW.rows_added + NEW.rows_changed + NEW.rows_removed > 0)
    EXECUTE FUNCTION health_note_transaction();
