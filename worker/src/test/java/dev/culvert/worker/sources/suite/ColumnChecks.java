package dev.culvert.worker.sources.suite;

import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static dev.culvert.worker.sources.suite.SourceFixture.open;
import static dev.culvert.worker.sources.suite.SourceFixture.texts;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceRead;
import dev.culvert.worker.sources.session.SourceSession;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A result's names, its size and its limits. */
public interface ColumnChecks {
  SourceFixture erp();

  @Test
  default void namesKeepTheirSpellingEvenWithoutRows() {
    List<String> names = List.of("Order No.", "数量", "select", "a\"b`c]", "ID", "a?$1");
    String list = names.stream().map(name -> "1 AS " + erp().quote(name)).collect(joining(", "));
    try (SourceSession session = erp().open()) {
      SourceRead read = session.read(new SourceQuery("SELECT " + list + " WHERE 1 = 0; -- none"));

      assertThat(read.columns()).extracting(Column::name).isEqualTo(names);
      assertThat(texts(read)).isEmpty();
    }
  }

  @Test
  default void namesThatDifferOnlyInCaseAreRefused() {
    CulvertException failure =
        failure(() -> erp().read("SELECT 1 AS id, 2 AS " + erp().quote("ID")));

    assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_DEFINITION);
    assertThat(failure.getMessage()).contains("\"id\"", "\"ID\"");
  }

  @Test
  default void aTypeForAColumnThatIsNotThereIsRefused() {
    CulvertException failure = failure(() -> erp().readAs("long", "SELECT 1 AS w"));

    assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_DEFINITION);
    assertThat(failure.getMessage()).contains("\"v\"");
  }

  @Test
  default void aTypeFindsItsColumnInAnyLetterCase() {
    try (SourceSession session = erp().open()) {
      Map<String, ColumnType> types = Map.of("ID", ColumnType.decimal(3, 1));

      assertThat(texts(session.read(new SourceQuery("SELECT 1 AS id", null, types))))
          .containsExactly(List.of("1.0"));
    }
  }

  @Test
  default void rowsOfManyBatchesArriveInOrder() {
    String sql =
        "SELECT n, n AS v, concat('r', n) AS s FROM (" + erp().series(20_000) + ") t ORDER BY n";
    try (SourceSession session = erp().open()) {
      List<List<String>> rows =
          texts(session.read(new SourceQuery(sql, null, Map.of("v", ColumnType.decimal(7, 1)))));

      assertThat(rows)
          .isEqualTo(
              IntStream.rangeClosed(1, 20_000)
                  .mapToObj(n -> List.of("" + n, n + ".0", "r" + n))
                  .toList());
      assertThat(session.bytesRead()).isBetween(20_000L * 10, 20_000L * 100);
    }
  }

  @Test
  default void aValueMayReachItsLimitButNotPassIt() {
    SessionOptions small = new SessionOptions("small", Duration.ofMinutes(3), 10, 70_000);
    try (SourceSession session = open(erp().source(), small)) {
      assertThat(
              texts(session.read(new SourceQuery("SELECT " + erp().letters(70_000) + " AS doc"))))
          .containsExactly(List.of("x".repeat(70_000)));
      SourceQuery larger = new SourceQuery("SELECT " + erp().letters(70_001) + " AS doc");

      CulvertException failure = failure(() -> texts(session.read(larger)));

      assertThat(failure.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
      assertThat(failure.getMessage()).contains("\"doc\"", "import-value-bytes");
    }
  }

  @Test
  default void tooManyColumnsAreRefused() {
    SessionOptions narrow = new SessionOptions("narrow", Duration.ofMinutes(3), 2, 100);
    try (SourceSession session = open(erp().source(), narrow)) {
      assertThat(session.describe(new SourceQuery("SELECT 1 AS a, 2 AS b"))).hasSize(2);

      CulvertException failure =
          failure(() -> session.describe(new SourceQuery("SELECT 1 AS a, 2 AS b, 3 AS c")));

      assertThat(failure.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
      assertThat(failure.getMessage()).contains("import-columns");
    }
  }
}
