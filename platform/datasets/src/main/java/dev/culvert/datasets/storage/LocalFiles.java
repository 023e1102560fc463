package dev.culvert.datasets.storage;

import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/**
 * One operation's hold on files of a {@link Volume}, as the local paths that DuckDB needs. A path
 * is good until this is closed. A published file never changes.
 */
public interface LocalFiles extends AutoCloseable {
  /** The paths of files that should exist, or that this operation is writing. */
  List<Path> read(List<String> keys);

  /** The same for files that may be missing. Nothing is at the path of one that is. */
  List<Path> find(List<String> keys);

  /** Where to write a new file. */
  Path create(String key);

  /** Makes new files durable, and readable by every process. */
  void publish(Collection<String> keys);

  /** Publishes a new file under another key in one step, in place of any that is there. */
  void publishAs(String key, String otherKey);

  /** Takes back new files, published or not. */
  void discard(Collection<String> keys);

  @Override
  void close();
}
