-- Flyway runs this whenever a process opens the database. It notices that the tables may have been
-- set back in time, by whatever means: loaded from a dump, they are in another cluster or have
-- other oids, and a recovery to a point in time or a promoted standby is on another timeline.
DO $$
DECLARE
    earlier text;
    present text := concat_ws('/',
        (SELECT system_identifier FROM pg_control_system()),
        (SELECT timeline_id FROM pg_control_checkpoint()),
        (SELECT oid FROM pg_database WHERE datname = current_database()),
        CAST(CAST('last_opened' AS regclass) AS oid));
BEGIN
    SELECT database_id INTO earlier FROM last_opened FOR UPDATE;
    IF earlier <> present THEN
        UPDATE object_type
        SET restored_after = restored_after || last_change,
            restored_at = restored_at || CAST(extract(epoch FROM clock_timestamp()) * 1e6 AS bigint);
        -- The time spent in a backup is no wait for a worker.
        UPDATE build SET queued_at = clock_timestamp() WHERE status = 'QUEUED';
    END IF;
    UPDATE last_opened SET database_id = present WHERE database_id IS DISTINCT FROM present;
END $$;
