package dev.culvert.datasets.table;

import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names the files of one write. Each name starts with the sequence number that the write hopes to
 * commit as. Once that number is taken, a file that its transaction does not hold never will be.
 */
public final class NewFiles {
  private static final Pattern NAME = Pattern.compile("[a-z]+/(\\d{8,18})-.*");

  private final Storage storage;
  private final String table;
  private final String prefix;
  private final Set<String> named = ConcurrentHashMap.newKeySet();

  public NewFiles(Storage storage, String datasetRid, long sequence) {
    this.storage = storage;
    this.table = storage.table(datasetRid).toString();
    this.prefix = String.format(Locale.ROOT, "%08d-", sequence);
    if (sequence == 1) {
      storage.createTable(datasetRid);
    }
  }

  /** The sequence number in a file's name; empty if the name is not one of ours. */
  public static OptionalLong sequenceOf(String location) {
    Matcher name = NAME.matcher(Storage.name(location));
    return name.matches() ? OptionalLong.of(Long.parseLong(name.group(1))) : OptionalLong.empty();
  }

  public String data() {
    String place = String.format(Locale.ROOT, "%05d-", named.size());
    return next(Storage.DATA, place + UUID.randomUUID() + ".parquet");
  }

  public String positionDeletes() {
    return next(Storage.DATA, UUID.randomUUID() + "-deletes.parquet");
  }

  public String removedRows() {
    return next(Storage.CHANGES, UUID.randomUUID() + "-removed.parquet");
  }

  /** A name to write under before a rename. */
  public String partial() {
    return next(Storage.DATA, UUID.randomUUID() + ".partial");
  }

  /** Counts a file that is named after another as this write's too. */
  public void adopt(String location) {
    named.add(location);
  }

  /** Publishes the files that belong to those given, and deletes the rest. */
  public void keepOnly(Set<String> needed) {
    for (String location : Set.copyOf(named)) {
      if (!needed.contains(KeyIndex.ownerOf(location))) {
        storage.deleteFile(location);
        named.remove(location);
      }
    }
    storage.publish(named);
  }

  /** Whether every file is still there. */
  public boolean areIntact() {
    return named.stream().allMatch(location -> storage.newInputFile(location).exists());
  }

  public void discard() {
    named.forEach(storage::deleteFile);
  }

  String metadata(String uniqueName) {
    return next(Storage.METADATA, uniqueName);
  }

  String table() {
    return table;
  }

  private String next(String folder, String name) {
    String location = table + "/" + folder + "/" + prefix + name;
    named.add(location);
    return location;
  }
}
