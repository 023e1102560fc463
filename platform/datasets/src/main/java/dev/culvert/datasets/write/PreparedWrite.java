package dev.culvert.datasets.write;

import dev.culvert.datasets.table.TableVersion;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A write whose files are all on disk.
 *
 * @param filesBefore the files of the version before
 * @param version the table as the write leaves it; the version before, if nothing changed
 * @param addedFiles hold the rows that were added, and changed rows as they are now
 * @param removedFiles hold the rows that were removed, and changed rows as they were
 */
public record PreparedWrite(
    Set<String> filesBefore,
    TableVersion version,
    boolean newColumns,
    long rowsAdded,
    long rowsChanged,
    long rowsRemoved,
    List<String> addedFiles,
    List<String> removedFiles) {

  /** The files of the version, and those that record the change. */
  public Set<String> filesNeeded() {
    Set<String> files = new HashSet<>(version.files());
    files.addAll(addedFiles);
    files.addAll(removedFiles);
    return files;
  }

  public boolean changesAnything() {
    return newColumns || rowsAdded + rowsChanged + rowsRemoved > 0;
  }
}
