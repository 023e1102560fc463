package dev.culvert.datasets.storage;

import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.datasets.engine.SpillSpace;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;

/** Opens places. All those in S3 share one client and one cache. */
public final class Volumes {
  public static final long DEFAULT_CACHE_BYTES = 10L << 30;

  private final S3Access access;
  private final FileCache cache;
  private final LongAdder errors = new LongAdder();
  private @Nullable S3Client client;

  /** Copies of files in S3 are kept in {@code scratch}, up to {@code cacheBytes}. */
  public Volumes(S3Access access, Path scratch, long cacheBytes) {
    this.access = access;
    this.cache = new FileCache(new SpillSpace(scratch), cacheBytes);
  }

  public Volume at(Place place) {
    return place instanceof Place.Prefix prefix
        ? new Bucket(prefix, this::client, cache, errors)
        : new DirectoryVolume(((Place.Directory) place).path());
  }

  /** How many requests to S3, and how many operations on the disk, have failed in this process. */
  public long errors() {
    return errors.sum();
  }

  /** Counts a failure if it is the disk's. Those of S3 are counted as they happen. */
  public void note(RuntimeException failure) {
    if (EngineFailures.isOfFiles(failure)) {
      errors.increment();
    }
  }

  /** Opens a place that was typed. A directory is made if need be, and known by its real path. */
  Volume prepare(Place typed) {
    if (typed instanceof Place.Directory directory) {
      try {
        if (!Files.isDirectory(directory.path())) {
          Files.createDirectories(
              directory.path(),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        return at(new Place.Directory(directory.path().toRealPath()));
      } catch (IOException e) {
        throw new CulvertException(
            ErrorCode.INVALID_ARGUMENT,
            "the storage " + typed + " is no directory, and cannot be made one",
            "Name a directory that the user of culvert serve may write to.",
            e);
      }
    }
    return at(typed);
  }

  private synchronized S3Client client() {
    if (client == null) {
      client = access.connect();
    }
    return client;
  }
}
