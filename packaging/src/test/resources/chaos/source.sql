CREATE TABLE clock (tick bigint NOT NULL);
INSERT INTO clock VALUES (0);

-- Money only moves, so the balances add up to nothing. Accounts from 20 on open and close.
CREATE TABLE account (id bigint PRIMARY KEY, balance bigint NOT NULL);
INSERT INTO account SELECT id, 0 FROM generate_series(0, 29) AS id;

-- Pairs that cancel out. A pair is amended later, which stamps it with that tick.
CREATE TABLE move (id bigint PRIMARY KEY, account bigint NOT NULL, amount bigint NOT NULL, tick bigint NOT NULL);
INSERT INTO move VALUES (0, 0, 1, 0), (1, 1, -1, 0);

-- No key, and two of each tick's three rows are identical.
CREATE TABLE event (tick bigint NOT NULL, amount bigint NOT NULL);
INSERT INTO event VALUES (0, 1), (0, 1), (0, -2);

-- What each dataset must hold, the transforms' included, as this database works it out.
CREATE VIEW expected (dataset, line) AS
            SELECT 'accounts', concat_ws('|', id, balance) FROM account
  UNION ALL SELECT 'moves', concat_ws('|', id, account, amount, tick) FROM move
  UNION ALL SELECT 'events', concat_ws('|', tick, amount) FROM event
  UNION ALL SELECT 'branches', concat_ws('|', id % 5, sum(balance), count(*)) FROM account GROUP BY id % 5
  UNION ALL SELECT 'cents', concat_ws('|', tick, amount * 100) FROM event
  UNION ALL SELECT 'totals', concat_ws('|', account, sum(amount), count(*)) FROM move GROUP BY account;

-- Every state that the source has been in. A dataset's transaction is whole if it is one of them.
CREATE VIEW present AS
  SELECT dataset, tick, md5(string_agg(line, ' ' ORDER BY line COLLATE "C")) AS digest
  FROM expected, clock GROUP BY dataset, tick;
CREATE TABLE state AS SELECT * FROM present;

CREATE FUNCTION pick(below bigint) RETURNS bigint LANGUAGE sql AS 'SELECT floor(random() * below)';

CREATE FUNCTION step(seed bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  t bigint;
  payee bigint;
  paid bigint;
  amended bigint;
  freed bigint;
BEGIN
  UPDATE clock SET tick = tick + 1 RETURNING tick INTO t;
  PERFORM setseed(hashtext(seed || ' ' || t) / 2147483648.0);
  payee := pick(40);
  paid := 1 + pick(1000);
  amended := pick(t);

  INSERT INTO account VALUES (payee, paid) ON CONFLICT (id) DO UPDATE SET balance = account.balance + paid;
  DELETE FROM account WHERE id = (SELECT 20 + pick(40)) RETURNING balance INTO freed;
  UPDATE account SET balance = balance - paid + coalesce(freed, 0) WHERE id = (SELECT pick(20));

  INSERT INTO move VALUES (2 * t, pick(500), paid, t), (2 * t + 1, pick(500), -paid, t);
  UPDATE move SET account = pick(500), amount = sign(amount) * paid, tick = t
  WHERE id IN (2 * amended, 2 * amended + 1);

  INSERT INTO event VALUES (t, paid), (t, paid), (t, -2 * paid);
  INSERT INTO state SELECT * FROM present;
END $$;

-- Keeps a read open for a while at no cost, so that faults find builds under way.
CREATE FUNCTION linger() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_sleep(0.4);
  RETURN true;
END $$;
