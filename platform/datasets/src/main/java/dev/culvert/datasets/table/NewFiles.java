package dev.culvert.datasets.table;

import dev.culvert.datasets.storage.DatasetFolder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names the files of one write. A name starts with the sequence number that the write hopes to
 * commit as, and holds the write's id, by which the sweep knows whether it still may.
 */
public final class NewFiles {
  private static final Pattern NAME =
      Pattern.compile("(?:data|changes|metadata)/\\d{8,18}-(?:\\d{5,}-)?(\\w+)-[^/]*");

  private final DatasetFolder storage;
  private final String prefix;
  private final String writeId;
  private final Set<String> named = ConcurrentHashMap.newKeySet();

  /** The id is letters and digits, and starts with a letter. */
  public NewFiles(DatasetFolder storage, long sequence, String writeId) {
    this.storage = storage;
    this.prefix = String.format(Locale.ROOT, "%08d-", sequence);
    this.writeId = writeId;
  }

  /** The id of the write that made a file; empty if the name is not one of ours. */
  public static Optional<String> writeOf(String name) {
    Matcher parts = NAME.matcher(name);
    return parts.matches() ? Optional.of(parts.group(1)) : Optional.empty();
  }

  public String data() {
    return next(DatasetFolder.DATA, "rows.parquet");
  }

  public String positionDeletes() {
    return next(DatasetFolder.DATA, "deletes.parquet");
  }

  public String removedRows() {
    return next(DatasetFolder.CHANGES, "removed.parquet");
  }

  /** A name to write under before a rename. */
  public String partial() {
    return next(DatasetFolder.DATA, "index.partial");
  }

  /** Counts a file that is named after another as this write's too. */
  public void adopt(String location) {
    named.add(location);
  }

  /** Publishes the files that belong to those given, and deletes the rest. */
  public void keepOnly(Set<String> needed) {
    List<String> rest =
        named.stream().filter(it -> !needed.contains(KeyIndex.ownerOf(it))).toList();
    storage.discard(rest);
    rest.forEach(named::remove);
    storage.publish(named);
  }

  public void discard() {
    storage.discard(named);
  }

  String metadata(String name) {
    return next(DatasetFolder.METADATA, name);
  }

  /** Names sort in the order in which they were given out. */
  private synchronized String next(String folder, String name) {
    String location =
        storage.location(
            String.format(
                Locale.ROOT, "%s/%s%05d-%s-%s", folder, prefix, named.size(), writeId, name));
    named.add(location);
    return location;
  }
}
