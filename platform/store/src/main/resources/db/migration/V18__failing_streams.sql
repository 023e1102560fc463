ALTER TABLE stream
    -- Why its adapter's last run failed, and since when its runs have.
    ADD adapter_failure text,
    ADD failing_since   timestamptz,
    -- How many rows it has in stream_rejection.
    ADD rejected_keys   bigint NOT NULL DEFAULT 0,
    -- When the latest batch was stored.
    ADD stored_at       timestamptz;

-- The keys whose latest row was past a limit, or was set aside by the publisher.
CREATE TABLE stream_rejection (
    stream_id integer NOT NULL REFERENCES stream (id) ON DELETE CASCADE,
    key_high  bigint NOT NULL,
    key_low   bigint NOT NULL,
    PRIMARY KEY (stream_id, key_high, key_low)
);

-- The keys whose latest row in a stream does not fit a type, by the first half of their digest.
CREATE TABLE object_rejection (
    source_rid text NOT NULL,
    type_id    bigint NOT NULL,
    key_high   bigint NOT NULL,
    PRIMARY KEY (source_rid, type_id, key_high),
    FOREIGN KEY (source_rid, type_id) REFERENCES object_datasource ON DELETE CASCADE
);

-- When each recent run of a publisher first connected.
CREATE TABLE stream_run (
    stream_id  integer NOT NULL REFERENCES stream (id) ON DELETE CASCADE,
    run        bigint NOT NULL,
    started_at timestamptz NOT NULL,
    PRIMARY KEY (stream_id, run)
);

-- Of earlier runs only the order is known.
INSERT INTO stream_run
SELECT stream_id, run, to_timestamp(row_number() OVER (PARTITION BY stream_id ORDER BY version))
FROM stream_position;
