-- What an APPEND import's checks of itself have found, as JSON.
ALTER TABLE append_state ADD verification text;

-- A sudden loss of rows that an import has read, and has not committed.
CREATE TABLE removal_hold (
    rid         text PRIMARY KEY REFERENCES resource ON DELETE CASCADE,
    held_at     timestamptz NOT NULL,
    rows_left   bigint NOT NULL,
    reconciling boolean NOT NULL,
    retried_at  timestamptz
);

-- Whether someone has told the build to commit however many rows it removes.
ALTER TABLE build ADD forced boolean NOT NULL DEFAULT false;
