package dev.culvert.worker.sources.sqlserver;

import static dev.culvert.worker.sources.suite.SourceFixture.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.suite.SourceSuite;
import dev.culvert.worker.sources.values.CursorValue;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shared suite, and what only a server that runs SQL can show. */
@Tag("docker")
class RealSqlServerTest extends SourceSuite {
  @Override
  protected SourceFixture createFixture() {
    return new SqlServerFixture(new SqlServerContainer());
  }

  @AfterAll
  void stop() {
    erp().server.close();
  }

  @Test
  void aDatetimeCursorEqualsTheValueThatItCameFrom() {
    erp().sql("CREATE TABLE ticks (at datetime)");
    erp().sql("INSERT ticks VALUES ('2026-03-01T08:15:00.833'), ('2026-03-01T08:15:00.837')");
    for (List<String> row : erp().read("SELECT at FROM ticks")) {
      assertThat(read("SELECT at FROM ticks WHERE at = ?", CursorValue.parse(row.get(0))))
          .containsExactly(row);
    }
  }

  @Test
  void theRowsOfAnOpenTransactionLieAtOrAboveTheLowestOpenRowVersion() throws SQLException {
    erp().sql("CREATE TABLE versions (id integer, rv rowversion)");
    long lowestOpen;
    try (Connection writer = erp().neighbour();
        SourceSession session = erp().open()) {
      writer.setAutoCommit(false);
      writer.createStatement().execute("INSERT versions (id) VALUES (1)");
      erp().sql("INSERT versions (id) VALUES (2)");
      lowestOpen = session.clock().lowestOpenRowVersion().orElseThrow();
      assertThat(texts(session.read(new SourceQuery("SELECT id, rv FROM versions"))))
          .containsExactly(List.of("2", Long.toString(lowestOpen + 1)));
      writer.commit();
    }
    assertThat(
            read(
                "SELECT id FROM versions WHERE rv > ? ORDER BY id",
                new CursorValue.RowVersion(lowestOpen - 1)))
        .containsExactly(List.of("1"), List.of("2"));
  }

  @Test
  void theSessionIsGentle() {
    String settings =
        """
        SELECT transaction_isolation_level, lock_timeout, deadlock_priority
        FROM sys.dm_exec_sessions WHERE session_id = @@SPID
        """;
    assertThat(erp().read(settings)).containsExactly(List.of("5", "10000", "-5"));
  }

  @Test
  void aSecondSelectInParenthesesIsRefused() {
    Responder.failure(
        ErrorCode.QUERY_NOT_READ_ONLY,
        () -> erp().read("SELECT 1 AS a WHERE 1 = 1 (SELECT 2 AS b)"));
  }

  private List<List<String>> read(String sql, CursorValue cursor) {
    return SourceFixture.read(erp().source(), new SourceQuery(sql, cursor, Map.of()));
  }
}
