-- Work that one process at a time does. A task without a row is due.
CREATE TABLE task (
    name     text PRIMARY KEY,
    due_at   timestamptz NOT NULL DEFAULT now(),
    -- How many runs in a row have failed.
    failures integer NOT NULL DEFAULT 0,
    -- The scheduler that holds its lease, and the application_name of that one's sessions.
    holder   uuid,
    process  text
) WITH (fillfactor = 20);

INSERT INTO task (name, due_at) SELECT task_name, min(execution_time) FROM scheduled_tasks GROUP BY task_name;
DROP TABLE scheduled_tasks;

-- The pause between a stream's commits is its task's.
ALTER TABLE stream_dataset DROP not_before;
