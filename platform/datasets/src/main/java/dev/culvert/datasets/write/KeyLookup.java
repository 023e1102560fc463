package dev.culvert.datasets.write;

import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowEquality;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.KeyIndex;
import dev.culvert.datasets.table.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;

/** Narrows a search for some primary keys to the few rows that can have them. */
final class KeyLookup {
  /** With more keys, or more rows of one file, reading the files whole is about as quick. */
  private static final int MAX_KEYS = 200_000;

  private static final int MAX_POSITIONS = 20_000;

  private final Workspace work;
  private long[] hashes = new long[1024];
  private int keys;

  KeyLookup(Workspace work) {
    this.work = work;
  }

  /** Adds the keys that stand at these places in the batch's rows. */
  void add(RowBatch batch, int[] places) {
    if (keys <= MAX_KEYS) {
      LongStream.of(RowEquality.hashes(batch, places)).forEach(this::add);
    }
  }

  private void add(long hash) {
    if (keys <= MAX_KEYS) {
      hashes = keys < hashes.length ? hashes : Arrays.copyOf(hashes, 2 * keys);
      hashes[keys++] = hash;
    }
  }

  /**
   * A query of rows of the table, among which are all that have one of the keys.
   *
   * @param near the table's files that may hold one
   */
  String candidates(TableFiles layout, List<DataFile> near) {
    if (keys > MAX_KEYS || work.primaryKey().isEmpty()) {
      return work.scans().live(layout, near, Map.of());
    }
    // Asked for together, they are fetched side by side.
    work.storage()
        .find(
            near.stream()
                .filter(file -> file.recordCount() >= KeyIndex.MIN_ROWS)
                .map(file -> KeyIndex.location(file.location(), work.primaryKey()))
                .toList());
    List<DataFile> whole = new ArrayList<>();
    Map<DataFile, int[]> parts = new LinkedHashMap<>();
    for (DataFile file : near) {
      if (file.recordCount() < KeyIndex.MIN_ROWS) {
        whole.add(file);
        continue;
      }
      int[] positions = positions(index(file));
      if (positions.length > MAX_POSITIONS) {
        whole.add(file);
      } else if (positions.length > 0) {
        parts.put(file, positions);
      }
    }
    return work.scans().live(layout, whole, parts);
  }

  private int[] positions(KeyIndex index) {
    IntStream.Builder positions = IntStream.builder();
    for (int i = 0; i < keys; i++) {
      index.find(hashes[i], positions);
    }
    return positions.build().sorted().distinct().toArray();
  }

  /** The path of the index of a file that this write made. */
  Path indexFile(DataFile file) {
    String location = KeyIndex.location(file.location(), work.primaryKey());
    if (file.recordCount() < KeyIndex.MIN_ROWS) {
      work.files().adopt(location);
      writeIndex(file, location);
    }
    return work.storage().local(location);
  }

  /** A file that was written under another key, or under none, gets its index now. */
  private KeyIndex index(DataFile file) {
    Optional<KeyIndex> index = KeyIndex.open(work.storage(), file, work.primaryKey());
    if (index.isEmpty()) {
      String partial = work.files().partial();
      writeIndex(file, partial);
      work.storage().publishAs(partial, KeyIndex.location(file.location(), work.primaryKey()));
    }
    return index.or(() -> KeyIndex.open(work.storage(), file, work.primaryKey())).orElseThrow();
  }

  private void writeIndex(DataFile file, String location) {
    List<Field> key = work.primaryKey();
    int[] places = IntStream.range(0, key.size()).toArray();
    KeyIndex.Builder index = new KeyIndex.Builder();
    try (RowStream keys = work.stream(work.scans().files(List.of(file.location())), key)) {
      work.forEachBatch(keys, batch -> index.add(batch, places));
    }
    try {
      index.write(work.storage().create(location));
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
  }
}
