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

-- Every type that a dataset has, and enough rows for a key index. Parts are added and amended.
CREATE FUNCTION part_at(n bigint, t bigint)
RETURNS TABLE (code text, shelf smallint, count integer, active boolean, price numeric(24, 4), ratio real,
               weight double precision, due date, made timestamp, seen timestamptz, photo bytea, note text,
               tag uuid, spec jsonb, tick bigint)
LANGUAGE sql AS $$
  SELECT 'P-' || n, (n % 90)::smallint, nullif(v % 7, 0)::integer, nullif(v % 3, 0) = 1,
         (v % 100 - 50) * 1000000000000000.0001, (v % 50 + 0.5)::real, (v % 50 - 20.25)::float8,
         date '1969-12-01' + (v % 60)::integer,
         timestamp '2026-03-08 02:30:00.000001' + v % 50 * interval '1 hour',
         timestamptz '2026-11-01 05:30:00.999997Z' + v % 50 * interval '1 hour',
         int8send(v % 300), (ARRAY['', '螺栓 "M8"', 'it''s 🔩, \n'])[v % 4],
         md5((v % 20)::text)::uuid, jsonb_build_object('sizes', ARRAY[v % 5, NULL]), t
  FROM (SELECT n + t + 9 AS v) varied
$$;
CREATE TABLE part AS SELECT p.* FROM generate_series(0, 8999) n, part_at(n, CASE n WHEN 0 THEN 0 ELSE -9 END) p;
ALTER TABLE part ADD PRIMARY KEY (code);

-- Each part as an export spells it. It is kept, since spelling them all would slow every step.
CREATE TABLE part_line (code text PRIMARY KEY, line text NOT NULL);
CREATE FUNCTION spell(p part) RETURNS text LANGUAGE sql AS $$
  SELECT array_to_string(ARRAY[
    p.code, p.shelf::text, p.count::text, p.active::text, p.price::text, p.ratio::text, p.weight::text,
    to_char(p.due, 'YYYY-MM-DD'), to_char(p.made, 'YYYY-MM-DD"T"HH24:MI:SS.US'),
    to_char(p.seen AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), encode(p.photo, 'base64'),
    p.note, p.tag::text, p.spec::text, p.tick::text], '|', 'null')
$$;
INSERT INTO part_line SELECT code, spell(part) FROM part;
CREATE FUNCTION respell() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO part_line VALUES (NEW.code, spell(NEW)) ON CONFLICT (code) DO UPDATE SET line = excluded.line;
  RETURN NULL;
END $$;
CREATE TRIGGER respell AFTER INSERT OR UPDATE ON part FOR EACH ROW EXECUTE FUNCTION respell();

-- What each dataset must hold, the transforms' included, as this database works it out.
CREATE VIEW expected (dataset, line) AS
            SELECT 'accounts', concat_ws('|', id, balance) FROM account
  UNION ALL SELECT 'moves', concat_ws('|', id, account, amount, tick) FROM move
  UNION ALL SELECT 'events', concat_ws('|', tick, amount) FROM event
  UNION ALL SELECT 'parts', line FROM part_line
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
  revised bigint;
BEGIN
  UPDATE clock SET tick = tick + 1 RETURNING tick INTO t;
  PERFORM setseed(hashtext(seed || ' ' || t) / 2147483648.0);
  payee := pick(40);
  paid := 1 + pick(1000);
  amended := pick(t);
  revised := pick(8999 + t);

  INSERT INTO account VALUES (payee, paid) ON CONFLICT (id) DO UPDATE SET balance = account.balance + paid;
  DELETE FROM account WHERE id = (SELECT 20 + pick(40)) RETURNING balance INTO freed;
  UPDATE account SET balance = balance - paid + coalesce(freed, 0) WHERE id = (SELECT pick(20));

  INSERT INTO move VALUES (2 * t, pick(500), paid, t), (2 * t + 1, pick(500), -paid, t);
  UPDATE move SET account = pick(500), amount = sign(amount) * paid, tick = t
  WHERE id IN (2 * amended, 2 * amended + 1);

  INSERT INTO event VALUES (t, paid), (t, paid), (t, -2 * paid);

  DELETE FROM part WHERE code = 'P-' || revised;
  INSERT INTO part SELECT * FROM part_at(revised, t) UNION ALL SELECT * FROM part_at(8999 + t, t);

  INSERT INTO state SELECT * FROM present;
END $$;

-- Keeps a read open for a while at no cost, so that faults find builds under way.
CREATE FUNCTION linger() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_sleep(0.4);
  RETURN true;
END $$;
