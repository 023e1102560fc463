package dev.culvert.worker.sources.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerCountTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT a FROM t                      | SELECT COUNT_BIG(*) AS n FROM (SELECT a FROM t) AS counted
          WITH w AS (SELECT 1 a) SELECT a FROM w ORDER BY a OPTION (MAXDOP 1) | WITH w AS (SELECT 1 a) SELECT COUNT_BIG(*) AS n FROM (SELECT a FROM w) AS counted OPTION (MAXDOP 1)
          SELECT TOP 5 a FROM t ORDER BY (a)   | SELECT COUNT_BIG(*) AS n FROM (SELECT TOP 5 a FROM t ORDER BY (a)) AS counted
          """)
  void aQueryIsCountedAsSqlServerAllows(String query, String counting) {
    assertThat(SqlServerCount.of(query)).isEqualToNormalizingWhitespace(counting);
  }
}
