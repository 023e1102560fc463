package dev.culvert.store.transforms;

import dev.culvert.store.json.Json;
import dev.culvert.store.types.Column;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** What transforms keep beside their definitions. */
public final class Transforms {
  /** A subquery for the {@link Basis} of the resource {@code r}, if it is a transform. */
  public static final String BASIS = "SELECT basis FROM transform WHERE rid = r.rid";

  private Transforms() {}

  /** After a put that changed the definition. The columns are null if they cannot be known yet. */
  public static void expect(Handle handle, String rid, @Nullable List<Column> columns) {
    handle
        .createUpdate(
            """
            INSERT INTO transform (rid, expected_columns) VALUES (:rid, :columns)
            ON CONFLICT (rid) DO UPDATE SET expected_columns = excluded.expected_columns
            """)
        .bind("rid", rid)
        .bind("columns", columns == null ? null : Json.write(columns))
        .execute();
  }

  /** The columns that the next build will give, if the definition is newer than the last build. */
  public static Optional<List<Column>> expectedColumns(Handle handle, String rid) {
    return find(handle, "expected_columns", rid, Column[].class).map(List::of);
  }

  /** Empty until a build has committed. */
  public static Optional<Basis> basis(Handle handle, String rid) {
    return find(handle, "basis", rid, Basis.class);
  }

  /** Within a build's commit. */
  public static void built(Handle handle, String rid, Basis basis) {
    handle.execute(
        "UPDATE transform SET basis = ?, expected_columns = NULL WHERE rid = ?",
        Json.write(basis),
        rid);
  }

  private static <T> Optional<T> find(Handle handle, String column, String rid, Class<T> type) {
    return handle
        .select(
            "SELECT %1$s FROM transform WHERE rid = ? AND %1$s IS NOT NULL".formatted(column), rid)
        .mapTo(String.class)
        .findOne()
        .map(json -> Json.read(json, type));
  }
}
