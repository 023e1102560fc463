package dev.culvert.datasets.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.slf4j.LoggerFactory;

/**
 * A DuckDB of its own for one write or read, used from one thread.
 *
 * <p>It works in two ways, never both at once. A statement that joins, groups or sorts has several
 * threads and little memory, and spills the rest. A stream has one thread, which keeps the order of
 * rows, and holds only a row group at a time, so it is allowed as much as the largest rows need.
 */
public final class Engine implements AutoCloseable {
  private static final int SMALL_MEGABYTES = 256;
  private static final int LARGE_MEGABYTES = 2048;
  private static final int THREADS = Math.min(2, Runtime.getRuntime().availableProcessors());
  static final int CHECKPOINT_MILLIS = 100;

  private final Runnable checkpoint;
  private final Path directory;
  private final DuckDBConnection connection;
  private final BufferAllocator allocator = new RootAllocator();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> new Thread(task, "duckdb"));
  private boolean streaming = true;
  private int megabytes = SMALL_MEGABYTES;

  /** The checkpoint runs on the caller's thread during every wait, and throws to end it. */
  public Engine(Scratch scratch, Runnable checkpoint) {
    NativeLibraries.load();
    this.checkpoint = checkpoint;
    try {
      directory = scratch.newDirectory();
      Properties settings = new Properties();
      settings.setProperty("autoinstall_known_extensions", "false");
      settings.setProperty("autoload_known_extensions", "false");
      settings.setProperty("enable_external_file_cache", "false");
      settings.setProperty("temp_directory", directory.resolve("spill").toString());
      settings.setProperty("threads", "1");
      settings.setProperty("memory_limit", LARGE_MEGABYTES + "MiB");
      settings.setProperty("preserve_insertion_order", "false");
      settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
      connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
    } catch (IOException | SQLException e) {
      throw EngineFailures.explain(e);
    }
  }

  /** A place for a file that lives no longer than this engine. */
  public Path scratchFile(String name) {
    return directory.resolve(name);
  }

  /** Runs a statement that can safely run again. */
  public void execute(String sql) {
    query(sql, row -> "");
  }

  /** The first column of the only row. */
  public long number(String sql) {
    return query(sql, row -> row.getLong(1)).get(0);
  }

  /** Reads one row of a result. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Runs a statement with a small result; again with more memory, if its rows are too wide. */
  public <T> List<T> query(String sql, RowReader<T> reader) {
    while (true) {
      try (Statement statement = connection.createStatement()) {
        if (streaming) {
          configure(megabytes == LARGE_MEGABYTES ? 1 : THREADS, megabytes, true);
          streaming = false;
        }
        return await(start(() -> rows(statement, sql, reader)), statement);
      } catch (SQLException e) {
        if (!EngineFailures.isOutOfMemory(e) || megabytes == LARGE_MEGABYTES) {
          throw EngineFailures.explain(e);
        }
        megabytes = Math.min(LARGE_MEGABYTES, 4 * megabytes);
        streaming = true;
      }
    }
  }

  /**
   * Streams the result of a query that has these columns' types.
   *
   * @param widestRow bytes, which decides how many rows are fetched at once
   */
  public RowStream stream(String sql, List<Column> columns, long widestRow) {
    return new QueryRows(this, sql, columns, widestRow);
  }

  /** Throws if the work is no longer wanted. */
  public void checkpoint() {
    checkpoint.run();
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
  }

  @Override
  public void close() {
    threads.shutdown();
    try (allocator) {
      connection.close();
      Scratch.delete(directory);
    } catch (SQLException | IOException | IllegalStateException e) {
      LoggerFactory.getLogger(Engine.class).warn("Cannot clean up after DuckDB", e);
    }
  }

  DuckDBConnection connectionForStream() throws SQLException {
    if (!streaming) {
      configure(1, LARGE_MEGABYTES, false);
      streaming = true;
    }
    return connection.duplicate();
  }

  BufferAllocator allocator() {
    return allocator;
  }

  <T> Future<T> start(Callable<T> task) {
    return threads.submit(task);
  }

  /** However this ends, the statement is no longer running. */
  <T> T await(Future<T> result, Statement statement) throws SQLException {
    try {
      while (!hasEnded(result)) {
        checkpoint();
      }
      return Uninterruptibles.getUninterruptibly(result);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof SQLException failure) {
        throw failure;
      }
      throw new IllegalStateException(e);
    } finally {
      stop(result, statement);
    }
  }

  static void stop(Future<?> result, Statement statement) throws SQLException {
    while (!result.isDone()) {
      statement.cancel();
      hasEnded(result);
    }
  }

  static CulvertException interrupted() {
    return new CulvertException(
        ErrorCode.CANCELLED, "The work on a dataset was interrupted", "Run it again.");
  }

  private static boolean hasEnded(Future<?> result) {
    try {
      Uninterruptibles.getUninterruptibly(result, CHECKPOINT_MILLIS, MILLISECONDS);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return result.isDone();
    }
  }

  private void configure(int threadCount, int memory, boolean ordered) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET threads = " + threadCount);
      statement.execute("SET memory_limit = '" + memory + "MiB'");
      statement.execute("SET preserve_insertion_order = " + ordered);
    }
  }

  private static <T> List<T> rows(Statement statement, String sql, RowReader<T> reader)
      throws SQLException {
    List<T> rows = new ArrayList<>();
    if (statement.execute(sql)) {
      try (ResultSet result = statement.getResultSet()) {
        while (result.next()) {
          rows.add(reader.read(result));
        }
      }
    }
    return rows;
  }
}
