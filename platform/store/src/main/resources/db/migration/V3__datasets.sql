-- A dataset that has files. The row outlives a deleted resource until those files are swept.
CREATE TABLE dataset (
    rid          text PRIMARY KEY,
    -- The pointer: the latest transaction, or 0 before the first.
    sequence     bigint NOT NULL DEFAULT 0,
    -- The latest transaction that changed rows or columns, and the latest such that has expired.
    last_change  bigint NOT NULL DEFAULT 0,
    last_expired bigint NOT NULL DEFAULT 0
);

-- Files are named from their dataset's directory.
CREATE TABLE dataset_transaction (
    dataset_rid   text NOT NULL REFERENCES resource ON DELETE CASCADE,
    sequence      bigint NOT NULL,
    rid           text NOT NULL UNIQUE,
    type          text NOT NULL,
    committed_at  timestamptz NOT NULL,
    rows_added    bigint NOT NULL,
    rows_changed  bigint NOT NULL,
    rows_removed  bigint NOT NULL,
    row_count     bigint NOT NULL,
    columns       text NOT NULL,
    new_columns   boolean NOT NULL,
    primary_key   text[] NOT NULL,
    metadata_file text NOT NULL,
    added_files   text[] NOT NULL,
    removed_files text[] NOT NULL,
    PRIMARY KEY (dataset_rid, sequence)
);

-- Every file that a kept transaction needs. Any other is swept.
CREATE TABLE dataset_file (
    dataset_rid   text NOT NULL REFERENCES resource ON DELETE CASCADE,
    name          text NOT NULL,
    -- The last transaction that needs it; null while the latest does.
    last_sequence bigint,
    PRIMARY KEY (dataset_rid, name)
);

-- How far each consumer has read. Later transactions are kept for it.
CREATE TABLE dataset_pin (
    dataset_rid   text NOT NULL REFERENCES resource ON DELETE CASCADE,
    consumer_rid  text NOT NULL REFERENCES resource ON DELETE CASCADE,
    read_sequence bigint NOT NULL,
    PRIMARY KEY (dataset_rid, consumer_rid)
);
CREATE INDEX ON dataset_pin (consumer_rid);
