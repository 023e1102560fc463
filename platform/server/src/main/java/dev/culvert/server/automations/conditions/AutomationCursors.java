package dev.culvert.server.automations.conditions;

import dev.culvert.objects.changes.ChangeCursor;
import dev.culvert.objects.changes.ChangeLog;
import dev.culvert.objects.types.TypeStates;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** The one cursor that all the automations of a type share. */
public final class AutomationCursors {
  /** A followed type, and whether it has changes that are unread. */
  public record Followed(String typeRid, boolean behind) {}

  record Position(ChangeCursor read, long generation) {}

  private AutomationCursors() {}

  public static List<Followed> followed(Handle handle) {
    return handle
        .select(
            """
        SELECT type_rid, read_change < last_change AS behind
        FROM automation_feed JOIN object_type ON rid = type_rid
        WHERE type_rid IN (SELECT type_rid FROM automation WHERE follows AND NOT paused)
        """)
        .map((row, context) -> new Followed(row.getString("type_rid"), row.getBoolean("behind")))
        .list();
  }

  static Optional<Position> lock(Handle handle, String typeRid) {
    return handle
        .select("SELECT * FROM automation_feed WHERE type_rid = ? FOR UPDATE", typeRid)
        .map(
            (row, context) ->
                new Position(
                    new ChangeCursor(typeRid, row.getLong("read_change")),
                    row.getLong("generation")))
        .findOne();
  }

  static void create(Handle handle, String typeRid) {
    handle.execute(
        "INSERT INTO automation_feed (type_rid) VALUES (?) ON CONFLICT DO NOTHING", typeRid);
  }

  static void advance(Handle handle, ChangeCursor read) {
    handle.execute(
        "UPDATE automation_feed SET read_change = ? WHERE type_rid = ?",
        read.change(),
        read.typeRid());
  }

  static void nextGeneration(Handle handle, String typeRid) {
    handle.execute(
        "UPDATE automation_feed SET generation = generation + 1 WHERE type_rid = ?", typeRid);
  }

  /**
   * Has the log keep what is unread. The pin is in the type's own name, as the cursor belongs to no
   * one automation, and with no automation to read for it lies past every change.
   */
  public static void pinAll(Handle handle, TypeStates states) {
    List<ChangeCursor> pins =
        handle
            .select(
                """
        SELECT type_rid,
               CASE WHEN type_rid IN (SELECT type_rid FROM automation WHERE follows AND NOT paused)
                    THEN read_change ELSE ? END AS kept_after
        FROM automation_feed
        """,
                Long.MAX_VALUE)
            .map(
                (row, context) ->
                    new ChangeCursor(row.getString("type_rid"), row.getLong("kept_after")))
            .list();
    pins.forEach(
        read -> ChangeLog.pin(handle, states.get(handle, read.typeRid()), read.typeRid(), read));
  }
}
