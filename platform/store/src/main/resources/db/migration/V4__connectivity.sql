-- What a connection has beside its definition.
CREATE TABLE connection (
    rid             text PRIMARY KEY REFERENCES resource ON DELETE CASCADE,
    -- The URL's, which must be the egress policy's. Only a worker can read a URL.
    host            text NOT NULL,
    port            integer NOT NULL,
    sealed_password text,
    paused          boolean NOT NULL DEFAULT false,
    login_failed_at timestamptz
);

-- Where an APPEND import stands. A build writes it in the transaction that commits its rows.
CREATE TABLE append_state (
    rid                     text PRIMARY KEY REFERENCES resource ON DELETE CASCADE,
    basis                   text NOT NULL,
    -- Days or microseconds from 1970, or the number itself.
    watermark               numeric,
    full_read_at            timestamptz NOT NULL,
    ordinary_build_at       timestamptz,
    reconciliation_tried_at timestamptz
);
