ALTER TABLE build
    -- The refreshes that it is part of, each named by the chains of its builds.
    ADD refreshes text[] NOT NULL DEFAULT '{}',
    -- By rid, the transaction that each dataset it reads was at when it left the queue.
    ADD input_sequences jsonb;
UPDATE build SET refreshes = ARRAY[chain_id] WHERE status IN ('QUEUED', 'RUNNING');

-- Where the type stood when the run got its objects.
ALTER TABLE automation_run ADD sync text;
