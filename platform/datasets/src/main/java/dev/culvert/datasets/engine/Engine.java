package dev.culvert.datasets.engine;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.datasets.rows.LargeRowPermit;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.duckdb.DuckDBConnection;
import org.slf4j.LoggerFactory;

/**
 * A DuckDB of its own for one write or read, used from one thread.
 *
 * <p>It works in two ways, never both at once. A statement has several threads and spills what does
 * not fit in a small share of memory. A stream has one thread, which keeps the order of its rows.
 */
public final class Engine implements AutoCloseable {
  static final int CHECKPOINT_MILLIS = 100;

  private final Runnable checkpoint;
  private final SpillSpace scratch;
  private final DuckDbInstance instance;
  private final LargeRowPermit largeRowTurn;
  private final Set<String> tables = new HashSet<>();
  private final Set<Path> files = new HashSet<>();
  private final BufferAllocator allocator = new RootAllocator();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> new Thread(task, "duckdb"));
  private DuckDbInstance.Settings forStatements = DuckDbInstance.Settings.STATEMENT;
  private boolean closed;

  /** The checkpoint runs on the caller's thread during every wait, and throws to end it. */
  public Engine(SpillSpace scratch, Runnable checkpoint) {
    this.scratch = scratch;
    this.checkpoint = checkpoint;
    largeRowTurn = new LargeRowPermit(scratch.largeRowTurns(), this::checkpoint);
    try {
      instance = scratch.takeInstance();
    } catch (IOException | SQLException e) {
      throw EngineFailures.explain(e);
    }
  }

  /** A place for a file that lives no longer than this engine. */
  public Path scratchFile(String name) {
    Path file = instance.directory().resolve(name);
    files.add(file);
    return file;
  }

  /** Keeps the result of a query under this name, until the engine closes. */
  public void createTable(String name, String query) {
    tables.add(name);
    execute("CREATE OR REPLACE TABLE " + name + " AS " + query);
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
      try (Statement statement = instance.connection().createStatement()) {
        instance.use(forStatements);
        return await(start(() -> rows(statement, sql, reader)), statement);
      } catch (SQLException e) {
        if (!EngineFailures.isOutOfMemory(e) || !forStatements.canGrow()) {
          throw EngineFailures.explain(e);
        }
        forStatements = forStatements.grown();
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

  public LargeRowPermit largeRowTurn() {
    return largeRowTurn;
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
    if (closed) {
      return;
    }
    closed = true;
    largeRowTurn.end();
    threads.shutdown();
    try (allocator) {
      if (!handBack()) {
        instance.close();
      }
    } catch (SQLException | IOException | IllegalStateException e) {
      LoggerFactory.getLogger(Engine.class).warn("cannot clean up after DuckDB", e);
    }
  }

  /** One that has spilled, has a stream open or fails in this is not used again. */
  private boolean handBack() {
    if (instance.hasSpilled() || allocator.getAllocatedMemory() > 0) {
      return false;
    }
    try {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
      for (String table : tables) {
        instance.execute("DROP TABLE IF EXISTS " + table);
      }
      instance.execute("SELECT 1");
      return scratch.keep(instance);
    } catch (SQLException | IOException e) {
      return false;
    }
  }

  DuckDBConnection connectionForStream() throws SQLException {
    instance.use(DuckDbInstance.Settings.STREAM);
    return instance.connection().duplicate();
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
      return requireNonNull(Uninterruptibles.getUninterruptibly(result));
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
        ErrorCode.CANCELLED, "the work on a dataset was interrupted", "Run it again.");
  }

  private static boolean hasEnded(Future<?> result) {
    try {
      Uninterruptibles.getUninterruptibly(result, CHECKPOINT_MILLIS, MILLISECONDS);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return result.isDone();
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
