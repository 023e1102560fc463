package dev.culvert.datasets.write;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.SortedSetMultimap;
import com.google.common.collect.TreeMultimap;
import com.google.common.primitives.Ints;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowJson;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.FileMetrics;
import dev.culvert.datasets.table.KeyIndex;
import dev.culvert.datasets.table.RepeatedHashes;
import dev.culvert.datasets.table.Scans;
import dev.culvert.datasets.table.TableFiles;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;

/** Refuses a null or repeated primary key. Only the hint quotes data, since messages travel far. */
final class KeyCheck {
  private static final int QUOTED_CHARACTERS = 200;
  private static final int MAX_SUSPECTS = 20_000;

  private final Workspace work;
  private final List<Field> key;
  private final int[] places;

  KeyCheck(Workspace work) {
    this.work = work;
    this.key = work.primaryKey();
    this.places = work.schema().places(key);
  }

  /** Ends a read at its first null key. */
  void refuseNulls(RowBatch batch) {
    for (int place : places) {
      if (batch.column(place).nullCount() > 0) {
        throw violation("is null in a row", "");
      }
    }
  }

  /** Checks a table whose keys were all seen not to be null, by its indexes if it is large. */
  void checkNew(TableFiles layout) {
    if (TableFiles.rowsIn(layout.data()) < 8 * KeyIndex.MIN_ROWS) {
      check(work.scans().live(layout));
      return;
    }
    List<Path> indexes = layout.data().stream().map(new KeyLookup(work)::indexFile).toList();
    SortedSetMultimap<Integer, Integer> suspects = TreeMultimap.create();
    RepeatedHashes.find(
        indexes,
        work.engine()::checkpoint,
        (place, position) -> {
          if (suspects.size() < MAX_SUSPECTS) {
            suspects.put(place, position);
          }
        });
    Map<DataFile, int[]> rows = new LinkedHashMap<>();
    suspects.asMap().forEach((place, at) -> rows.put(layout.data().get(place), Ints.toArray(at)));
    check(
        suspects.size() < MAX_SUSPECTS
            ? work.scans().live(layout, List.of(), rows)
            : work.scans().live(layout));
  }

  /** Checks the keys of some of a table's files against all its rows. */
  void checkAgainst(List<DataFile> added, TableFiles layout) {
    String rows = work.scans().files(TableFiles.locations(added));
    KeyLookup lookup = new KeyLookup(work);
    int[] all = IntStream.range(0, key.size()).toArray();
    try (RowStream keys = work.stream(rows, key)) {
      work.forEachBatch(keys, batch -> lookup.add(batch, all));
    }
    check(
        "SELECT h.* FROM (%s) h SEMI JOIN (%s) a ON %s"
            .formatted(
                lookup.candidates(layout, FileMetrics.near(layout.data(), added, key)),
                rows,
                Scans.same(key, "h", "a")));
  }

  /** Checks the rows of a query against each other. */
  void check(String rows) {
    work.engine()
        .createTable(
            "violation",
            """
            SELECT %s, count(*) AS n FROM (%s) GROUP BY %s HAVING n > 1 OR %s LIMIT 1
            """
                .formatted(
                    Scans.names(key),
                    rows,
                    Scans.identity(key),
                    key.stream().map(it -> it.storedName() + " IS NULL").collect(joining(" OR "))));
    List<Long> counts = work.engine().query("SELECT n FROM violation", row -> row.getLong(1));
    if (counts.isEmpty()) {
      return;
    }
    try (RowStream found = work.stream("FROM violation", key)) {
      String json = RowJson.firstRows(found, 1).get(0);
      String example =
          json.length() > QUOTED_CHARACTERS ? json.substring(0, QUOTED_CHARACTERS) + "..." : json;
      throw violation(
          counts.get(0) > 1 ? "is the same in " + counts.get(0) + " rows" : "is null in a row",
          "One such key is " + example + ". ");
    }
  }

  private CulvertException violation(String problem, String example) {
    String names = key.stream().map(field -> '"' + field.name() + '"').collect(joining(", "));
    return new CulvertException(
        ErrorCode.KEY_VIOLATION,
        "the primaryKey (" + names + ") " + problem,
        example + "Choose columns that tell every row apart, or leave such rows out in the query.");
  }
}
