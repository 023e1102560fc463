package dev.culvert.worker.imports;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.values.SourceColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Gives each column whose values have no fixed scale the greatest that they have had so far. */
final class NumericScales {
  private final ImportJob job;
  private final Datasets datasets;
  private final boolean measureAll;

  /**
   * The source is asked only about a column that the dataset does not yet hold as a decimal.
   *
   * @param measureAll asks about all, as after a read that may have met a greater scale
   */
  NumericScales(ImportJob job, Datasets datasets, boolean measureAll) {
    this.job = job;
    this.datasets = datasets;
    this.measureAll = measureAll;
  }

  /** The query must be one for all of the import's rows. */
  Map<String, Integer> of(SourceSession session, SourceQuery query, List<SourceColumn> columns) {
    List<String> names =
        columns.stream().filter(SourceColumn::scaleVaries).map(SourceColumn::name).toList();
    Map<String, Integer> scales = new HashMap<>();
    boolean measure = measureAll;
    for (String name : names) {
      Optional<ColumnType> held =
          job.held().stream().filter(each -> each.name().equals(name)).map(Column::type).findAny();
      boolean wasText = held.filter(ColumnType.STRING::equals).isPresent();
      scales.put(name, wasText ? ofText(name) : held.map(ColumnType::scale).orElse(0));
      measure |= held.filter(type -> type.kind() == ColumnType.Kind.DECIMAL).isEmpty();
    }
    if (measure) {
      session.greatestScales(query, names).forEach((name, s) -> scales.merge(name, s, Math::max));
    }
    return scales;
  }

  /** Rows that the source has purged may have more places than any that it still has. */
  private int ofText(String name) {
    if (!job.definition().keepsHistory()) {
      return 0;
    }
    int scale = 0;
    try (RowStream rows = datasets.rows(Objects.requireNonNull(job.latest()), List.of(name))) {
      RowCursor cursor = new RowCursor(rows);
      while (cursor.next()) {
        String text = Objects.requireNonNullElse(cursor.text(0), "");
        scale = Math.max(scale, text.contains(".") ? text.length() - text.indexOf('.') - 1 : 0);
      }
    }
    return Math.min(scale, ColumnType.MAX_PRECISION);
  }
}
