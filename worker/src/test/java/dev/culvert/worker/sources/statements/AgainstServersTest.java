package dev.culvert.worker.sources.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.MariaDbServer;
import dev.culvert.testing.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.BaseStatement;
import org.postgresql.core.CachedQuery;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.SqlCommand;

/** Holds each lexer against the server that it stands for, on texts made to tell them apart. */
class AgainstServersTest {
  private static final int TRIES = Integer.getInteger("statements.tries", 3000);

  /** The server shows whether the call was inside a string or comment: it makes a column or not. */
  @ParameterizedTest
  @MethodSource("withServers")
  void aCallIsRefusedExactlyWhenTheServerWouldMakeIt(Syntax syntax) throws SQLException {
    String call =
        syntax == Syntaxes.POSTGRES ? "set_config('a.b', '', true)" : "release_all_locks()";
    Random random = new Random(4);
    int made = 0;
    int hidden = 0;
    try (Connection connection = connect(syntax)) {
      for (int i = 0; i < TRIES; i++) {
        String query = Fragments.around(random, ", " + call + " AS called, ");
        Optional<List<String>> answer = run(connection, query);
        if (answer.isEmpty()) {
          continue;
        }
        if (answer.get().contains("called")) {
          made++;
          assertThatThrownBy(() -> Select.withoutMarkers(syntax, query), "%s", query)
              .isInstanceOf(CulvertException.class);
        } else if (assertSameAnswer(connection, syntax, query, answer.get())) {
          hidden++;
        }
      }
    }
    assertThat(List.of(made, hidden)).allMatch(count -> count > TRIES / 50);
  }

  @ParameterizedTest
  @MethodSource("withServers")
  void whatIsSentMeansWhatWasWritten(Syntax syntax) throws SQLException {
    Random random = new Random(5);
    int compared = 0;
    try (Connection connection = connect(syntax)) {
      for (int i = 0; i < TRIES; i++) {
        String query = Fragments.around(random, ", ");
        Optional<List<String>> answer = run(connection, query);
        if (answer.isPresent() && assertSameAnswer(connection, syntax, query, answer.get())) {
          compared++;
        }
      }
    }
    assertThat(compared).isGreaterThan(TRIES / 10);
  }

  /** A server's own views are a few hundred long queries that nobody wrote for this check. */
  @ParameterizedTest
  @MethodSource("withServers")
  void everyViewOfTheServersOwnPasses(Syntax syntax) throws SQLException {
    String views =
        syntax == Syntaxes.POSTGRES
            ? "SELECT definition FROM pg_views WHERE schemaname ~ '^(pg_catalog|information_schema)$'"
            : "SELECT view_definition FROM information_schema.views WHERE table_schema = 'sys'";
    int passed = 0;
    try (Connection connection = connect(syntax);
        ResultSet rows = connection.createStatement().executeQuery(views)) {
      for (; rows.next(); passed++) {
        String view = rows.getString(1);
        assertThat(Select.withoutMarkers(syntax, view).text())
            .hasSizeGreaterThanOrEqualTo(view.length() - 1);
      }
    }
    assertThat(passed).isGreaterThan(90);
  }

  @Test
  void theOddWaysToCallAFunctionAreReal() throws SQLException {
    try (Connection postgres = connect(Syntaxes.POSTGRES);
        Connection mariaDb = connect(Syntaxes.MYSQL)) {
      assertThat(run(postgres, "SELECT (-5).abs AS n, U&\"a!0062s\" UESCAPE '!' (-6) AS m"))
          .contains(List.of("5", "6"));
      assertThat(run(mariaDb, "SELECT `ABS` (-5) AS n")).contains(List.of("5"));
    }
  }

  /** Returns false for the few valid texts that are refused on purpose. */
  private static boolean assertSameAnswer(
      Connection connection, Syntax syntax, String query, List<String> answer) throws SQLException {
    Select select;
    try {
      select = Select.withoutMarkers(syntax, query);
    } catch (CulvertException e) {
      assertThat(e.getMessage()).as(query).containsAnyOf("some servers run", "second statement");
      return false;
    }
    assertThat(run(connection, select.text())).as(query).contains(answer);
    try (Statement throughDriver = connection.createStatement()) {
      throughDriver.setEscapeProcessing(false);
      assertThat(values(throughDriver.executeQuery(select.text()))).as(query).isEqualTo(answer);
    } catch (SQLException e) {
      throw new SQLException(query, e);
    }
    return true;
  }

  /** Sends the text past the driver's parser. Empty if the server refuses it. */
  private static Optional<List<String>> run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      try {
        if (statement instanceof BaseStatement postgres) {
          QueryExecutor executor = connection.unwrap(BaseConnection.class).getQueryExecutor();
          CachedQuery raw =
              new CachedQuery(
                  sql, executor.wrap(List.of(new NativeQuery(sql, SqlCommand.BLANK))), false);
          postgres.executeWithFlags(raw, QueryExecutor.QUERY_EXECUTE_AS_SIMPLE);
        } else {
          statement.execute(sql);
        }
      } catch (SQLException refused) {
        return Optional.empty();
      }
      return Optional.of(values(statement.getResultSet()));
    }
  }

  /** The first row, with the word "called" for a column of that name. */
  private static List<String> values(ResultSet row) throws SQLException {
    List<String> values = new ArrayList<>();
    row.next();
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      values.add(
          "called".equals(row.getMetaData().getColumnLabel(i)) ? "called" : row.getString(i));
    }
    return values;
  }

  private static Connection connect(Syntax syntax) throws SQLException {
    DatabaseServer server =
        syntax == Syntaxes.POSTGRES ? PostgresServer.shared() : MariaDbServer.shared();
    Properties properties = new Properties();
    properties.setProperty("user", DatabaseServer.USER);
    properties.setProperty("password", DatabaseServer.PASSWORD);
    return DriverManager.getConnection(
        server.url("127.0.0.1", server.port(), server.systemDatabase()), properties);
  }

  static List<Syntax> withServers() {
    return List.of(Syntaxes.POSTGRES, Syntaxes.MYSQL);
  }
}
