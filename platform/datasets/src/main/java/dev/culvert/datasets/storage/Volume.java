package dev.culvert.datasets.storage;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The files at one {@link Place}. A key is a file's path below the place. Thread-safe. */
public interface Volume {
  /**
   * What a listing found.
   *
   * @param uploadId set if it is no file, but an upload in parts that was never completed
   */
  record Stored(String key, @Nullable String uploadId) {}

  Place place();

  /** The checkpoint runs on the calling thread while it waits for a transfer. */
  LocalFiles open(Runnable checkpoint);

  /** Everything below a folder, at any depth. */
  List<Stored> list(String folder);

  void delete(List<Stored> files);

  /** Removes a folder and those in it, as far as they are empty. */
  void prune(String folder);

  /** The text of a small file that may change; empty if there is none. */
  Optional<String> read(String key);

  /** Replaces a small file, durably and in one step. */
  void write(String key, String text);

  /** Throws unless files can be written, listed and deleted. */
  void checkUsable();
}
