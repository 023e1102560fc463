package dev.culvert.server.automations.runs;

import dev.culvert.objects.types.TypeState;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;

/** How deep in its chain each of a type's changes lies: 0, unless an action made it. */
public final class ChainDepths {
  private record Edit(long first, long last, int depth) {}

  private final NavigableMap<Long, Edit> byLast = new TreeMap<>();

  private ChainDepths() {}

  /**
   * Call it in the transaction that makes the changes, which follow the state's last. If no
   * automation will read them, nothing is kept.
   */
  public static void record(Handle handle, TypeState before, long changes, int depth) {
    handle.execute(
        """
        INSERT INTO automation_edit SELECT ?, ?, ?, ?
        WHERE EXISTS (SELECT FROM automation WHERE type_rid = ? AND follows AND NOT paused)
        """,
        before.rid(),
        before.lastChange() + 1,
        before.lastChange() + changes,
        depth,
        before.rid());
  }

  /** Removes and returns the depths of the changes up to the state's last. */
  public static ChainDepths take(Handle handle, TypeState type, long after) {
    ChainDepths depths = new ChainDepths();
    handle
        .select(
            """
        DELETE FROM automation_edit WHERE type_rid = ? AND last_change > ? AND last_change <= ?
        RETURNING *
        """,
            type.rid(),
            after,
            type.lastChange())
        .map(
            (row, context) ->
                new Edit(
                    row.getLong("first_change"), row.getLong("last_change"), row.getInt("depth")))
        .forEach(edit -> depths.byLast.put(edit.last(), edit));
    return depths;
  }

  public int of(long change) {
    Map.Entry<Long, Edit> edit = byLast.ceilingEntry(change);
    return edit != null && edit.getValue().first() <= change ? edit.getValue().depth() : 0;
  }
}
