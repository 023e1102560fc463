CREATE TABLE automation (
    rid                text PRIMARY KEY REFERENCES resource ON DELETE CASCADE,
    -- The type whose objects it looks at, and whether it follows that type's changes.
    type_rid           text,
    follows            boolean NOT NULL,
    paused             boolean NOT NULL DEFAULT false,
    next_time_at       timestamptz,
    next_evaluation_at timestamptz,
    sealed_secret      text,
    -- Its condition no longer fits its type, and a failed run has said so.
    broken             boolean NOT NULL DEFAULT false,
    where_errors       bigint NOT NULL DEFAULT 0,
    where_error        text,
    failure_mailed_at  timestamptz
);
CREATE INDEX ON automation (type_rid);

-- How far a type's automations have read its changes. Whoever reads on, or changes one of those
-- automations, has locked this row.
CREATE TABLE automation_feed (
    type_rid    text PRIMARY KEY REFERENCES resource ON DELETE CASCADE,
    read_change bigint NOT NULL DEFAULT 0,
    -- Counts the changes to those automations.
    generation  bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 20);

-- The unread changes that actions made, and how deep in their chain.
CREATE TABLE automation_edit (
    type_rid     text NOT NULL REFERENCES resource ON DELETE CASCADE,
    first_change bigint NOT NULL,
    last_change  bigint NOT NULL,
    depth        integer NOT NULL,
    PRIMARY KEY (type_rid, last_change)
);

CREATE TABLE automation_run (
    rid            text COLLATE "C" PRIMARY KEY,
    seq            bigint GENERATED ALWAYS AS IDENTITY,
    automation_rid text NOT NULL REFERENCES automation ON DELETE CASCADE,
    cause          text NOT NULL,
    -- For the onFailure effects of another run: that run.
    failed_rid     text COLLATE "C" REFERENCES automation_run ON DELETE CASCADE,
    chain_id       text COLLATE "C" NOT NULL,
    depth          integer NOT NULL,
    type_rid       text,
    object_keys    text NOT NULL,
    objects        text NOT NULL,
    -- In the one run of a cause that sends its mail: the number of objects in all of them.
    digest_of      bigint,
    -- The first of the later runs whose objects its mail also lists.
    digest_runs    text[],
    created_at     timestamptz NOT NULL,
    status         text NOT NULL DEFAULT 'PENDING',
    due_at         timestamptz NOT NULL,
    ended_at       timestamptz,
    attempts       integer NOT NULL DEFAULT 0,
    -- Since it was made or replayed.
    failures       integer NOT NULL DEFAULT 0,
    outcomes       text NOT NULL DEFAULT '[]',
    error          text,
    -- Counts writes, so that of two servers that read the same run only one records its progress.
    revision       integer NOT NULL DEFAULT 0
);
CREATE INDEX ON automation_run (automation_rid, created_at, seq);
CREATE INDEX ON automation_run (automation_rid, due_at, seq) WHERE status = 'PENDING';
CREATE INDEX ON automation_run (automation_rid) WHERE status = 'FAILED';
CREATE INDEX ON automation_run (chain_id);
CREATE UNIQUE INDEX ON automation_run (failed_rid) WHERE failed_rid IS NOT NULL;

CREATE TABLE automation_evaluation (
    automation_rid text NOT NULL REFERENCES automation ON DELETE CASCADE,
    time           timestamptz NOT NULL,
    builds         integer NOT NULL
);
CREATE INDEX ON automation_evaluation (automation_rid, time);
