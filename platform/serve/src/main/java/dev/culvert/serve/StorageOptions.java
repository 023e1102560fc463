package dev.culvert.serve;

import dev.culvert.datasets.storage.Place;
import dev.culvert.datasets.storage.Volumes;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that say where datasets are kept. */
final class StorageOptions {
  @Option(
      names = "--storage",
      paramLabel = "DIR|s3://BUCKET/PREFIX",
      description = "Where datasets are kept, if not in the data directory.")
  private @Nullable String location;

  @Option(
      names = "--storage-cache-bytes",
      paramLabel = "N",
      description =
          "The most that idle copies of files in S3 take on this machine. Default: 10 GiB.")
  private long cacheBytes = Volumes.DEFAULT_CACHE_BYTES;

  Place place(DataDirectory data) {
    return location == null ? new Place.Directory(data.datasets()) : Place.parse(location);
  }

  long cacheBytes() {
    if (cacheBytes < 0) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "--storage-cache-bytes cannot be " + cacheBytes,
          "Give 0 or more.");
    }
    return cacheBytes;
  }

  /** Null if none was given. */
  @Nullable String location() {
    return location;
  }
}
