package dev.culvert.datasets.engine;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;

/** Says what a failure of DuckDB or the disk means to the user. */
public final class EngineFailures {
  private EngineFailures() {}

  public static RuntimeException explain(Throwable cause) {
    if (cause instanceof RuntimeException unchecked) {
      return unchecked;
    }
    if (isOutOfMemory(cause)) {
      return new CulvertException(
          ErrorCode.LIMIT_EXCEEDED,
          "the rows are too large for the memory or the scratch disk of one dataset operation",
          "Leave out the largest columns, or free space in the data directory.",
          cause);
    }
    if (cause instanceof IOException || message(cause).contains("IO Error")) {
      return new CulvertException(
          ErrorCode.UNAVAILABLE,
          "a dataset's files cannot be read or written: " + message(cause),
          "Check that the platform's data directory is intact and has free space, then try again.",
          cause);
    }
    return new IllegalStateException("DuckDB failed: " + message(cause), cause);
  }

  static boolean isOutOfMemory(Throwable cause) {
    return message(cause).contains("Out of Memory Error");
  }

  private static String message(Throwable cause) {
    String message = String.valueOf(cause.getMessage());
    // The lines after the first repeat the statement.
    return message.lines().findFirst().orElse(message);
  }
}
