package dev.culvert.datasets.sql.protocol;

import dev.culvert.store.transforms.Incremental;
import dev.culvert.store.transforms.TransformDefinition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a query's result is kept up to date in parts, which the query must allow.
 *
 * @param outputKey the result's columns by which rows are replaced; empty if rows are only appended
 * @param inputKeys the inputs that are read in parts, each with its columns that hold the key
 */
public record Increments(List<String> outputKey, Map<String, List<String>> inputKeys) {

  /** Null for a transform that is not incremental. */
  public static @Nullable Increments of(TransformDefinition transform) {
    Incremental incremental = transform.incremental();
    return incremental == null
        ? null
        : new Increments(incremental.outputKey(), transform.inputKeys());
  }
}
