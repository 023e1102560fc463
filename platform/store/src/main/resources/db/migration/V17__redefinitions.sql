-- What a version of an object type asks of its sync, beyond its definition.
CREATE TABLE object_redefinition (
    type_rid text NOT NULL REFERENCES resource ON DELETE CASCADE,
    version  bigint NOT NULL,
    -- As JSON: the new name of each property of the version before that it renames.
    renames  text,
    -- Whether it may discard edits.
    forced   boolean NOT NULL DEFAULT false,
    PRIMARY KEY (type_rid, version)
);

-- The datasets that may hold rows that no source does: those of a deleted stream, and those that an
-- import kept under reconcile: false.
CREATE TABLE irreplaceable_dataset (
    rid text PRIMARY KEY REFERENCES resource ON DELETE CASCADE
);
