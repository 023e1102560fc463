package dev.culvert.datasets.sql.confined;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.sql.rules.DuckDbFunctions;
import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.duckdb.DuckDBDriver;

/** A DuckDB that lives for one session, so that nothing of one query is there for the next. */
final class Sandbox implements AutoCloseable {
  private static final Path SPILL = Path.of("spill").toAbsolutePath();

  /** Trees may nest as deep as DuckDB allows, and hold an infinite constant. */
  private static final JsonMapper TREES =
      new JsonMapper(
          JsonFactory.builder()
              .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNestingDepth(20_000).build())
              .build());

  private final Connection connection;

  Sandbox(long memoryBytes) throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("allow_persistent_secrets", "false");
    settings.setProperty("enable_external_file_cache", "false");
    settings.setProperty("memory_limit", memoryBytes + "B");
    settings.setProperty("temp_directory", SPILL.toString());
    // The rest of the disk is the platform's.
    settings.setProperty("max_temp_directory_size", new File(".").getUsableSpace() / 2 + "B");
    // Each thread needs some memory that it cannot spill.
    long threads = Math.min(Runtime.getRuntime().availableProcessors(), memoryBytes >> 27);
    settings.setProperty("threads", Long.toString(Math.max(1, threads)));
    settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    connection = new DuckDBDriver().connect("jdbc:duckdb:", settings);
    // Up to the threshold, a join's keys let a scan skip each row group that can hold none of them.
    execute(
        """
        SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; SET errors_as_json = true;
        SET parquet_metadata_cache = true; SET dynamic_or_filter_threshold = 2000
        """);
  }

  /** From now on no other file or URL can be opened, and no setting changed. */
  void confineTo(List<String> files) throws SQLException {
    // A path that holds a wildcard is checked both as it is and as it is escaped.
    List<String> paths =
        files.stream()
            .flatMap(file -> Stream.of(file, file.replaceAll("[*?\\[]", "[$0]")))
            .distinct()
            .toList();
    execute(
        "SET allowed_paths = [%s]; SET enable_external_access = false; SET lock_configuration = true"
            .formatted(Sql.list(paths, Sql::literal)));
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Returns how many rows the statement wrote. */
  long insert(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.executeLargeUpdate(sql);
    }
  }

  /** The first column of the only row. */
  String value(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getString(1);
    }
  }

  PreparedStatement prepare(String sql) throws SQLException {
    return connection.prepareStatement(sql);
  }

  /** What DuckDB's parser makes of the text. Nothing of it is looked up or run. */
  JsonNode parse(String sql) {
    return tree("SELECT json_serialize_sql(%s, skip_null := true)", sql);
  }

  /** The plan of a SELECT as it was written, with every name resolved. */
  JsonNode plan(String sql) {
    return tree("SELECT json_serialize_plan(%s, skip_null := true, optimize := false)", sql);
  }

  DuckDbFunctions functions() throws SQLException {
    List<DuckDbFunctions.Entry> entries = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                """
                SELECT function_name, stability <> 'CONSISTENT', macro_definition FROM duckdb_functions()
                WHERE function_type = 'macro' OR stability <> 'CONSISTENT'
                """)) {
      while (row.next()) {
        entries.add(
            new DuckDbFunctions.Entry(row.getString(1), row.getBoolean(2), row.getString(3)));
      }
    }
    return new DuckDbFunctions(entries);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private JsonNode tree(String call, String sql) {
    try {
      return TREES.readTree(value(call.formatted(Sql.literal(sql))));
    } catch (SQLException | JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }
}
