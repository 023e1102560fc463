package dev.culvert.store.streams;

import static dev.culvert.store.streams.StreamRows.highs;
import static dev.culvert.store.streams.StreamRows.lows;

import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;

/** The keys whose latest row a stream does not hold: it was past a limit, or set aside on site. */
public final class RejectedKeys {
  private static final RowMapper<UUID> ID =
      (row, context) -> new UUID(row.getLong(1), row.getLong(2));

  private RejectedKeys() {}

  public static List<UUID> among(Handle handle, Stream stream, Collection<UUID> ids) {
    return handle
        .select(
            """
            SELECT high, low FROM unnest(?, ?) AS k (high, low), LATERAL (
              SELECT FROM stream_rejection
              WHERE stream_id = ? AND key_high = k.high AND key_low = k.low LIMIT 1) r
            """,
            highs(ids),
            lows(ids),
            stream.id())
        .map(ID)
        .list();
  }

  /** Those that follow a key, in order. */
  public static List<UUID> after(Handle handle, Stream stream, UUID after, int limit) {
    return handle
        .select(
            """
            SELECT key_high, key_low FROM stream_rejection
            WHERE stream_id = ? AND (stream_id, key_high, key_low) > (?, ?, ?)
            ORDER BY stream_id, key_high, key_low LIMIT ?
            """,
            stream.id(),
            stream.id(),
            after.getMostSignificantBits(),
            after.getLeastSignificantBits(),
            limit)
        .map(ID)
        .list();
  }

  /** Call it with the stream locked, with keys that are not yet and that are still among them. */
  public static void update(
      Handle handle, Stream stream, Collection<UUID> added, Collection<UUID> removed) {
    if (added.isEmpty() && removed.isEmpty()) {
      return;
    }
    handle.execute(
        """
        WITH added AS (INSERT INTO stream_rejection SELECT ?, * FROM unnest(?, ?)),
        removed AS (
          DELETE FROM stream_rejection WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM stream_rejection WHERE stream_id = ? AND key_high = k.high AND key_low = k.low)
            FROM unnest(?, ?) AS k (high, low))))
        UPDATE stream SET rejected_keys = rejected_keys + ? WHERE id = ?
        """,
        stream.id(),
        highs(added),
        lows(added),
        stream.id(),
        highs(removed),
        lows(removed),
        added.size() - removed.size(),
        stream.id());
  }
}
