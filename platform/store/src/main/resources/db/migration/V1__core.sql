-- JSON is kept as text: jsonb cannot hold the NUL character, and users' strings can.

CREATE TABLE ontology (
    rid        text PRIMARY KEY,
    api_name   text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE token (
    rid          text PRIMARY KEY,
    ontology_rid text REFERENCES ontology,
    role         text NOT NULL,
    label        text,
    hash         bytea NOT NULL UNIQUE,
    created_at   timestamptz NOT NULL DEFAULT now(),
    revoked_at   timestamptz,
    CHECK ((role = 'ADMIN') = (ontology_rid IS NULL))
);

CREATE TABLE audit_event (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time         timestamptz NOT NULL DEFAULT clock_timestamp(),
    ontology_rid text REFERENCES ontology,
    actor        text NOT NULL,
    action       text NOT NULL,
    subject_rid  text NOT NULL,
    subject      text NOT NULL
);
CREATE INDEX ON audit_event (ontology_rid, id);

-- Everything that has an apiName. What a kind keeps beside its definition has its own table.
CREATE TABLE resource (
    rid          text PRIMARY KEY,
    ontology_rid text NOT NULL REFERENCES ontology,
    kind         text NOT NULL,
    api_name     text NOT NULL,
    definition   text NOT NULL,
    version      bigint NOT NULL DEFAULT 1,
    created_at   timestamptz NOT NULL DEFAULT now(),
    updated_at   timestamptz NOT NULL DEFAULT now(),
    UNIQUE (ontology_rid, kind, api_name)
);

CREATE TABLE resource_link (
    upstream_rid   text NOT NULL REFERENCES resource ON DELETE CASCADE,
    downstream_rid text NOT NULL REFERENCES resource ON DELETE CASCADE,
    relation       text NOT NULL,
    PRIMARY KEY (downstream_rid, upstream_rid)
);
CREATE INDEX ON resource_link (upstream_rid);
CREATE UNIQUE INDEX one_producer ON resource_link (downstream_rid) WHERE relation = 'PRODUCES';

-- The queue and the history. A build outlives its target, so target_rid references nothing.
CREATE TABLE build (
    rid              text PRIMARY KEY,
    seq              bigint GENERATED ALWAYS AS IDENTITY,
    ontology_rid     text NOT NULL REFERENCES ontology,
    kind             text NOT NULL,
    target_rid       text NOT NULL,
    target           text NOT NULL,
    connection_rid   text,
    trigger          text NOT NULL,
    in_full          boolean NOT NULL,
    chain_id         text NOT NULL,
    status           text NOT NULL DEFAULT 'QUEUED',
    queued_at        timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at       timestamptz,
    ended_at         timestamptz,
    -- Counts claims. A worker's writes carry the number of its own, so an earlier holder's fail.
    claims           integer NOT NULL DEFAULT 0,
    lease_until      timestamptz,
    reading          boolean NOT NULL DEFAULT false,
    cancel_requested boolean NOT NULL DEFAULT false,
    progress         text,
    result           text,
    error            text
);
CREATE UNIQUE INDEX one_queued ON build (target_rid) WHERE status = 'QUEUED';
CREATE UNIQUE INDEX one_running ON build (target_rid) WHERE status = 'RUNNING';
CREATE INDEX ON build (ontology_rid, seq);
CREATE INDEX ON build (target_rid, seq);
CREATE INDEX ON build (chain_id);

-- Several commits may set off one build, since a target has one queued build at most.
CREATE TABLE build_cause (
    cause_rid text NOT NULL REFERENCES build ON DELETE CASCADE,
    build_rid text NOT NULL REFERENCES build ON DELETE CASCADE,
    PRIMARY KEY (cause_rid, build_rid)
);
CREATE INDEX ON build_cause (build_rid);

-- db-scheduler's table.
CREATE TABLE scheduled_tasks (
    task_name            text NOT NULL,
    task_instance        text NOT NULL,
    task_data            bytea,
    execution_time       timestamptz NOT NULL,
    picked               boolean NOT NULL,
    picked_by            text,
    last_success         timestamptz,
    last_failure         timestamptz,
    consecutive_failures integer,
    last_heartbeat       timestamptz,
    version              bigint NOT NULL,
    priority             smallint,
    PRIMARY KEY (task_name, task_instance)
);
CREATE INDEX ON scheduled_tasks (execution_time);
CREATE INDEX ON scheduled_tasks (last_heartbeat);
