-- The typed SQL form of an object's properties: see SqlType. Each function takes one value as it is
-- stored, which is its JSON text, or '' for none. Indexes depend on them, so they never change.

-- PostgreSQL's text has no NUL, and its order depends on a collation. A backslash and a NUL pass
-- through the JSON parser as the octal escapes that decode() reads.
CREATE FUNCTION object_text(token text) RETURNS bytea LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN decode(
    CASE WHEN strpos(token, '\') = 0 THEN btrim(nullif(token, ''), '"')
         ELSE CAST(replace(replace(token, '\\', '\\134'), '\u0000', '\\000') AS json) #>> '{}'
    END, 'escape');

-- PostgreSQL's dates cover fewer years than Java's. This is year * 10^10 + MMDDhhmmss.ffffff, or
-- an infinity: 20260301081500.25. A date is its midnight.
CREATE FUNCTION object_time(token text) RETURNS numeric LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN token LIKE '"____-__-__"' THEN CAST(translate(token, '-"', '') || '000000' AS numeric)
    WHEN token LIKE '"____-__-__T%' THEN CAST(translate(token, '-:"TZ', '') AS numeric)
    WHEN token LIKE '%y"' THEN CAST(btrim(token, '"') AS numeric)
    ELSE CAST(substring(token FROM '^"([-+][0-9]+)') AS numeric) * 10000000000
        + CAST(translate(substring(token FROM '[0-9](-.*)'), '-:"TZ', '')
               || CASE WHEN strpos(token, 'T') = 0 THEN '000000' ELSE '' END AS numeric)
END;

-- No query uses the indexes of values as text any more. Filters ask for typed ones as they come.
DO $$
DECLARE
    untyped text;
BEGIN
    FOR untyped IN
        SELECT indexname FROM pg_indexes
        WHERE schemaname = current_schema() AND indexname ~ '^object_[0-9]+_(value|number)_[0-9]+$'
    LOOP
        EXECUTE format('DROP INDEX %I', untyped);
    END LOOP;
END
$$;
