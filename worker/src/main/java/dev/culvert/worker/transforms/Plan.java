package dev.culvert.worker.transforms;

import dev.culvert.datasets.sql.protocol.Query;
import dev.culvert.store.transforms.Basis;
import org.jspecify.annotations.Nullable;

/**
 * What one build of a transform runs.
 *
 * @param basis what the dataset will have been computed from
 * @param reason why everything is computed; null if it is not
 */
record Plan(Kind kind, Query query, Basis basis, @Nullable String reason) {

  /** How the query's rows meet those of the dataset. */
  enum Kind {
    FULL,
    APPEND,
    MERGE
  }
}
