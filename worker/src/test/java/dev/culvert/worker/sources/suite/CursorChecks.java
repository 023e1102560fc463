package dev.culvert.worker.sources.suite;

import static dev.culvert.worker.sources.suite.SourceFixture.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.values.CursorValue;
import dev.culvert.worker.sources.values.SourceColumn;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What an APPEND import needs of a source. */
public interface CursorChecks {
  SourceFixture erp();

  @Test
  default void aWallClockCursorIsExactInAnHourThatTheWorkersZoneSkips() {
    assertCursorIsExact(
        "by_wall_clock",
        erp().wallClockType(),
        "'2024-03-10 02:30:00.000001'",
        "'2024-03-10 02:30:00.000002'",
        "2024-03-10T02:30:00.000001");
  }

  @Test
  default void anInstantCursorIsExact() {
    assertCursorIsExact(
        "by_instant",
        erp().instantType(),
        erp().instant("2024-11-03 06:30:00.000001"),
        erp().instant("2024-11-03 06:30:00.000002"),
        "2024-11-03T14:30:00.000001+08:00");
  }

  @Test
  default void aDateCursorIsExact() {
    assertCursorIsExact("by_date", "date", "'1582-10-09'", "'1582-10-10'", "1582-10-09");
  }

  @Test
  default void aNumberCursorKeepsEveryDigit() {
    assertCursorIsExact(
        "by_long", "bigint", "-9007199254740993", "-9007199254740992", "-9007199254740993");
    String many = "1234567890123456789012345678.000000000";
    assertCursorIsExact("by_decimal", "decimal(38,10)", many + "1", many + "2", many + "1");
  }

  private void assertCursorIsExact(
      String table, String type, String value, String next, String cursor) {
    erp()
        .sql(
            "CREATE TABLE %1$s (id integer, c %2$s NULL); INSERT INTO %1$s VALUES (1, %3$s), (2, %4$s)"
                .formatted(table, type, value, next));
    String sql =
        "SELECT id, CASE WHEN c = ? THEN 'same?' WHEN c > ? THEN 'later' END AS v /* ? */ FROM "
            + table
            + " ORDER BY id";

    assertThat(
            SourceFixture.read(
                erp().source(), new SourceQuery(sql, CursorValue.parse(cursor), Map.of())))
        .containsExactly(List.of("1", "same?"), List.of("2", "later"));
  }

  @Test
  default void describingTellsWhetherAColumnMayBeNull() {
    erp().sql("CREATE TABLE optional (sure integer NOT NULL, maybe integer NULL)");
    try (SourceSession session = erp().open()) {
      assertThat(session.describe(new SourceQuery("SELECT sure, maybe FROM optional")))
          .extracting(SourceColumn::nullable)
          .containsExactly(false, true);
    }
  }

  @Test
  default void aReadSeesWhatCommittedAfterTheClockWasAsked() {
    erp().sql("CREATE TABLE late (id integer)");
    SourceQuery query = new SourceQuery("SELECT id FROM late");
    try (SourceSession session = erp().open()) {
      session.describe(query);
      Instant before = Instant.now();
      Instant now = session.clock().now();
      assertThat(now).isBetween(before.minusSeconds(1), Instant.now().plusSeconds(1));

      erp().sql("INSERT INTO late VALUES (1)");

      assertThat(texts(session.read(query))).containsExactly(List.of("1"));
    }
  }
}
