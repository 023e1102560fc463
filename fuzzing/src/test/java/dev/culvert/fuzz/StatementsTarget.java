package dev.culvert.fuzz;

import static dev.culvert.fuzz.Target.unlessRefused;
import static dev.culvert.store.errors.ErrorCode.INVALID_DEFINITION;
import static dev.culvert.store.errors.ErrorCode.QUERY_NOT_READ_ONLY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.worker.sources.dialect.Dialect;
import dev.culvert.worker.sources.mysql.MysqlDialect;
import dev.culvert.worker.sources.postgresql.PostgresDialect;
import dev.culvert.worker.sources.sqlserver.SqlServerDialect;
import dev.culvert.worker.sources.statements.Select;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.postgresql.core.Parser;

/**
 * An import's query is refused, or else becomes a text that passes unchanged and that hides nothing
 * put after it: it leaves no quote, comment or bracket open.
 */
record StatementsTarget(Dialect dialect, String ownSeed) implements Target {
  static StatementsTarget postgres() {
    return new StatementsTarget(
        new PostgresDialect(),
        "SELECT /*+ h */ $a$;$a$, E'\\''\n'\\'', U&\"d!0061\" UESCAPE '!', j ?? 'k', a[1]::int /* /* */ */");
  }

  static StatementsTarget mysql() {
    return new StatementsTarget(
        new MysqlDialect(),
        "SELECT /*+ BKA(`t`) */ /*!40001 SQL_NO_CACHE */ `a``b`, '\\'', \"\\\"\", 1--1, @v # ;\n");
  }

  static StatementsTarget sqlServer() {
    return new StatementsTarget(
        new SqlServerDialect(),
        "SELECT TOP 5 [a]]b], N'x', 0x1F, {fn now()} /* /* */ */ FROM t WITH (NOLOCK) OPTION (MAXDOP 1)");
  }

  @Override
  public void check(byte[] input) throws SQLException {
    String query = new String(input, UTF_8);
    Optional<Select> bound =
        unlessRefused(() -> Select.withMarkers(dialect.syntax(), query), QUERY_NOT_READ_ONLY);
    if (bound.isPresent()) {
      checkSent(bound.get().withLiteral("-1"));
      assertRefused(query + "\n; DELETE FROM t");
    }
    Optional<Select> plain = plain(query);
    if (plain.isPresent()) {
      checkSent(plain.get().text());
    }
  }

  private void checkSent(String text) throws SQLException {
    assertThat(Select.withoutMarkers(dialect.syntax(), text).text().stripTrailing())
        .isEqualTo(text.stripTrailing());
    for (String tail : List.of(" ; DELETE FROM t", " )", " '")) {
      assertRefused(text + tail);
    }
    if (dialect instanceof PostgresDialect) {
      // The driver has a lexer of its own, by which it splits statements.
      assertThat(Parser.parseJdbcSql(text + " ; SELECT 1", true, false, true, false, false))
          .as(text)
          .hasSize(2);
    }
  }

  private void assertRefused(String query) {
    assertThat(
            unlessRefused(() -> Select.withMarkers(dialect.syntax(), query), QUERY_NOT_READ_ONLY))
        .as(query)
        .isEmpty();
  }

  private Optional<Select> plain(String query) {
    return unlessRefused(
        () -> Select.withoutMarkers(dialect.syntax(), query),
        QUERY_NOT_READ_ONLY,
        INVALID_DEFINITION);
  }

  @Override
  public List<byte[]> seeds() {
    return Target.texts(
        ownSeed,
        "WITH w (a) AS (SELECT 1.5e3), v AS (SELECT 2) SELECT \"a\", 'it''s' FROM w WHERE a > ?; -- end",
        "(SELECT s.f(a) AS b FROM s.t) UNION ALL SELECT 2 ORDER BY 1",
        "SELECT a INTO b FROM t FOR UPDATE",
        "SELECT nextval('s'), NEXT VALUE FOR s, load_file('f') FROM OPENROWSET(x)");
  }
}
