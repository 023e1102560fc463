CREATE TABLE stream (
    rid               text PRIMARY KEY REFERENCES resource ON DELETE CASCADE,
    id                integer GENERATED ALWAYS AS IDENTITY UNIQUE,
    rows              bigint NOT NULL DEFAULT 0,
    events            bigint NOT NULL DEFAULT 0,
    rejected          bigint NOT NULL DEFAULT 0,
    last_heartbeat_at timestamptz,
    -- Counts sessions. A batch carries the number of its own, so an earlier session's fail.
    session           bigint NOT NULL DEFAULT 0,
    session_run       bigint NOT NULL DEFAULT 0,
    -- Counts stored batches.
    version           bigint NOT NULL DEFAULT 0,
    last_refusal      bigint NOT NULL DEFAULT 0,
    -- The size of the largest row that it ever held, which says how many can be fetched at once.
    largest_row       integer NOT NULL DEFAULT 0,
    -- False if it has no stream_dataset. A publish reads it with its lock, which a join could not.
    has_dataset       boolean NOT NULL DEFAULT false
) WITH (fillfactor = 20);

-- How far each recent run of a publisher has been stored.
CREATE TABLE stream_position (
    stream_id    integer NOT NULL REFERENCES stream (id) ON DELETE CASCADE,
    run          bigint NOT NULL,
    spool_offset bigint NOT NULL,
    version      bigint NOT NULL,
    PRIMARY KEY (stream_id, run)
) WITH (fillfactor = 20);

-- The latest row of each key, found by the key's digest, since a key may be too long for an index.
-- A foreign key would cost a look-up for each row written. Each page has room for a second version
-- of all its rows, so that no update touches the index, which would cost twice as much.
CREATE TABLE stream_row (
    key_high  bigint NOT NULL,
    key_low   bigint NOT NULL,
    hash      bigint NOT NULL,
    stream_id integer NOT NULL,
    key       bytea NOT NULL,
    json      bytea NOT NULL,
    PRIMARY KEY (stream_id, key_high, key_low)
) WITH (fillfactor = 45);

CREATE TABLE publish_key (
    rid        text PRIMARY KEY,
    stream_rid text NOT NULL REFERENCES stream ON DELETE CASCADE,
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
CREATE INDEX ON publish_key (stream_rid);

-- For a stream that is also kept as a dataset.
CREATE TABLE stream_dataset (
    stream_id   integer PRIMARY KEY REFERENCES stream (id) ON DELETE CASCADE,
    dataset_rid text NOT NULL REFERENCES resource ON DELETE CASCADE,
    -- What the stream's fields have held. Null if the next commit must look at every row.
    fields      text,
    not_before  timestamptz NOT NULL DEFAULT now(),
    error       text
);

-- The keys that each batch touched, until the dataset has them.
CREATE TABLE stream_dataset_batch (
    stream_id    integer NOT NULL REFERENCES stream_dataset ON DELETE CASCADE,
    version      bigint NOT NULL,
    key_highs    bigint[] NOT NULL,
    key_lows     bigint[] NOT NULL,
    deleted_rows bytea[] NOT NULL
);
CREATE INDEX ON stream_dataset_batch (stream_id, version);
