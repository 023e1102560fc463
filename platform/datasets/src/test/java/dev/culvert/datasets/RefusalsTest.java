package dev.culvert.datasets;

import static dev.culvert.datasets.TestDataset.columns;
import static dev.culvert.datasets.TestDataset.counts;
import static dev.culvert.datasets.TestDataset.row;
import static dev.culvert.datasets.TestDataset.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RefusalsTest {
  private static final List<Column> COLUMNS = columns("id:integer", "v:string");
  private static final WriteMode ALL = new WriteMode.ReplaceAll(List.of("id"));
  private static final WriteMode UPSERT = new WriteMode.Upsert(List.of("id"));

  private final TestDataset dataset = newDataset();

  TestDataset newDataset() {
    return new TestDataset();
  }

  @Test
  void aNullOrRepeatedKeyIsAViolation() {
    dataset.write(ALL, rows(COLUMNS, row(1, "a"), row(2, null)));
    for (WriteMode mode : List.of(ALL, UPSERT)) {
      Failure repeated = dataset.refusal(Write.of(mode), rows(COLUMNS, row(1, "a"), row(1, "b")));
      assertThat(repeated.code()).isEqualTo(ErrorCode.KEY_VIOLATION);
      assertThat(repeated.hint()).startsWith("One such key is {\"id\":1}.");
      assertThat(dataset.refusal(Write.of(mode), rows(COLUMNS, row(null, "a"))).message())
          .isEqualTo("the primaryKey (\"id\") is null in a row");
    }
  }

  @Test
  void aNewKeyMustHoldForTheRowsThatAreKept() {
    dataset.write(ALL, rows(COLUMNS, row(1, "a"), row(2, null)));
    Write byValue = Write.of(new WriteMode.Upsert(List.of("v")));

    assertThat(dataset.refusal(byValue, rows(COLUMNS, row(3, "c"))).message()).contains("is null");
  }

  @Test
  void aKeyMustBeAColumn() {
    Failure failure = dataset.refusal(Write.of(new WriteMode.Upsert(List.of("ID"))), rows(COLUMNS));
    assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_DEFINITION);
    assertThat(failure.hint()).contains("\"id\"");
  }

  @Test
  void changedRowsDoNotCountAsRemoved() {
    dataset.write(ALL, numbered(10, "a"));
    Write guarded = Write.of(ALL).removingAtMost(new BigDecimal("20"));

    assertThat(dataset.refusal(guarded, numbered(7, "a")).message())
        .isEqualTo(
            "3 of the dataset's 10 rows would be removed, which is over maxRemovedPercent (20)");
    assertThat(counts(dataset.write(guarded, numbered(8, "b")))).containsExactly(0L, 8L, 2L);
  }

  @Test
  void namesThatDifferOnlyInCaseAreNamed() {
    RowSource rows = rows(columns("id:integer", "ID:integer"));
    assertThat(dataset.refusal(Write.of(ALL), rows).message()).contains("\"id\" and \"ID\"");
  }

  @Test
  void tooManyColumnsNameTheSetting() {
    List<Column> columns =
        IntStream.range(0, 1601).mapToObj(i -> new Column("c" + i, ColumnType.LONG)).toList();
    assertThat(dataset.refusal(Write.of(ALL), rows(columns)).message()).contains("import-columns");
  }

  @Test
  void theSourcesOwnExceptionComesBackAndLeavesNoFile() {
    dataset.write(ALL, numbered(20_000, "a"));
    var before = dataset.files();
    RuntimeException lost = new IllegalStateException("the link broke");
    RowSource breaks =
        rows(
            COLUMNS,
            IntStream.range(0, 90_000),
            i -> {
              if (i == 70_000) {
                throw lost;
              }
              return row(i, "b");
            });

    assertThatThrownBy(() -> dataset.write(ALL, breaks)).isSameAs(lost).hasNoSuppressedExceptions();
    assertThat(dataset.files()).isEqualTo(before);
  }

  @Test
  void aWriteCanBeStoppedAtAnyCheckpoint() {
    dataset.write(ALL, numbered(10, "a"));
    var before = dataset.files();
    RuntimeException stop = new IllegalStateException("cancelled");
    int stopped = 0;
    for (Transaction done = null; done == null; ) {
      AtomicInteger left = new AtomicInteger(stopped);
      Runnable check =
          () -> {
            if (left.getAndDecrement() <= 0) {
              throw stop;
            }
          };
      try {
        done = dataset.write(Write.of(ALL).stoppedBy(check), numbered(9, "b"));
      } catch (IllegalStateException e) {
        assertThat(e).isSameAs(stop);
        assertThat(dataset.files()).isEqualTo(before);
        stopped++;
      }
    }
    assertThat(stopped).isGreaterThan(5);
  }

  private static RowSource numbered(int count, String value) {
    return rows(COLUMNS, IntStream.range(0, count), i -> row(i, value));
  }
}
