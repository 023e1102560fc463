package dev.culvert.store.streams;

import dev.culvert.store.access.Scope;
import dev.culvert.store.database.Rows;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import java.time.Instant;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Defines and finds streams. */
public final class Streams {
  private Streams() {}

  /** Creates a stream, or updates one whose key stays the same. */
  public static Stream put(Handle handle, Scope scope, StreamDefinition definition) {
    Resources.Put put =
        Resources.put(handle, scope, ResourceKind.STREAM, definition.apiName(), definition);
    if (put.before().isEmpty()) {
      handle.execute("INSERT INTO stream (rid) VALUES (?)", put.resource().rid());
      return of(handle, put.resource());
    }
    Stream before = of(handle, put.before().get());
    if (!before.key().equals(definition.key())) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "%s has the key %s, which cannot change"
              .formatted(before.resource().described(), String.join(",", before.key())),
          "Create a stream under another name, or delete this one first.");
    }
    return of(handle, put.resource());
  }

  /** The stream that a request or a definition names, or NOT_FOUND. */
  public static Stream get(Handle handle, Scope scope, String reference) {
    return of(handle, Resources.get(handle, scope, ResourceKind.STREAM, reference));
  }

  public static Optional<Stream> find(Handle handle, String ontologyRid, String reference) {
    return Resources.find(handle, ontologyRid, ResourceKind.STREAM, reference)
        .map(resource -> of(handle, resource));
  }

  public static Stream of(Handle handle, Resource resource) {
    int id =
        handle.select("SELECT id FROM stream WHERE rid = ?", resource.rid()).mapTo(int.class).one();
    return new Stream(resource, id, resource.definition(StreamDefinition.class).key());
  }

  public static StreamActivity activity(Handle handle, String rid) {
    return handle
        .select(
            """
            SELECT *, clock_timestamp() AS now, (
              SELECT count(*) FROM (
                SELECT key_high FROM stream_rejection WHERE stream_id = s.id
                UNION SELECT key_high FROM object_rejection WHERE source_rid = s.rid) keys) AS all_rejected_keys
            FROM stream s WHERE rid = ?
            """,
            rid)
        .map(
            (row, context) -> {
              Instant heartbeat = Rows.instantOrNull(row, "last_heartbeat_at");
              String failure = row.getString("adapter_failure");
              return new StreamActivity(
                  row.getLong("rows"),
                  row.getLong("events"),
                  row.getLong("rejected"),
                  row.getLong("all_rejected_keys"),
                  heartbeat,
                  failure == null
                      ? null
                      : new StreamActivity.AdapterFailure(
                          failure, Rows.instant(row, "failing_since")),
                  StreamActivity.Status.of(heartbeat, failure != null, Rows.instant(row, "now")));
            })
        .one();
  }

  /** Holds off publishes until this transaction ends. Each takes this lock before any other. */
  public static void lock(Handle handle, String rid) {
    handle.execute("SELECT FROM stream WHERE rid = ? FOR NO KEY UPDATE", rid);
  }

  /** Deletes a stream that nothing uses, with its rows and publish keys. */
  public static void delete(Handle handle, Scope scope, Stream stream) {
    Resources.delete(handle, scope, stream.resource());
    StreamRows.deleteAll(handle, stream);
  }
}
