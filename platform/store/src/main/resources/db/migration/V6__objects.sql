-- Each type also has two tables of its own, which its first sync creates: object_ID for the
-- objects (see ObjectTable) and object_change_ID for their changes (see ChangeLog).

-- Whoever writes a type's objects has locked this row, or is the sync that holds the type.
CREATE TABLE object_type (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    rid            text NOT NULL UNIQUE REFERENCES resource ON DELETE CASCADE,
    -- The definition that the objects follow. A new one takes its place when its sync commits.
    layout         text,
    last_change    bigint NOT NULL DEFAULT 0,
    live           bigint NOT NULL DEFAULT 0,
    vanished       bigint NOT NULL DEFAULT 0,
    derived_errors text NOT NULL DEFAULT '[]',
    synced_at      timestamptz,
    -- The build that holds the type, and the number of its hold.
    held_by        text,
    holds          bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 20);

-- How far a type has come with one dataset or stream.
CREATE TABLE object_datasource (
    type_id        bigint NOT NULL REFERENCES object_type ON DELETE CASCADE,
    source_rid     text NOT NULL REFERENCES resource ON DELETE CASCADE,
    read_sequence  bigint NOT NULL DEFAULT 0,
    rejected       bigint NOT NULL DEFAULT 0,
    -- The latest few, as JSON.
    rejections     text NOT NULL DEFAULT '[]',
    PRIMARY KEY (source_rid, type_id)
);
CREATE INDEX ON object_datasource (type_id);

-- The publishes that came while a sync held the type.
CREATE TABLE object_backlog (
    type_id    bigint NOT NULL REFERENCES object_type ON DELETE CASCADE,
    id         bigint GENERATED ALWAYS AS IDENTITY,
    stream_rid text NOT NULL,
    chain_id   text NOT NULL,
    queued_at  timestamptz NOT NULL DEFAULT now(),
    row_count  integer NOT NULL,
    changes    text NOT NULL,
    PRIMARY KEY (type_id, id)
);
ALTER TABLE object_backlog ALTER changes SET STORAGE EXTERNAL;

-- How far a resource that follows a type's changes has read them.
CREATE TABLE object_change_pin (
    type_id      bigint NOT NULL REFERENCES object_type ON DELETE CASCADE,
    consumer_rid text NOT NULL REFERENCES resource ON DELETE CASCADE,
    read_change  bigint NOT NULL,
    PRIMARY KEY (type_id, consumer_rid)
);
