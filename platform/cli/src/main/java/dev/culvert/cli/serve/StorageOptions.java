package dev.culvert.cli.serve;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that say where datasets are kept. */
final class StorageOptions {
  @Option(
      names = "--storage",
      paramLabel = "DIR|s3://BUCKET/PREFIX",
      description = "Where datasets are kept, if not in the data directory.")
  private @Nullable String location;

  /** Null if none was given. */
  @Nullable String location() {
    return location;
  }
}
