-- Sessions are what relays last reported, and they report again. Only their bytes must be kept.
UPDATE agent_box b
SET bytes = b.bytes + open.bytes, version = open.version, last_seen_at = open.seen_at
FROM (SELECT box_id, sum(bytes) AS bytes, max(version) AS version, max(seen_at) AS seen_at
      FROM agent_session JOIN relay ON relay.address = agent_session.relay GROUP BY box_id) open
WHERE b.id = open.box_id;
DROP TABLE agent_session, relay;

-- The addresses are set when a relay is admitted, and never by its own reports.
CREATE TABLE relay (
    name           text PRIMARY KEY,
    site_address   text NOT NULL,
    worker_address text NOT NULL,
    admitted_at    timestamptz NOT NULL DEFAULT now(),
    seen_at        timestamptz,
    stopped        boolean NOT NULL DEFAULT false,
    -- Names the report that its sessions stand at.
    mark           bigint
);

CREATE VIEW relay_state AS
SELECT *, coalesce(seen_at > now() - interval '20 seconds' AND NOT stopped, false) AS live FROM relay;

-- box_id references nothing: the session of a deleted box must stay here until its relay has been
-- told to end it.
CREATE TABLE agent_session (
    relay        text NOT NULL REFERENCES relay ON DELETE CASCADE,
    id           text NOT NULL,
    box_id       text NOT NULL,
    version      text NOT NULL,
    open_tunnels integer NOT NULL,
    bytes        bigint NOT NULL,
    PRIMARY KEY (relay, id)
);
CREATE INDEX ON agent_session (box_id);
