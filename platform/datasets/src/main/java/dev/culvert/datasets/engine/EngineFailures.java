package dev.culvert.datasets.engine;

import static java.util.Objects.requireNonNull;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Says what a failure of DuckDB or the disk means to the user. */
public final class EngineFailures {
  private static final String FILES = "a dataset's files cannot be read or written: ";

  private EngineFailures() {}

  public static RuntimeException explain(Throwable cause) {
    if (cause instanceof UncheckedIOException wrapped) {
      return explain(requireNonNull(wrapped.getCause()));
    } else if (cause instanceof RuntimeException unchecked) {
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
          FILES + message(cause),
          "Check that the platform's storage and data directory are intact and have free space, then try again.",
          cause);
    }
    return new IllegalStateException("DuckDB failed: " + message(cause), cause);
  }

  /** Whether it is an explained failure to read or write a file. */
  public static boolean isOfFiles(RuntimeException failure) {
    return message(failure).startsWith(FILES);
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
