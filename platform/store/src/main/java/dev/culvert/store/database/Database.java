package dev.culvert.store.database;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.postgresql.Driver;

/**
 * The platform's PostgreSQL database. The classes that own its tables take a {@link Handle}, so
 * that their caller decides what is one transaction.
 */
public final class Database implements AutoCloseable {
  private final HikariDataSource pool;
  private final Jdbi jdbi;
  private final Notifications notifications;

  private Database(HikariDataSource pool, String url) {
    this.pool = pool;
    jdbi = Jdbi.create(pool);
    // The default message quotes the arguments, which are users' data.
    jdbi.getConfig(StatementExceptions.class)
        .setMessageRendering(StatementExceptions.MessageRendering.NONE);
    notifications = new Notifications(url);
  }

  /** Connects to a JDBC URL that holds its login, and brings the schema up to date. */
  public static Database open(String url) {
    HikariConfig config = new HikariConfig();
    config.setPoolName("store");
    config.setJdbcUrl(url);
    config.setMinimumIdle(2);
    config.setMaximumPoolSize(24);
    config.setConnectionTimeout(Duration.ofSeconds(15).toMillis());
    config.addDataSourceProperty("ApplicationName", "culvert");
    config.addDataSourceProperty("tcpKeepAlive", "true");
    config.addDataSourceProperty("logServerErrorDetail", "false");
    HikariDataSource pool = connect(config);
    try {
      migrate(pool);
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
    return new Database(pool, url);
  }

  /** No message quotes the URL, which holds a password. */
  private static HikariDataSource connect(HikariConfig config) {
    String url = config.getJdbcUrl();
    // The driver logs a URL whose shape it cannot make out, so that is checked first.
    if (!url.matches("jdbc:postgresql://[^@/?]+/[^/?]*(\\?.*)?")
        || Driver.parseURL(url, null) == null) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "the platform's database URL is not a jdbc:postgresql: URL",
          "Write jdbc:postgresql://HOST:PORT/DATABASE?user=NAME&password=SECRET.");
    }
    try {
      return new HikariDataSource(config);
    } catch (PoolInitializationException e) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "cannot connect to the platform's database. " + e.getMessage(),
          "Check that it is running, and the host, database and login in its URL.",
          e);
    }
  }

  private static void migrate(DataSource source) {
    Flyway flyway = Flyway.configure().dataSource(source).load();
    flyway.migrate();
    if (Arrays.stream(flyway.info().applied()).anyMatch(each -> !each.getState().isResolved())) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "the database was written by a newer version of Culvert",
          "Run that version or a later one.");
    }
  }

  /** Runs statements that each commit by themselves. Calls on one thread nest into one handle. */
  public <T> T query(Function<Handle, T> work) {
    return jdbi.withHandle(work::apply);
  }

  public void execute(Consumer<Handle> work) {
    jdbi.useHandle(work::accept);
  }

  public <T> T inTransaction(Function<Handle, T> work) {
    return jdbi.inTransaction(work::apply);
  }

  public void useTransaction(Consumer<Handle> work) {
    jdbi.useTransaction(work::accept);
  }

  /** Runs the work and, for a dry run, rolls it back: every check runs, and nothing changes. */
  public <T> T inTransaction(boolean dryRun, Function<Handle, T> work) {
    return inTransaction(
        handle -> {
          T result = work.apply(handle);
          if (dryRun) {
            handle.rollback();
          }
          return result;
        });
  }

  /** A handle that the caller closes, for work that throws checked exceptions or streams. */
  public Handle openHandle() {
    return jdbi.open();
  }

  public DataSource dataSource() {
    return pool;
  }

  public Notifications notifications() {
    return notifications;
  }

  @Override
  public void close() {
    notifications.close();
    pool.close();
  }
}
