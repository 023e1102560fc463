-- What a transform keeps beside its definition.
CREATE TABLE transform (
    rid              text PRIMARY KEY REFERENCES resource ON DELETE CASCADE,
    -- The columns that its next build will give, from a put until that build.
    expected_columns text,
    -- What its dataset was computed from; null until the first build.
    basis            text
);
