-- The fingerprint of the certificate authority that every server must hold.
CREATE TABLE authority (
    single      boolean PRIMARY KEY DEFAULT true CHECK (single),
    fingerprint text NOT NULL
);

-- A process that uses this database: a server, a worker or both, perhaps with a relay.
CREATE TABLE node (
    name      text PRIMARY KEY,
    roles     text[] NOT NULL,
    version   text NOT NULL,
    -- Where other roles reach it, if it has opened its internal port.
    address   text,
    -- Of its data directory, which keeps it when the host's name changes.
    directory text NOT NULL,
    running   boolean NOT NULL,
    seen_at   timestamptz NOT NULL
);

-- A relay that runs apart from every server.
CREATE TABLE relay_host (
    name            text PRIMARY KEY,
    address         text NOT NULL,
    worker_address  text NOT NULL,
    token_hash      bytea UNIQUE,
    -- Null once the token has been used.
    token_lapses_at timestamptz,
    -- The fingerprint of the key that it joined with; null before that, and once it is revoked.
    host_key        text,
    version         text,
    running         boolean NOT NULL DEFAULT false,
    seen_at         timestamptz
);

-- The public halves of the keys that seal secrets. The last of each name is in use.
CREATE TABLE sealing_key (
    name        text NOT NULL,
    generation  integer NOT NULL,
    public_key  text NOT NULL,
    -- By the key before it; null for one that no rotation made.
    endorsement bytea,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (name, generation)
);

-- The nodes that have shown that they hold a key, and so are sent the next.
CREATE TABLE key_holder (
    name  text NOT NULL,
    node  text NOT NULL,
    inbox text NOT NULL,
    PRIMARY KEY (name, node)
);

-- A new private key, sealed to the key before it and then to a node's inbox, until it is fetched.
CREATE TABLE key_delivery (
    name       text NOT NULL,
    inbox      text NOT NULL,
    generation integer NOT NULL,
    sealed     text NOT NULL,
    PRIMARY KEY (name, inbox, generation)
);
