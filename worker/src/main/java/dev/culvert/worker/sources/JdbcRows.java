package dev.culvert.worker.sources;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** Rows read through JDBC's getters. */
public final class JdbcRows implements SourceConnection.Rows {
  private final ResultSet result;
  private final Reader[] readers;

  /** Moves one column's value, or its null, from the current row to the sink. */
  @FunctionalInterface
  public interface Reader {
    void read(ResultSet result, int column, ValueSink sink) throws SQLException;
  }

  public JdbcRows(ResultSet result, List<Reader> readers) {
    this.result = result;
    this.readers = readers.toArray(Reader[]::new);
  }

  /** A reader that asks the driver for an object of the given class. */
  public static <T> Reader reader(Class<T> type, Put<T> put) {
    return (result, column, sink) -> {
      T value = result.getObject(column, type);
      if (value == null) {
        sink.putNull();
      } else {
        put.put(sink, value);
      }
    };
  }

  /** Hands a value that is not null to a sink. */
  @FunctionalInterface
  public interface Put<T> {
    void put(ValueSink sink, T value);
  }

  @Override
  public boolean next(ValueSink[] row) throws SQLException {
    if (!result.next()) {
      return false;
    }
    for (int i = 0; i < readers.length; i++) {
      readers[i].read(result, i + 1, row[i]);
    }
    return true;
  }
}
