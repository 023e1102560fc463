package dev.culvert.datasets.storage;

import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.datasets.engine.SpillSpace;
import dev.culvert.store.errors.CulvertException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Local copies of files in S3, for one process. A copy that is pinned stays. Of the others, the
 * least recently used go once all together are over the bound, or take more than is left free.
 */
final class FileCache {
  private final SpillSpace scratch;
  private final long boundBytes;
  private final Map<String, Copy> copies = new LinkedHashMap<>(16, 0.75f, true);
  private @Nullable Path directory;
  private long heldBytes;
  private long made;

  /** A local file, which may not be whole yet. No path is ever used for a second one. */
  static final class Copy {
    private final String location;
    private final Path path;
    private final ReentrantLock filling = new ReentrantLock();
    private volatile boolean whole;
    private volatile @Nullable CulvertException lastFailure;
    private int pins = 1;
    private long bytes;

    private Copy(String location, Path path) {
      this.location = location;
      this.path = path;
    }

    Path path() {
      return path;
    }

    boolean isWhole() {
      return whole;
    }
  }

  FileCache(SpillSpace scratch, long boundBytes) {
    this.scratch = scratch;
    this.boundBytes = boundBytes;
  }

  /** The copy that all readers of this file share. */
  synchronized Copy pin(String location) {
    Copy copy = copies.get(location);
    if (copy == null) {
      copy = create(location);
      copies.put(location, copy);
    } else {
      copy.pins++;
    }
    return copy;
  }

  /** A pinned place for a new file, which nobody else sees until it is {@linkplain #keep kept}. */
  synchronized Copy create(String location) {
    try {
      if (directory == null) {
        directory = scratch.newDirectory();
      }
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
    made++;
    return new Copy(location, directory.resolve(Long.toString(made)));
  }

  /**
   * Makes a pinned copy whole, unless the download finds no file. Those who ask for one at the same
   * time share one download, and its failure.
   */
  @SuppressWarnings("ReferenceEquality") // Each failure is a new object.
  void fill(Copy copy, Predicate<Path> download) {
    CulvertException earlier = copy.lastFailure;
    try {
      copy.filling.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Transfers.interrupted();
    }
    try {
      CulvertException failure = copy.lastFailure;
      if (failure != null && failure != earlier) {
        throw new CulvertException(failure.failure(), failure.isRetryable(), failure);
      } else if (!copy.whole && download.test(copy.path)) {
        keep(copy);
      }
    } catch (CulvertException e) {
      if (!Thread.currentThread().isInterrupted()) {
        copy.lastFailure = e;
      }
      throw e;
    } finally {
      copy.filling.unlock();
      deleteIfLetGo(copy);
    }
  }

  /** Takes a pinned copy as whole. */
  synchronized void keep(Copy copy) {
    if (copy.pins > 0) {
      copy.whole = true;
      copy.bytes = copy.path.toFile().length();
      heldBytes += copy.bytes;
      copies.putIfAbsent(copy.location, copy);
      trim();
    }
  }

  /** The file was deleted or replaced, so no later reader gets the copy. */
  synchronized void forget(String location) {
    Copy copy = copies.remove(location);
    if (copy != null && copy.pins == 0) {
      delete(copy);
    }
  }

  synchronized void unpin(Collection<Copy> pinned) {
    for (Copy copy : pinned) {
      copy.pins--;
      if (copy.pins == 0 && !(copy.whole && copy.equals(copies.get(copy.location)))) {
        copies.remove(copy.location, copy);
        delete(copy);
      }
    }
    trim();
  }

  /** A download can outlast the operation that asked for it. */
  private synchronized void deleteIfLetGo(Copy copy) {
    if (copy.pins == 0 && !copy.whole) {
      delete(copy);
    }
  }

  private void trim() {
    long free = directory == null ? 0 : directory.toFile().getUsableSpace();
    long allowed = Math.min(boundBytes, (heldBytes + free) / 2);
    for (var oldest = copies.values().iterator(); heldBytes > allowed && oldest.hasNext(); ) {
      Copy copy = oldest.next();
      if (copy.pins == 0) {
        oldest.remove();
        delete(copy);
      }
    }
  }

  private void delete(Copy copy) {
    heldBytes -= copy.bytes;
    copy.bytes = 0;
    try {
      Files.deleteIfExists(copy.path);
    } catch (IOException e) {
      LoggerFactory.getLogger(FileCache.class).warn("cannot delete {}", copy.path, e);
    }
  }
}
