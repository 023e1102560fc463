-- The traits of a build's kind, as BuildKind describes them.
ALTER TABLE build
    ADD reads_source       boolean NOT NULL DEFAULT true,
    ADD waits_for_upstream boolean NOT NULL DEFAULT false,
    ADD needs_every_input  boolean NOT NULL DEFAULT false;
UPDATE build SET reads_source = false, waits_for_upstream = true, needs_every_input = kind = 'TRANSFORM'
WHERE kind <> 'IMPORT';

-- A full read of a source is a reconciliation.
DROP TRIGGER health_note ON build;
CREATE TRIGGER health_note AFTER UPDATE OF status ON build FOR EACH ROW
    WHEN (NEW.status IN ('SUCCEEDED', 'FAILED') AND NOT (NEW.reads_source AND NEW.in_full))
    EXECUTE FUNCTION health_note_build();
