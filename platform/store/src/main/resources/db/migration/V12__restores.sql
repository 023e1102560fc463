-- Which database these tables were last opened in. See afterMigrate.sql.
CREATE TABLE last_opened (database_id text);
INSERT INTO last_opened VALUES (NULL);

-- For each restore, the type's last change then, and the time in microseconds.
ALTER TABLE object_type
    ADD restored_after bigint[] NOT NULL DEFAULT '{}',
    ADD restored_at    bigint[] NOT NULL DEFAULT '{}';
