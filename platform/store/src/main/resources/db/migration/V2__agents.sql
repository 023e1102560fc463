CREATE TABLE agent (
    rid     text PRIMARY KEY REFERENCES resource ON DELETE CASCADE,
    revoked boolean NOT NULL DEFAULT false
);

-- A machine that has enrolled under an agent's name. Revoking one is for good.
CREATE TABLE agent_box (
    id           text PRIMARY KEY,
    agent_rid    text NOT NULL REFERENCES agent ON DELETE CASCADE,
    public_key   bytea NOT NULL,
    enrolled_at  timestamptz NOT NULL,
    revoked      boolean NOT NULL DEFAULT false,
    version      text,
    last_seen_at timestamptz,
    -- Of its sessions that have ended.
    bytes        bigint NOT NULL DEFAULT 0
);
CREATE INDEX ON agent_box (agent_rid);

-- A used token is kept with its box, which alone may present it again.
CREATE TABLE agent_token (
    hash       bytea PRIMARY KEY,
    agent_rid  text NOT NULL REFERENCES agent ON DELETE CASCADE,
    by_admin   boolean NOT NULL,
    expires_at timestamptz NOT NULL,
    box_id     text REFERENCES agent_box ON DELETE CASCADE
);
CREATE INDEX ON agent_token (agent_rid);

CREATE TABLE relay (
    address text PRIMARY KEY,
    seen_at timestamptz NOT NULL
);

-- What each relay last reported. box_id references nothing: the session of a deleted box must
-- stay here until its relay has been told to end it.
CREATE TABLE agent_session (
    id           text PRIMARY KEY,
    relay        text NOT NULL REFERENCES relay ON DELETE CASCADE,
    box_id       text NOT NULL,
    version      text NOT NULL,
    open_tunnels integer NOT NULL,
    bytes        bigint NOT NULL
);
CREATE INDEX ON agent_session (relay);
CREATE INDEX ON agent_session (box_id);
