-- A browser's session, or a one-time link that starts one. Either acts as its token, and is worth
-- nothing once that is revoked.
CREATE TABLE console_secret (
  hash       bytea PRIMARY KEY,
  purpose    text NOT NULL CHECK (purpose IN ('SESSION', 'LINK')),
  token_rid  text NOT NULL REFERENCES token ON DELETE CASCADE,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON console_secret (expires_at);
