package dev.culvert.datasets.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.datasets.rows.ArrowBatches;
import dev.culvert.datasets.rows.ColumnVector;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet file. DuckDB encodes a batch on another thread while the next is filled. */
public final class ParquetWriter implements AutoCloseable {
  /** DuckDB reads a row group whole or not at all, so this is what fetching one row costs. */
  private static final int ROW_GROUP_ROWS = 8192;

  /** A column with more distinct values in a row group gains too little to pay for the trying. */
  private static final int DICTIONARY_VALUES = 1024;

  private final Engine engine;
  private final DuckDBConnection connection;
  private final Statement statement;
  private final ArrowArrayStream stream;
  private final BlockingQueue<ArrowRecordBatch> queue = new ArrayBlockingQueue<>(2);
  private final ArrowRecordBatch end = new ArrowRecordBatch(0, List.of(), List.of());
  private final Future<Map<String, ColumnStats>> written;

  /** What the file's footer says of a column. The bounds are in DuckDB's text form. */
  public record ColumnStats(long nulls, @Nullable String min, @Nullable String max) {}

  /** Starts a file that has no field ids and takes any rows. */
  public ParquetWriter(Engine engine, Path file, List<Column> columns) {
    this(engine, file, columns, List.of(), columns.stream().anyMatch(ParquetWriter::isFloating));
  }

  /**
   * Starts a file.
   *
   * @param fieldIds one for each column, or none
   * @param negativeZeros whether a batch may hold -0.0. DuckDB's dictionaries take it for 0.0, so
   *     such a file has none, and is larger.
   */
  public ParquetWriter(
      Engine engine,
      Path file,
      List<Column> columns,
      List<Integer> fieldIds,
      boolean negativeZeros) {
    this.engine = engine;
    String sql = copyStatement(file, columns, fieldIds, negativeZeros);
    try {
      connection = engine.connectionForStream();
      statement = connection.createStatement();
    } catch (SQLException e) {
      throw EngineFailures.explain(e);
    }
    stream = ArrowArrayStream.allocateNew(engine.allocator());
    Data.exportArrayStream(engine.allocator(), new QueuedBatches(columns), stream);
    written = engine.start(() -> copy(sql));
  }

  public static boolean holdsNegativeZero(RowBatch batch) {
    for (int i = 0; i < batch.columns().size(); i++) {
      ColumnVector vector = batch.column(i);
      for (int row = isFloating(vector.column()) ? batch.rows() - 1 : -1; row >= 0; row--) {
        if (vector.width() == Float.BYTES
            ? vector.getInt(row) == Integer.MIN_VALUE
            : vector.getLong(row) == Long.MIN_VALUE) {
          return true;
        }
      }
    }
    return false;
  }

  /** The batch may be reused as soon as this returns. */
  public void write(RowBatch batch) {
    if (batch.rows() > 0) {
      enqueue(ArrowBatches.toArrow(batch, engine.allocator()));
    }
  }

  /** Completes the file, and returns each column's statistics by its name. */
  public Map<String, ColumnStats> finish() {
    enqueue(end);
    return result();
  }

  /** A file that was not finished is left for the caller to delete. */
  @Override
  public void close() {
    try (stream;
        connection;
        statement) {
      discardQueue();
      queue.add(end);
      Engine.stop(written, statement);
      if (stream.snapshot().release != 0) {
        stream.release();
      }
    } catch (SQLException e) {
      throw EngineFailures.explain(e);
    }
  }

  private void discardQueue() {
    for (ArrowRecordBatch batch = queue.poll(); batch != null; batch = queue.poll()) {
      batch.close();
    }
  }

  private void enqueue(ArrowRecordBatch batch) {
    boolean queued = false;
    try {
      while (!queued) {
        engine.checkpoint();
        if (written.isDone()) {
          result();
          throw new IllegalStateException("DuckDB ended a file before its last rows");
        }
        queued = queue.offer(batch, Engine.CHECKPOINT_MILLIS, MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Engine.interrupted();
    } finally {
      if (!queued) {
        batch.close();
      }
    }
  }

  private Map<String, ColumnStats> result() {
    try {
      return engine.await(written, statement);
    } catch (SQLException e) {
      throw EngineFailures.explain(e);
    }
  }

  private Map<String, ColumnStats> copy(String sql) throws SQLException {
    connection.registerArrowStream("batches", stream);
    Map<String, ColumnStats> stats = new HashMap<>();
    try (ResultSet result = statement.executeQuery(sql)) {
      if (result.next() && result.getObject("column_statistics") instanceof Map<?, ?> columns) {
        columns.forEach(
            (quoted, figures) -> {
              Map<?, ?> of = (Map<?, ?>) figures;
              if (of.get("null_count") instanceof String nulls) {
                stats.put(
                    quoted.toString().replace("\"", ""),
                    new ColumnStats(
                        Long.parseLong(nulls), (String) of.get("min"), (String) of.get("max")));
              }
            });
      }
    }
    return stats;
  }

  private static boolean isFloating(Column column) {
    return column.type().equals(ColumnType.FLOAT) || column.type().equals(ColumnType.DOUBLE);
  }

  private static String copyStatement(
      Path file, List<Column> columns, List<Integer> fieldIds, boolean plain) {
    StringBuilder ids = new StringBuilder();
    for (int i = 0; i < fieldIds.size(); i++) {
      ids.append(i == 0 ? "" : ", ").append(Sql.identifier(columns.get(i).name()));
      ids.append(": ").append(fieldIds.get(i));
    }
    return """
        COPY batches TO %s (FORMAT parquet, COMPRESSION snappy, WRITE_BLOOM_FILTER false,
          ROW_GROUP_SIZE %s, ROW_GROUP_SIZE_BYTES '16MB', USE_TMP_FILE false, RETURN_STATS %s,
          DICTIONARY_SIZE_LIMIT %s)
        """
        .formatted(
            Sql.literal(file),
            ROW_GROUP_ROWS,
            ids.isEmpty() ? "" : ", FIELD_IDS {" + ids + "}",
            plain ? 0 : DICTIONARY_VALUES);
  }

  private final class QueuedBatches extends ArrowReader {
    private final List<Column> columns;
    private boolean ended;

    QueuedBatches(List<Column> columns) {
      super(engine.allocator());
      this.columns = columns;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // The end is marked by one particular batch.
    public boolean loadNextBatch() throws IOException {
      prepareLoadNextBatch();
      ArrowRecordBatch batch = ended ? end : Uninterruptibles.takeUninterruptibly(queue);
      ended = batch == end;
      if (!ended) {
        loadRecordBatch(batch);
      }
      return !ended;
    }

    @Override
    protected Schema readSchema() {
      return new Schema(
          columns.stream()
              .map(column -> Field.nullable(column.name(), ArrowBatches.arrowType(column.type())))
              .toList());
    }

    @Override
    public long bytesRead() {
      return 0;
    }

    @Override
    protected void closeReadSource() {}
  }
}
