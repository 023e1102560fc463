package dev.culvert.worker.sources.dialect;

import dev.culvert.worker.sources.values.ValueSink;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
    return reader((result, column) -> result.getObject(column, type), put);
  }

  /** A reader that uses one of the getters that return null for null. */
  public static <T> Reader reader(Get<T> get, Put<T> put) {
    return (result, column, sink) -> {
      T value = get.get(result, column);
      if (value == null) {
        sink.putNull();
      } else {
        put.put(sink, value);
      }
    };
  }

  /** Takes a value from the current row. */
  @FunctionalInterface
  public interface Get<T> {
    @Nullable T get(ResultSet result, int column) throws SQLException;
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
