package dev.culvert.objects.writing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import dev.culvert.objects.types.TypeState;
import dev.culvert.store.streams.RowChange;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The keys whose latest row in a stream does not fit a type, which is stale while it has any. */
final class StreamMisfits {
  private StreamMisfits() {}

  /** The first half of the digest by which the stream knows the key. */
  static long digest(String key) {
    return Longs.fromByteArray(Hashing.sha256().hashString(key, UTF_8).asBytes());
  }

  /** After the reader has read all of its stream. */
  static void replace(Handle handle, TypeState type, StreamInputs reader) {
    handle.execute(
        "DELETE FROM object_rejection WHERE source_rid = ? AND type_id = ?",
        reader.streamRid(),
        type.id());
    add(handle, type, reader);
  }

  /** After the reader has read these changes. */
  static void update(Handle handle, TypeState type, StreamInputs reader, List<RowChange> changes) {
    handle
        .createUpdate(
            """
            DELETE FROM object_rejection WHERE ctid = ANY (ARRAY(
              SELECT (SELECT ctid FROM object_rejection WHERE source_rid = :stream AND type_id = :type AND key_high = key)
              FROM unnest(:keys) AS key
              WHERE EXISTS (SELECT FROM object_rejection WHERE source_rid = :stream AND type_id = :type)))
            """)
        .bind("stream", reader.streamRid())
        .bind("type", type.id())
        .bindArray("keys", Long.class, changes.stream().map(each -> digest(each.key())).toList())
        .execute();
    add(handle, type, reader);
  }

  private static void add(Handle handle, TypeState type, StreamInputs reader) {
    if (!reader.misfitKeys().isEmpty()) {
      handle
          .createUpdate("INSERT INTO object_rejection SELECT :stream, :type, unnest(:keys)")
          .bind("stream", reader.streamRid())
          .bind("type", type.id())
          .bindArray("keys", Long.class, reader.misfitKeys())
          .execute();
    }
  }
}
