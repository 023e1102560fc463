package dev.culvert.worker.imports;

import dev.culvert.store.connectivity.AppendSettings;
import dev.culvert.store.connectivity.CursorColumn;
import dev.culvert.store.connectivity.ImportColumns;
import dev.culvert.store.types.Column;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.values.CursorValue;
import dev.culvert.worker.sources.values.SourceColumn;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An APPEND import's query, as the source has described it.
 *
 * @param ceiling the source's own position now, if it has one
 */
record AppendQuery(
    AppendSettings settings,
    SourceQuery unbound,
    List<Column> columns,
    List<String> key,
    SourceColumn cursorColumn,
    CursorColumn cursor,
    @Nullable BigDecimal ceiling) {

  static AppendQuery describe(
      ImportJob job, AppendSettings settings, SourceSession session, NumericScales scales) {
    SourceQuery guess = job.query().from(CursorValue.parse(settings.initialValue().toString()));
    List<SourceColumn> described =
        session.describe(guess, columns -> of(job, settings, guess, columns, null));
    AppendQuery first = of(job, settings, guess, described, null);
    SourceQuery query =
        guess.withScales(scales.of(session, first.from(first.cursor.initial()), described));
    BigDecimal ceiling = first.positions().ceiling(session::clock, settings.zoneId());
    return of(job, settings, query, described.stream().map(query::scaled).toList(), ceiling);
  }

  private static AppendQuery of(
      ImportJob job,
      AppendSettings settings,
      SourceQuery query,
      List<SourceColumn> described,
      @Nullable BigDecimal ceiling) {
    List<Column> columns = described.stream().map(SourceColumn::column).toList();
    ImportColumns result = new ImportColumns(columns, job.held());
    List<String> key = result.primaryKey(job.definition());
    CursorColumn cursor = result.cursor(settings);
    SourceColumn cursorColumn = described.get(columns.indexOf(cursor.column()));
    return new AppendQuery(settings, query, columns, key, cursorColumn, cursor, ceiling);
  }

  /** The query with a position bound to each {@code ?}. */
  SourceQuery from(BigDecimal position) {
    return unbound.from(positions().cursor(position));
  }

  private CursorPositions positions() {
    return new CursorPositions(cursor, cursorColumn.rowVersion());
  }
}
