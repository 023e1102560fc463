package dev.culvert.objects.writing;

import dev.culvert.objects.types.TypeLayout;
import dev.culvert.objects.types.TypeState;
import dev.culvert.objects.values.Decimals;
import dev.culvert.objects.values.ObjectId;
import dev.culvert.objects.values.ValueTokens;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * Gives objects the ids that their keys have once {@link TypeLayout#hasNumericKeys} has changed.
 * Their keys, versions and histories stay.
 */
final class Rekeying {
  private static final int COPY_BYTES = 1 << 20;
  private static final int FETCH_ROWS = 5_000;

  private Rekeying() {}

  static void run(Handle handle, TypeState type, TypeLayout layout) {
    handle.execute("CREATE TEMPORARY TABLE rekeyed (id bytea, target bytea) ON COMMIT DROP");
    CopyBuffer moves = new CopyBuffer();
    handle
        .select(
            "SELECT id, %1$s FROM %2$s WHERE %1$s ~ ?"
                .formatted(
                    ValueTokens.sql("coalesce(waiting, shown)", TypeLayout.KEY_SLOT),
                    type.objectTable()),
            "^\"" + Decimals.PADDED + "\"$")
        .setFetchSize(FETCH_ROWS)
        .map((row, context) -> Map.entry(new ObjectId(row.getBytes(1)), row.getString(2)))
        .forEach(
            object -> {
              ObjectId target = layout.idOfText(ValueTokens.text(object.getValue()));
              if (!target.equals(object.getKey())) {
                moves.row(2).add(object.getKey().bytes()).add(target.bytes());
              }
              if (moves.size() >= COPY_BYTES) {
                moves.copyInto(handle, "rekeyed", "");
              }
            });
    moves.copyInto(handle, "rekeyed", "");
    // Of 2.5 and 2.50, the live or else the later one gets the id. The other takes the id that this
    // frees, and is kept as a vanished object. The sort lets every row go before any comes back.
    handle.execute(
        """
        WITH winner AS (
          SELECT DISTINCT ON (target) id, target
          FROM (TABLE rekeyed UNION ALL SELECT target, target FROM rekeyed) claim JOIN %1$s USING (id)
          ORDER BY target, waiting IS NULL DESC, last_change DESC),
        swap AS (
          SELECT id, target FROM winner WHERE id <> target
          UNION ALL SELECT target, id FROM winner WHERE id <> target),
        moved AS (
          DELETE FROM %1$s o USING swap WHERE o.id = swap.id
          RETURNING version, holders, last_change, target, shown, waiting)
        INSERT INTO %1$s SELECT * FROM moved ORDER BY target
        """
            .formatted(type.objectTable()));
  }
}
