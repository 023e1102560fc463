package dev.culvert.datasets.write;

import static java.util.stream.Collectors.groupingBy;

import dev.culvert.datasets.table.TableFiles;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * Keeps a table quick to read. It is a step of the write, so it can never conflict with one.
 *
 * <p>Files are merged when eight are of about the same small size, so a row is copied three times
 * at most on its way to a full file. A file is also rewritten once a third of its rows are deleted.
 */
final class Compaction {
  private static final int FAN_IN = 8;
  private static final int TIERS = 3;

  private Compaction() {}

  /** The same rows, in the same layout if nothing is due. */
  static TableFiles apply(Workspace work, TableFiles layout, long liveRows, long justRemoved) {
    if (liveRows == 0) {
      return TableFiles.EMPTY;
    }
    List<DataFile> crowded = crowded(layout.data());
    List<DeleteFile> crowdedDeletes = crowded(layout.deletes());
    boolean countDeleted = !crowdedDeletes.isEmpty() || justRemoved * FAN_IN > liveRows;
    List<DataFile> worn = countDeleted ? worn(work, layout) : List.of();
    List<DataFile> rewritten =
        layout.data().stream().filter(f -> crowded.contains(f) || worn.contains(f)).toList();
    List<DeleteFile> merged = worn.isEmpty() ? crowdedDeletes : layout.deletes();
    if (rewritten.isEmpty() && merged.isEmpty()) {
      return layout;
    }
    TableFiles kept =
        new TableFiles(without(layout.data(), rewritten), without(layout.deletes(), merged));
    List<DataFile> data =
        work.writeData(
            work.stream(work.scans().live(layout, rewritten, Map.of()), work.schema().fields()));
    if (kept.data().isEmpty()) {
      return new TableFiles(data, List.of());
    }
    TableFiles remaining = new TableFiles(kept.data(), merged);
    return kept.plus(
        data,
        merged.isEmpty()
            ? List.of()
            : PositionDeletes.write(work, remaining, work.scans().deleted(remaining)));
  }

  static <F extends ContentFile<F>> List<F> crowded(List<F> files) {
    return files.stream().collect(groupingBy(Compaction::tier)).entrySet().stream()
        .filter(tier -> tier.getKey() > 0 && tier.getValue().size() >= FAN_IN)
        .flatMap(tier -> tier.getValue().stream())
        .toList();
  }

  /** 0 for a file that is at least an eighth full, 1 for a sixty-fourth, and so on. */
  private static int tier(ContentFile<?> file) {
    double full =
        Math.max(
            (double) file.recordCount() / DataFileWriter.FULL_ROWS,
            (double) file.fileSizeInBytes() / DataFileWriter.FULL_BYTES);
    int tier = 0;
    for (full *= FAN_IN; full < 1 && tier < TIERS; full *= FAN_IN) {
      tier++;
    }
    return tier;
  }

  private static List<DataFile> worn(Workspace work, TableFiles layout) {
    record Deleted(DataFile file, long rows) {}
    return work
        .engine()
        .query(
            "SELECT id >> 32, count(*) FROM (" + work.scans().deleted(layout) + ") GROUP BY ALL",
            row -> new Deleted(layout.data().get(row.getInt(1)), row.getLong(2)))
        .stream()
        .filter(deleted -> 3 * deleted.rows() >= deleted.file().recordCount())
        .map(Deleted::file)
        .toList();
  }

  private static <F> List<F> without(List<F> files, List<F> some) {
    return files.stream().filter(file -> !some.contains(file)).toList();
  }
}
