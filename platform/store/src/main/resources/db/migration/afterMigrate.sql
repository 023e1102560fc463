-- Flyway runs this whenever a process opens the database. It notices that the tables may have been
-- set back in time, by whatever means: loaded from a dump, they are in another cluster or have
-- other oids, and a recovery to a point in time or a promoted standby is on another timeline.
-- Whoever knows better sets last_opened.database_id: '' after a restore, 'moved' after a move.
DO $$
DECLARE
    earlier text;
    present text;
    cluster_id bigint;
    timeline integer;
    oids text;
BEGIN
    -- A managed PostgreSQL may withhold either of these, each with an error of its own.
    BEGIN
        SELECT system_identifier INTO cluster_id FROM pg_control_system();
    EXCEPTION WHEN OTHERS THEN
        RAISE WARNING 'a restore into another cluster may go unnoticed: %', SQLERRM;
    END;
    BEGIN
        -- The control file names the old timeline until a checkpoint ends, minutes after a failover.
        timeline := CAST('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8) AS bit(32))::integer;
    EXCEPTION WHEN OTHERS THEN
        RAISE WARNING 'a failover or a recovery to a point in time will go unnoticed: %', SQLERRM;
    END;
    oids := concat_ws('/', (SELECT oid FROM pg_database WHERE datname = current_database()),
        CAST(CAST('last_opened' AS regclass) AS oid));
    present := concat_ws('/', cluster_id, timeline, oids);

    SELECT database_id INTO earlier FROM last_opened FOR UPDATE;
    IF earlier <> present THEN
        UPDATE object_type
        SET restored_after = restored_after || last_change,
            restored_at = restored_at || CAST(extract(epoch FROM clock_timestamp()) * 1e6 AS bigint);
        -- The time spent in a backup is no wait for a worker.
        UPDATE build SET queued_at = clock_timestamp() WHERE status = 'QUEUED';
    END IF;
    -- A new timeline alone is most often a failover, which must not shut every site out.
    IF earlier NOT IN (present, 'moved')
        AND ('/' || earlier NOT LIKE '%/' || oids OR earlier NOT LIKE cluster_id || '/%') THEN
        WITH suspended AS (
            INSERT INTO suspension SELECT rid FROM credential ON CONFLICT DO NOTHING RETURNING rid)
        INSERT INTO audit_event (ontology_rid, actor, action, subject_rid, subject)
        SELECT ontology_rid, 'restore', 'access.suspend', rid, name FROM suspended JOIN credential USING (rid);
        -- These may have been used or ended since, and are quick to replace.
        DELETE FROM console_secret;
        UPDATE agent_token SET expires_at = now() WHERE box_id IS NULL AND expires_at > now();
        UPDATE relay_host SET token_lapses_at = now() WHERE token_lapses_at > now();
    END IF;
    UPDATE last_opened SET database_id = present WHERE database_id IS DISTINCT FROM present;
END $$;
