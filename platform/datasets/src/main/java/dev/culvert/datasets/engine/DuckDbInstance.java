package dev.culvert.datasets.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** A DuckDB in memory, with a directory of its own. It never fetches or loads an extension. */
final class DuckDbInstance implements AutoCloseable {
  private final Path directory;
  private final DuckDBConnection connection;
  private Settings settings = Settings.STREAM;

  record Settings(int threads, int megabytes) {
    private static final int MOST_MEGABYTES = 2048;

    /** A stream holds only a row group, so it may have as much as the largest rows need. */
    static final Settings STREAM = new Settings(1, MOST_MEGABYTES);

    /** A statement that joins, groups or sorts has little memory, and spills the rest. */
    static final Settings STATEMENT =
        new Settings(Math.min(4, Runtime.getRuntime().availableProcessors()), 256);

    boolean canGrow() {
      return megabytes < MOST_MEGABYTES;
    }

    Settings grown() {
      return new Settings(1, Math.min(MOST_MEGABYTES, 3 * megabytes));
    }
  }

  DuckDbInstance(Path directory) throws SQLException {
    NativeLibraries.load();
    this.directory = directory;
    Properties options = new Properties();
    options.setProperty("autoinstall_known_extensions", "false");
    options.setProperty("autoload_known_extensions", "false");
    options.setProperty("enable_external_file_cache", "false");
    options.setProperty("temp_directory", directory.resolve("spill").toString());
    options.setProperty("threads", Integer.toString(settings.threads()));
    options.setProperty("memory_limit", settings.megabytes() + "MiB");
    // Row groups can be bounded by bytes only without it. One thread keeps the order anyway.
    options.setProperty("preserve_insertion_order", "false");
    options.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", options);
  }

  Path directory() {
    return directory;
  }

  DuckDBConnection connection() {
    return connection;
  }

  void use(Settings wanted) throws SQLException {
    if (!wanted.equals(settings)) {
      execute("SET memory_limit = '" + wanted.megabytes() + "MiB'");
      execute("SET threads = " + wanted.threads());
      settings = wanted;
    }
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  boolean hasSpilled() {
    return Files.exists(directory.resolve("spill"));
  }

  @Override
  public void close() throws SQLException, IOException {
    connection.close();
    SpillSpace.delete(directory);
  }
}
