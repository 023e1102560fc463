package dev.culvert.objects.writing;

import dev.culvert.objects.types.TypeState;
import dev.culvert.store.json.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** How far each object type has come with each of its datasets and streams. */
public final class Bindings {
  static final int KEPT_REJECTIONS = 10;

  /** Why a stream's row did not reach the objects. */
  public record Rejection(String key, String reason) {}

  /**
   * One type's standing with one dataset or stream.
   *
   * @param readSequence the dataset's transaction that the objects reflect, or 0
   * @param rejected how many of the stream's rows did not fit, in the last full sync and since
   * @param rejections the latest of those, oldest first
   */
  public record Binding(long readSequence, long rejected, List<Rejection> rejections) {
    public static final Binding NONE = new Binding(0, 0, List.of());
  }

  private Bindings() {}

  /** By the rid of the dataset or stream. */
  public static Map<String, Binding> of(Handle handle, TypeState type) {
    return handle
        .select("SELECT * FROM object_datasource WHERE type_id = ?", type.id())
        .map(
            (row, context) ->
                Map.entry(
                    row.getString("source_rid"),
                    new Binding(
                        row.getLong("read_sequence"),
                        row.getLong("rejected"),
                        List.of(Json.read(row.getString("rejections"), Rejection[].class)))))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** From now on the stream's publishes reach the type. */
  static void subscribe(Handle handle, TypeState type, String streamRid) {
    handle.execute(
        "INSERT INTO object_datasource (type_id, source_rid) VALUES (?, ?) ON CONFLICT DO NOTHING",
        type.id(),
        streamRid);
  }

  static void recordRead(Handle handle, TypeState type, String datasetRid, long sequence) {
    handle.execute(
        """
        INSERT INTO object_datasource (type_id, source_rid, read_sequence) VALUES (?, ?, ?)
        ON CONFLICT (source_rid, type_id) DO UPDATE SET read_sequence = excluded.read_sequence
        """,
        type.id(),
        datasetRid,
        sequence);
  }

  static void addRejections(Handle handle, TypeState type, StreamInputs inputs) {
    if (inputs.rejected() > 0) {
      Binding earlier = of(handle, type).getOrDefault(inputs.streamRid(), Binding.NONE);
      setRejections(handle, type, inputs, earlier);
    }
  }

  static void setRejections(Handle handle, TypeState type, StreamInputs inputs, Binding earlier) {
    List<Rejection> all = new ArrayList<>(earlier.rejections());
    all.addAll(inputs.latestRejections());
    handle.execute(
        """
        UPDATE object_datasource SET rejected = ?, rejections = ?
        WHERE type_id = ? AND source_rid = ?
        """,
        earlier.rejected() + inputs.rejected(),
        Json.write(all.subList(Math.max(0, all.size() - KEPT_REJECTIONS), all.size())),
        type.id(),
        inputs.streamRid());
  }

  /** Forgets every other dataset and stream, and returns their rids. */
  static List<String> retain(Handle handle, TypeState type, Collection<String> rids) {
    return handle
        .createQuery(
            """
            DELETE FROM object_datasource WHERE type_id = :type AND source_rid <> ALL (:rids)
            RETURNING source_rid
            """)
        .bind("type", type.id())
        .bindArray("rids", String.class, rids)
        .mapTo(String.class)
        .list();
  }
}
