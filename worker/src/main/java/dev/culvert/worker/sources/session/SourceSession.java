package dev.culvert.worker.sources.session;

import com.google.common.base.Throwables;
import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.store.builds.BuildWarning;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.ColumnType;
import dev.culvert.worker.sources.dialect.Dialect;
import dev.culvert.worker.sources.dialect.ErrorCategory;
import dev.culvert.worker.sources.dialect.LoginContext;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.dialect.SourceClock;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.dialect.SourceConnection;
import dev.culvert.worker.sources.dialect.SourceConnection.Prepared;
import dev.culvert.worker.sources.dialect.SourceUrl;
import dev.culvert.worker.sources.sockets.RowMemory;
import dev.culvert.worker.sources.sockets.SourceLink;
import dev.culvert.worker.sources.sockets.SourceTrust;
import dev.culvert.worker.sources.statements.Select;
import dev.culvert.worker.sources.values.CursorValue;
import dev.culvert.worker.sources.values.SourceColumn;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One session with a source: a login, one read-only transaction, and a rollback.
 *
 * <p>One thread uses it; any may call {@link #cancel} and {@link #bytesRead}. Every failure is a
 * {@link CulvertException} that says whether a new session may do better. After a failure, and
 * while a read is unfinished, only {@link #close} is of use.
 */
public final class SourceSession implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SourceSession.class);

  /** How long a source that does not answer may hold up a cancel or a close. */
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

  private final Dialect dialect;
  private final LoginContext login;
  private final ErrorTranslator failures;
  private final AtomicBoolean cancelled = new AtomicBoolean();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private volatile @Nullable SourceConnection connection;
  private boolean begun;
  private boolean reading;

  /** Something that is done with the connection. */
  @FunctionalInterface
  public interface Step<T> {
    T take(SourceConnection connection) throws SQLException;
  }

  public SourceSession(
      Dialect dialect,
      SourceConfig source,
      SourceUrl url,
      SessionOptions options,
      RowMemory memory) {
    SourceTrust trust = new SourceTrust(source.tls(), url.host(), source.caCertificate());
    this.dialect = dialect;
    this.login =
        new LoginContext(source, url, SourceLink.open(source.dialer(), trust, memory), options);
    this.failures = new ErrorTranslator(dialect, login);
  }

  /**
   * The query's columns, with its {@code columnTypes} applied, without running it. A cursor need
   * only be of a kind that the source can compare with the column.
   */
  public List<SourceColumn> describe(SourceQuery query) {
    return describe(query, columns -> {});
  }

  /**
   * The same. If the source takes the query only without its cursor's value, {@code explain} is
   * shown the columns, and may throw a better error than the source's.
   */
  public List<SourceColumn> describe(SourceQuery query, Consumer<List<SourceColumn>> explain) {
    String sql = text(query);
    Prepared prepared =
        take(
            open -> {
              try {
                return open.prepare(sql);
              } catch (SQLException e) {
                if (query.cursor() != null && dialect.classify(e) == ErrorCategory.QUERY_FAILED) {
                  describeWithNulls(open, query).ifPresent(explain);
                }
                throw e;
              }
            });
    return plan(prepared, query).columns();
  }

  private Optional<List<SourceColumn>> describeWithNulls(SourceConnection open, SourceQuery query) {
    try {
      open.startSnapshot();
      String sql = Select.withMarkers(dialect.syntax(), query.sql()).withLiteral("NULL");
      return Optional.of(plan(open.prepare(sql), query).columns());
    } catch (SQLException e) {
      return Optional.empty();
    }
  }

  /** Starts the query. */
  public SourceRead read(SourceQuery query) {
    Prepared prepared = prepare(query);
    List<String> unscaled =
        plan(prepared, query).columns().stream()
            .filter(column -> column.scaleVaries() && !query.scales().containsKey(column.name()))
            .map(SourceColumn::name)
            .toList();
    Map<String, Integer> scales = new HashMap<>(query.scales());
    scales.putAll(greatestScales(query, unscaled));
    return start(prepared, query.withScales(scales));
  }

  /** Runs the query for the most places that each of these decimals has, up to what fits. */
  public Map<String, Integer> greatestScales(SourceQuery query, List<String> columns) {
    if (columns.isEmpty()) {
      return Map.of();
    }
    List<String> found = onlyRow(dialect.greatestScales(text(query), columns));
    Map<String, Integer> scales = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      scales.put(
          columns.get(i), Math.min(Integer.parseInt(found.get(i)), ColumnType.MAX_PRECISION));
    }
    return scales;
  }

  /** From here on all statements see one moment of the source, where the database can do that. */
  public void startSnapshot() {
    take(
        open -> {
          open.startSnapshot();
          return true;
        });
  }

  /** The values of a statement of our own that gives one row, with no null. */
  List<String> onlyRow(String sql) {
    SourceRead read = start(take(open -> open.prepare(sql)), new SourceQuery(sql));
    RowCursor cursor = new RowCursor(read);
    List<String> values = new ArrayList<>();
    while (cursor.next()) {
      for (int i = 0; i < read.columns().size(); i++) {
        values.add(Objects.requireNonNull(cursor.text(i)));
      }
    }
    return values;
  }

  private SourceRead start(Prepared prepared, SourceQuery query) {
    ColumnPlan plan = plan(prepared, query);
    reading = true;
    return new SourceRead(this, plan, prepared);
  }

  /** Ask before reading, so that whatever commits later is also later than this. */
  public SourceClock clock() {
    return take(SourceConnection::clock);
  }

  /** What a build should say of this session. It can be asked after hanging up. */
  public List<BuildWarning> warnings() {
    SourceConnection open = connection;
    return open == null ? List.of() : open.warnings();
  }

  /** What has arrived from the source so far, as it was sent. */
  public long bytesRead() {
    return login.link().bytesRead();
  }

  /**
   * Stops the query in the source, and makes the session's own thread fail with CANCELLED. It
   * returns at once; {@link #close} waits until the source has been told.
   */
  public void cancel() {
    if (cancelled.getAndSet(true)) {
      return;
    }
    login.link().startCancelling();
    var unused =
        stopped
            .completeOnTimeout(false, CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
            .thenRun(login.link()::close);
    Thread thread = new Thread(this::stopQuery, "cancel-" + login.options().rid());
    thread.setDaemon(true);
    thread.start();
  }

  private void stopQuery() {
    try {
      SourceConnection open = connection;
      if (open != null) {
        open.cancel();
      }
    } catch (SQLException | RuntimeException e) {
      LOG.warn("Could not tell {} to stop its query: {}", login.source(), e.toString());
    } finally {
      stopped.complete(true);
    }
  }

  /** Hangs up, and gives back the session's {@link RowMemory}. */
  @Override
  public void close() {
    try {
      hangUp();
    } finally {
      login.link().memory().release();
    }
  }

  /** Rolls back. An unfinished read is cancelled instead, and the source rolls back by itself. */
  public void hangUp() {
    if (reading) {
      cancel();
    }
    SourceConnection open = connection;
    try {
      if (cancelled.getAndSet(true)) {
        stopped.join();
      } else if (open != null) {
        open.jdbc().setNetworkTimeout(Runnable::run, (int) CLOSE_TIMEOUT.toMillis());
        open.rollback();
        open.jdbc().close();
      }
    } catch (SQLException e) {
      LOG.debug("{} went away before the rollback", login.source(), e);
    } finally {
      stopped.complete(true);
      login.link().close();
      abort(open);
    }
  }

  private static void abort(@Nullable SourceConnection open) {
    try {
      if (open != null) {
        open.jdbc().abort(Runnable::run);
      }
    } catch (SQLException e) {
      LOG.debug("A driver did not let go of its connection", e);
    }
  }

  private Prepared prepare(SourceQuery query) {
    String sql = text(query);
    return take(open -> open.prepare(sql));
  }

  /** The query as it is sent, once it has been checked. */
  String text(SourceQuery query) {
    CursorValue cursor = query.cursor();
    return cursor == null
        ? Select.withoutMarkers(dialect.syntax(), query.sql()).text()
        : Select.withMarkers(dialect.syntax(), query.sql()).withLiteral(dialect.literal(cursor));
  }

  private ColumnPlan plan(Prepared prepared, SourceQuery query) {
    return ColumnPlan.of(prepared.columns(), query, login.options().maxColumns());
  }

  /** Takes a step, after logging in if need be, and explains its failure. */
  public <T> T take(Step<T> step) {
    try {
      SourceConnection open = connect();
      failIfCancelled();
      login.link().memory().rowEnded();
      T result = step.take(open);
      // A stopped MySQL query may end as if it had run its course.
      failIfCancelled();
      return result;
    } catch (SQLException e) {
      failIfCancelled();
      if (connection != null && Throwables.getRootCause(e) instanceof CulvertException ours) {
        throw ours;
      }
      SourceConnection open = connection;
      CulvertException failure =
          open == null ? failures.ofLogin(e) : failures.ofQuery(open.explain(e));
      // Only a lost connection leaves a query running, with nobody to read its rows.
      reading &= failure.code() == ErrorCode.CONNECTION_LOST;
      throw failure;
    } catch (CulvertException e) {
      failIfCancelled();
      throw e;
    }
  }

  private SourceConnection connect() throws SQLException {
    SourceConnection open = connection;
    if (open == null) {
      open = dialect.connect(login);
      connection = open;
    }
    if (!begun) {
      long silence = login.options().timeout().plus(CLOSE_TIMEOUT).toMillis();
      open.jdbc().setNetworkTimeout(Runnable::run, (int) Math.min(silence, Integer.MAX_VALUE));
      open.begin();
      begun = true;
    }
    return open;
  }

  private void failIfCancelled() {
    if (cancelled.get()) {
      throw new CulvertException(
          ErrorCode.CANCELLED,
          "The read of connection " + login.source() + " was stopped",
          "Run it again when you want to.");
    }
  }

  void readEnded() {
    reading = false;
  }

  public Dialect dialect() {
    return dialect;
  }

  public LoginContext login() {
    return login;
  }
}
