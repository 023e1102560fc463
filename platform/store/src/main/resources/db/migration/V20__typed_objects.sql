-- The typed SQL form of an object's properties: see SqlType. Each function takes one value as it is
-- stored, which is its JSON text, or '' for none. Indexes depend on them, so they never change.

-- PostgreSQL's text has no NUL, and its order depends on a collation. A backslash and a NUL pass
-- through the JSON parser as the octal escapes that decode() reads.
CREATE FUNCTION object_text(token text) RETURNS bytea LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN decode(
    CASE WHEN strpos(token, '\') = 0 THEN btrim(nullif(token, ''), '"')
         ELSE CAST(replace(replace(token, '\\', '\\134'), '\u0000', '\\000') AS json) #>> '{}'
    END, 'escape');

-- PostgreSQL's dates cover fewer years than Java's. This is ISO 8601 without the zone, which sorts
-- by its bytes, as the column that it comes from does. A date is its midnight. A year with a sign
-- becomes ten digits, after '-' if it is negative and otherwise after ':', which follows '9'.
CREATE FUNCTION object_time(token text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN token LIKE '"____-__-__T%' THEN btrim(token, '"Z')
    WHEN token LIKE '"____-__-__"' THEN btrim(token, '"') || 'T00:00:00'
    WHEN token = '' THEN NULL
    WHEN token = '"infinity"' THEN 'infinity'
    WHEN token = '"-infinity"' THEN '-'
    ELSE CASE WHEN token LIKE '"-%' THEN '-' ELSE ':' END
        || CAST(5000000000 + CAST(substring(token FROM '^"([-+][0-9]{4,9})-') AS integer) AS text)
        || rtrim(substring(token FROM '[0-9](-.*)'), '"Z')
        || CASE WHEN strpos(token, 'T') = 0 THEN 'T00:00:00' ELSE '' END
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
