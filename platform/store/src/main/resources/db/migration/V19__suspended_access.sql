-- What a restore brought back, until the admin confirms it: the rid of a token, a publish key or an
-- agent, or the name of a relay. See afterMigrate.sql.
CREATE TABLE suspension (rid text PRIMARY KEY);

-- All that lets a caller in and can be revoked, but for the admin's token.
CREATE VIEW credential AS
SELECT 'TOKEN' AS kind, rid, ontology_rid, concat_ws(': ', lower(role), label) AS name
FROM token WHERE revoked_at IS NULL AND role <> 'ADMIN'
UNION ALL
SELECT 'PUBLISH_KEY', k.rid, r.ontology_rid, r.api_name
FROM publish_key k JOIN resource r ON r.rid = k.stream_rid WHERE k.revoked_at IS NULL
UNION ALL
SELECT 'AGENT', rid, ontology_rid, api_name FROM agent JOIN resource USING (rid) WHERE NOT revoked
UNION ALL
SELECT 'RELAY', name, NULL, address FROM relay_host WHERE token_hash IS NOT NULL;
