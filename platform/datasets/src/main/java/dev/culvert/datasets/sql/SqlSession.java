package dev.culvert.datasets.sql;

import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.sql.protocol.ArrowRows;
import dev.culvert.datasets.sql.protocol.Bounds;
import dev.culvert.datasets.sql.protocol.Outline;
import dev.culvert.datasets.sql.protocol.Query;
import dev.culvert.datasets.sql.protocol.SqlMessages;
import dev.culvert.datasets.sql.protocol.SqlMessages.Message;
import dev.culvert.datasets.sql.protocol.SqlTableName;
import dev.culvert.datasets.sql.protocol.Table;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.types.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * One query's use of a confined process: any number of {@link #tablesOf}, and then one {@link
 * #check} or {@link #run}. For one thread, except {@link #stop}.
 *
 * <p>SQL that is refused, or does not fit its inputs, is INVALID_DEFINITION. SQL that fails on the
 * rows is TRANSFORM_FAILED.
 */
public final class SqlSession implements AutoCloseable {
  private final SqlProcess process;
  private final Limits limits;
  private final Consumer<SqlProcess> giveBack;
  private final BufferAllocator allocator = new RootAllocator();
  private final List<VectorSchemaRoot> vectors = new ArrayList<>();
  private final List<Path> files = new ArrayList<>();
  private volatile @Nullable Failure stopped;
  private boolean answering;
  private boolean closed;

  /** The rows can be read until the session is closed. */
  public record Result(Outline outline, RowSource rows) {}

  SqlSession(SqlProcess process, Limits limits, Consumer<SqlProcess> giveBack) {
    this.process = process;
    this.limits = limits;
    this.giveBack = giveBack;
  }

  /** Checks that the SQL is one SELECT of named tables, and returns their names. */
  public List<SqlTableName> tablesOf(String sql) {
    return ((SqlMessages.Names) ask(new SqlMessages.Parse(sql, null, false))).tables();
  }

  /**
   * Makes the checks that need no columns.
   *
   * @param repeatable whether to refuse what may give another result on the same rows
   */
  public void checkText(String sql, List<SqlTableName> inputs, boolean repeatable) {
    ask(new SqlMessages.Parse(sql, inputs, repeatable));
  }

  /** Makes every check that needs no rows, and returns the result's columns. */
  public List<Column> check(Query query) {
    return ((SqlMessages.Outlined) ask(new SqlMessages.Check(query))).outline().columns();
  }

  /** Checks and runs the query. */
  public Result run(Query query, Bounds bounds) {
    limits.check(
        Limit.TRANSFORM_READ_BYTES,
        query.tables().mapToLong(Table::bytes).sum(),
        "the size in bytes of what the SQL reads");
    send(new SqlMessages.Run(query, bounds));
    Outline outline = ((SqlMessages.Outlined) receive()).outline();
    return new Result(outline, rows(outline.columns(), () -> {}));
  }

  /** The keys whose rows the result replaces. They can be read once all of its rows have been. */
  public RowSource affectedKeys(Result result) {
    return rows(
        result.outline().key(),
        () -> {
          if (!answering) {
            send(new SqlMessages.Keys());
          }
        });
  }

  /** A place for a file, which is deleted when the session ends. */
  public Path scratchFile() {
    Path file = process.directory().resolve("file-" + files.size());
    files.add(file);
    return file;
  }

  /** Kills the process. Whatever is asked of the session from now on fails for this reason. */
  public synchronized void stop(Failure reason) {
    if (!closed) {
      stopped = reason;
      process.kill();
    }
  }

  /** Throws if the session was stopped. */
  public void checkpoint() {
    Failure reason = stopped;
    if (reason != null) {
      throw new CulvertException(reason, false, null);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    vectors.forEach(VectorSchemaRoot::close);
    if (stopped == null && !answering && forget()) {
      allocator.close();
      giveBack.accept(process);
    } else {
      process.close();
    }
  }

  private boolean forget() {
    try {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
      process.send(new SqlMessages.Forget());
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private RowSource rows(List<Column> columns, Runnable ask) {
    VectorSchemaRoot into = SqlMessages.vectors(columns, allocator);
    vectors.add(into);
    return new ArrowRows(
        columns,
        into,
        () -> {
          ask.run();
          return load(into);
        });
  }

  private boolean load(VectorSchemaRoot into) {
    if (receive() instanceof SqlMessages.Done) {
      answering = false;
      return false;
    }
    try {
      SqlMessages.readRows(process.replies(), into, allocator);
      return true;
    } catch (IOException e) {
      throw lost(e);
    }
  }

  private Message ask(Message request) {
    send(request);
    Message reply = receive();
    answering = false;
    return reply;
  }

  private void send(Message request) {
    answering = true;
    try {
      process.send(request);
    } catch (IOException e) {
      throw lost(e);
    }
  }

  private Message receive() {
    try {
      Message reply = SqlMessages.read(process.replies());
      if (reply instanceof SqlMessages.Failed failed) {
        answering = false;
        throw new CulvertException(failed.failure(), false, null);
      }
      return reply;
    } catch (IOException e) {
      throw lost(e);
    }
  }

  private CulvertException lost(IOException cause) {
    checkpoint();
    return process.explainLoss(cause);
  }
}
