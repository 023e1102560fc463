package dev.culvert.worker.sources.session;

import dev.culvert.datasets.rows.ColumnVector;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ValueConverter;
import dev.culvert.store.types.ValueText;
import dev.culvert.worker.sources.dialect.SourceConnection.Prepared;
import dev.culvert.worker.sources.dialect.SourceConnection.Rows;
import dev.culvert.worker.sources.dialect.TablesRead;
import dev.culvert.worker.sources.sockets.RowMemory;
import dev.culvert.worker.sources.values.SourceColumn;
import dev.culvert.worker.sources.values.ValueLoss;
import dev.culvert.worker.sources.values.ValueSink;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's rows on their way from the source. Closing the session ends it. */
public final class SourceRead implements RowSource {
  private final SourceSession session;
  private final ColumnPlan plan;
  private final List<Column> columns;
  private final Prepared prepared;
  private final Rows rows;
  private final ValueSink[] sinks;
  private final boolean converts;
  private @Nullable RowBatch unconverted;

  SourceRead(SourceSession session, ColumnPlan plan, Prepared prepared) {
    this.session = session;
    this.plan = plan;
    this.columns = plan.columns().stream().map(SourceColumn::column).toList();
    this.prepared = prepared;
    this.rows = session.take(unused -> prepared.execute(plan.asText()));
    this.converts = !columns.equals(plan.delivered());
    this.sinks = new ValueSink[columns.size()];
    RowBatch first = new RowBatch(plan.delivered(), 1);
    int maxValueBytes = session.login().options().maxValueBytes();
    Arrays.setAll(
        sinks,
        i -> new ValueSink(first.column(i), maxValueBytes, plan.columns().get(i).scaleVaries()));
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  /** The same columns, with what the source says of them. */
  public List<SourceColumn> sourceColumns() {
    return List.copyOf(plan.columns());
  }

  /** Ask once the last row has arrived. */
  public TablesRead tables() {
    return session.take(unused -> prepared.tablesRead());
  }

  /** What the rows read so far have lost. */
  public List<ValueLoss> losses() {
    return Arrays.stream(sinks).flatMap(sink -> sink.losses().stream()).toList();
  }

  @Override
  public boolean fill(RowBatch batch) {
    if (!converts) {
      return deliver(batch);
    }
    if (unconverted != null) {
      unconverted.clear();
    }
    if (unconverted == null || unconverted.rowsLeft() != batch.rowsLeft()) {
      unconverted = new RowBatch(plan.delivered(), batch.rowsLeft());
    }
    RowBatch from = unconverted;
    boolean more = deliver(from);
    for (int i = 0; i < sinks.length; i++) {
      convert(from.column(i), batch.column(i), from.rows());
    }
    batch.endRows(from.rows());
    return more;
  }

  private boolean deliver(RowBatch batch) {
    for (int i = 0; i < sinks.length; i++) {
      sinks[i].pointAt(batch.column(i));
    }
    boolean more = session.take(unused -> readInto(batch));
    if (!more) {
      session.readEnded();
    }
    return more;
  }

  private boolean readInto(RowBatch batch) throws SQLException {
    RowMemory memory = session.login().link().memory();
    while (!batch.isFull()) {
      if (!rows.next(sinks)) {
        return false;
      }
      batch.endRow();
      memory.rowEnded();
    }
    return true;
  }

  private static void convert(ColumnVector from, ColumnVector to, int count) {
    Column column = to.column();
    boolean same = from.column().equals(column);
    for (int row = 0; row < count; row++) {
      Object value = same ? null : from.get(row);
      if (same) {
        to.putFrom(from, row);
      } else if (value == null) {
        to.putNull();
      } else {
        to.put(convert(value, from.column(), column));
      }
    }
  }

  /** A float or double stands for the shortest decimal that reads back as it. */
  private static Object convert(Object value, Column from, Column to) {
    Object given = value instanceof Float || value instanceof Double ? ValueText.of(value) : value;
    return ValueConverter.convert(given, to.type())
        .orElseThrow(
            () ->
                ValueSink.unfit(
                    to,
                    ValueConverter.ambiguity(given, to.type().kind()).orElse("a value"),
                    from.type().toString()));
  }
}
