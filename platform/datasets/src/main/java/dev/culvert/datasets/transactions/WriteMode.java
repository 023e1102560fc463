package dev.culvert.datasets.transactions;

import dev.culvert.datasets.rows.RowSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of a write meet the rows that the dataset holds. Columns are named as in the rows
 * written. In every mode but {@link Append}, a row that is already held is not written again.
 */
public sealed interface WriteMode {
  /** The columns that must be unique and not null afterwards; empty if there are none. */
  default List<String> primaryKey() {
    return List.of();
  }

  /** The dataset becomes these rows. Without a key, identical rows keep their count. */
  record ReplaceAll(@Override List<String> primaryKey) implements WriteMode {}

  /**
   * A row replaces the held row of the same key.
   *
   * @param deletedKeys keys whose rows go, unless they are among the rows written; its columns are
   *     the key's, in order and of the same types. It is read after the rows.
   */
  record Upsert(@Override List<String> primaryKey, @Nullable RowSource deletedKeys)
      implements WriteMode {
    public Upsert(List<String> primaryKey) {
      this(primaryKey, null);
    }
  }

  /**
   * Nothing is removed, and each distinct row ends with the greater of its two counts. The rows
   * must be all that the source has for each value, or null, that they hold in {@code column}.
   */
  record InsertOnly(String column) implements WriteMode {}

  /** Every row is added. */
  record Append() implements WriteMode {}

  /**
   * The rows replace all held rows of the keys among them or in {@code affectedKeys}. Keys may be
   * null and may repeat.
   */
  record ReplaceKeys(List<String> key, RowSource affectedKeys) implements WriteMode {}
}
