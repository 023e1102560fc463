package dev.culvert.datasets.engine;

import dev.culvert.datasets.rows.ArrowBatches;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.store.types.Column;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** A query's result, fetched through Arrow. The query starts when the first rows are asked for. */
final class QueryRows implements RowStream {
  private static final long FETCH_BYTES = 256 << 20;
  private static final int FETCH_ROWS = 8192;

  private final Engine engine;
  private final String sql;
  private final List<Column> columns;
  private final long fetchRows;
  private @Nullable Connection connection;
  private @Nullable ArrowReader reader;
  private int taken;

  QueryRows(Engine engine, String sql, List<Column> columns, long widestRow) {
    this.engine = engine;
    this.sql = sql;
    this.columns = columns;
    long rowBytes = Math.max(widestRow + 1, 256L * columns.size());
    this.fetchRows = Math.max(4, Math.min(FETCH_ROWS, FETCH_BYTES / rowBytes));
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public boolean fill(RowBatch batch) {
    engine.checkpoint();
    batch.takeTurns(engine.largeRowTurn());
    try {
      ArrowReader result = reader == null ? open() : reader;
      while (!batch.isFull()) {
        if (taken == result.getVectorSchemaRoot().getRowCount()) {
          if (!result.loadNextBatch()) {
            return false;
          }
          taken = 0;
        } else {
          taken += ArrowBatches.fromArrow(result.getVectorSchemaRoot(), taken, batch);
        }
      }
      return true;
    } catch (SQLException | IOException e) {
      throw EngineFailures.explain(e);
    }
  }

  private ArrowReader open() throws SQLException {
    connection = engine.connectionForStream();
    DuckDBResultSet result = (DuckDBResultSet) connection.createStatement().executeQuery(sql);
    reader = (ArrowReader) result.arrowExportStream(engine.allocator(), fetchRows);
    return reader;
  }

  @Override
  public void close() {
    try (Connection open = connection) {
      if (open != null && reader != null) {
        reader.close();
      }
    } catch (SQLException | IOException e) {
      throw EngineFailures.explain(e);
    } finally {
      connection = null;
    }
  }
}
