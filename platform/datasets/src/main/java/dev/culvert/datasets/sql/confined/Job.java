package dev.culvert.datasets.sql.confined;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.sql.protocol.ArrowRows;
import dev.culvert.datasets.sql.protocol.Increments;
import dev.culvert.datasets.sql.protocol.Outline;
import dev.culvert.datasets.sql.protocol.Query;
import dev.culvert.datasets.sql.protocol.Query.Input;
import dev.culvert.datasets.sql.protocol.SqlMessages;
import dev.culvert.datasets.sql.protocol.SqlMessages.Message;
import dev.culvert.datasets.sql.protocol.Table;
import dev.culvert.datasets.sql.rules.DuckDbFunctions;
import dev.culvert.datasets.sql.rules.IncrementRules;
import dev.culvert.datasets.sql.rules.MergeKey;
import dev.culvert.datasets.sql.rules.SelectRules;
import dev.culvert.datasets.sql.rules.SqlText;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.types.Column;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/**
 * Answers the requests of one session. A query is checked against empty tables of its inputs'
 * names, which are then given their rows.
 */
final class Job {
  /** No input can have a space in its name. */
  private static final String DEFINE_RESULT = "CREATE VIEW \"the result\" AS ";

  private static final long FETCH_BYTES = 128 << 20;
  private static final int FETCH_ROWS = 8192;

  private final Sandbox sandbox;
  private final DuckDbFunctions functions;
  private final DataOutputStream out;
  private SqlText text = new SqlText("");
  private boolean running;
  private @Nullable AffectedKeys keys;

  private record Checked(
      SelectRules select,
      ResultTypes result,
      @Nullable MergeKey key,
      Map<String, Set<Integer>> columnsRead) {}

  Job(Sandbox sandbox, DuckDbFunctions functions, DataOutputStream out) {
    this.sandbox = sandbox;
    this.functions = functions;
    this.out = out;
  }

  void answer(Message request) throws IOException {
    try {
      if (request instanceof SqlMessages.Parse parse) {
        SqlMessages.write(out, new SqlMessages.Names(parse(parse).tables()));
      } else if (request instanceof SqlMessages.Check check) {
        outline(check(check.query()), 0, 0);
      } else if (request instanceof SqlMessages.Run run) {
        run(run);
      } else {
        AffectedKeys affected = requireNonNull(keys);
        send(affected.query(), affected.columns(), FETCH_ROWS, (batch, rows) -> {});
      }
    } catch (CulvertException e) {
      SqlMessages.write(out, new SqlMessages.Failed(e.failure()));
    } catch (SQLException | UncheckedIOException e) {
      DuckDbError error = DuckDbError.of(String.valueOf(e.getMessage()));
      Failure failure =
          running ? error.whileRunning(text, DEFINE_RESULT.length()) : error.whileChecking(text);
      SqlMessages.write(out, new SqlMessages.Failed(failure));
    }
  }

  private SelectRules parse(SqlMessages.Parse request) {
    text = new SqlText(request.sql());
    SelectRules select = SelectRules.check(text, sandbox::parse, functions, request.repeatable());
    if (request.inputs() != null) {
      select.requireAmong(request.inputs());
    }
    return select;
  }

  private Checked check(Query query) throws SQLException {
    Increments increments = query.increments();
    SelectRules select =
        parse(
            new SqlMessages.Parse(
                query.sql(),
                query.inputs().stream().map(Input::name).toList(),
                increments != null));
    sandbox.confineTo(query.tables().flatMap(table -> table.files().stream()).toList());
    for (Input input : query.inputs()) {
      if (!input.name().schema().isEmpty()) {
        sandbox.execute("CREATE SCHEMA IF NOT EXISTS " + Sql.identifier(input.name().schema()));
      }
    }
    refuseRowIds(query);
    for (Input input : query.inputs()) {
      String columns =
          Sql.list(
              input.table().columns(), it -> Sql.identifier(it.name()) + " " + Sql.type(it.type()));
      sandbox.execute("CREATE TABLE " + input.name().sql() + " (" + columns + ")");
    }
    ResultTypes result;
    try (PreparedStatement statement = sandbox.prepare(query.sql())) {
      result = ResultTypes.of(statement.getMetaData());
    }
    if (increments == null) {
      return new Checked(select, result, null, Map.of());
    }
    MergeKey key = MergeKey.of(increments, query.inputs(), result.columns());
    return new Checked(select, result, key, IncrementRules.check(sandbox.plan(query.sql()), key));
  }

  /** A table has a hidden column {@code rowid}. The views that a query is run on have none. */
  private void refuseRowIds(Query query) throws SQLException {
    if (!Ascii.toLowerCase(query.sql()).contains("rowid")) {
      return;
    }
    for (Input input : query.inputs()) {
      Table empty = Table.empty(input.table().columns());
      sandbox.execute("CREATE VIEW " + input.name().sql() + " AS " + empty.query());
    }
    sandbox.prepare(query.sql()).close();
    for (Input input : query.inputs()) {
      sandbox.execute("DROP VIEW " + input.name().sql());
    }
  }

  private void run(SqlMessages.Run run) throws SQLException, IOException {
    Query query = run.query();
    Checked checked = check(query);
    sandbox.execute(DEFINE_RESULT + query.sql());
    running = true;
    if (query.inputs().stream().anyMatch(input -> !input.touched().isEmpty())) {
      keys = new AffectedKeys(sandbox, requireNonNull(checked.key()), query.inputs());
    }
    long rowsRead = 0;
    for (Input input : query.inputs()) {
      if (keys != null && !input.touched().isEmpty()) {
        rowsRead +=
            keys.load(input, checked.columnsRead().getOrDefault(input.name().name(), Set.of()));
      } else {
        sandbox.execute(
            "DROP TABLE %1$s; CREATE VIEW %1$s AS %2$s"
                .formatted(input.name().sql(), input.table().query()));
        rowsRead += input.table().rows();
      }
    }
    outline(checked, rowsRead, keys == null ? 0 : keys.count());
    List<Column> columns = checked.result().columns();
    long rowBytes =
        Math.max(query.tables().mapToLong(Table::widestRow).sum(), 256L * columns.size());
    // Rows that come in the same order each time are compared with the dataset's as they pass.
    String order = checked.select().givesUnorderedGroups() ? checked.result().order() : "";
    send(
        "SELECT " + checked.result().conversions() + " FROM \"the result\"" + order,
        columns,
        Math.max(1, Math.min(FETCH_ROWS, FETCH_BYTES / rowBytes)),
        run.bounds()::check);
  }

  private void outline(Checked checked, long rowsRead, long affectedKeys) throws IOException {
    List<Column> key = checked.key() == null ? List.of() : checked.key().columns();
    SqlMessages.write(
        out,
        new SqlMessages.Outlined(
            new Outline(
                checked.result().columns(),
                key,
                rowsRead,
                affectedKeys,
                checked.select().readsClock())));
  }

  /** Rows go out in batches of a few megabytes, however large those are that DuckDB gives. */
  private void send(
      String sql, List<Column> columns, long fetchRows, ObjLongConsumer<RowBatch> check)
      throws SQLException, IOException {
    try (BufferAllocator allocator = new RootAllocator();
        PreparedStatement statement = sandbox.prepare(sql);
        DuckDBResultSet result = (DuckDBResultSet) statement.executeQuery();
        ArrowReader reader = (ArrowReader) result.arrowExportStream(allocator, fetchRows)) {
      RowSource source =
          new ArrowRows(columns, reader.getVectorSchemaRoot(), () -> loadNext(reader));
      RowBatch batch = new RowBatch(columns);
      long rows = 0;
      for (boolean more = true; more; ) {
        more = batch.refill(source);
        rows += batch.rows();
        check.accept(batch, rows);
        if (batch.rows() > 0) {
          SqlMessages.writeRows(out, batch, allocator);
        }
      }
    } catch (SQLException | UncheckedIOException e) {
      // When one of DuckDB's threads fails, a fetch may learn only that the others were stopped.
      // A query that is not streamed reports the error itself.
      if (String.valueOf(e.getMessage()).contains("Interrupted!")) {
        sandbox.value("SELECT bit_xor(hash(*COLUMNS(*)))::VARCHAR FROM (" + sql + ")");
      }
      throw e;
    }
    SqlMessages.write(out, new SqlMessages.Done());
  }

  private static boolean loadNext(ArrowReader reader) {
    try {
      return reader.loadNextBatch();
    } catch (IOException queryFailed) {
      throw new UncheckedIOException(queryFailed.getMessage(), queryFailed);
    }
  }
}
