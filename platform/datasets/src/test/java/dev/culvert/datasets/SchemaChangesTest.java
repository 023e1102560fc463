package dev.culvert.datasets;

import static dev.culvert.datasets.TestDataset.columns;
import static dev.culvert.datasets.TestDataset.counts;
import static dev.culvert.datasets.TestDataset.row;
import static dev.culvert.datasets.TestDataset.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaChangesTest {
  private static final Write ALL = Write.of(new WriteMode.ReplaceAll(List.of("id")));
  private static final Write UPSERT = Write.of(new WriteMode.Upsert(List.of("id")));

  private final TestDataset dataset = newDataset();

  TestDataset newDataset() {
    return new TestDataset();
  }

  @Test
  void anEmptyResultStillHasItsColumns() {
    Transaction empty = dataset.write(ALL, rows(columns("id:long", "v:string")));

    assertThat(empty.columns()).isEqualTo(columns("id:long", "v:string"));
    assertThat(dataset.read()).isEmpty();
    assertThat(IcebergReader.table(dataset, empty).schema().columns()).hasSize(2);
  }

  @Test
  void newColumnsAndWiderTypesAreFollowedAndConsumersStartOver() {
    Transaction first =
        dataset.write(
            UPSERT,
            rows(
                columns("id:integer", "d:decimal(4,1)", "f:float"),
                row(1, new BigDecimal("1.5"), 0.1f),
                row(2, null, null)));
    Transaction second =
        dataset.write(
            UPSERT,
            rows(
                columns("note:string", "id:long", "d:decimal(9,3)", "f:double"),
                row("new", 2L, null, null)));

    assertThat(counts(second)).containsExactly(0L, 1L, 0L);
    assertThat(IcebergReader.read(dataset, second))
        .containsExactly("new|2|∅|∅", "∅|1|1.500|0.10000000149011612");
    assertThat(dataset.read(first)).containsExactly("1|1.5|0.1", "2|∅|∅");
    assertThat(dataset.datasets.changes(1, second)).isEmpty();
  }

  @Test
  void aColumnThatGoesOrChangesKindNeedsLeave() {
    dataset.write(ALL, rows(columns("id:long", "qty:long", "code:string"), row(1L, 2L, "x")));
    var changed = columns("id:long", "code:integer");

    Failure failure = dataset.refusal(ALL, rows(changed, row(1L, 7)));

    assertThat(failure.code()).isEqualTo(ErrorCode.SCHEMA_CHANGED);
    assertThat(failure.message())
        .isEqualTo("the column \"qty\" is gone; the column \"code\" was string and is now integer");
    assertThat(counts(dataset.write(ALL.allowingSchemaChanges(true), rows(changed, row(1L, 7)))))
        .containsExactly(0L, 1L, 0L);
    assertThat(dataset.read()).containsExactly("1|7");
  }

  @Test
  void aKeptValueIsNeverCutToFit() {
    dataset.write(UPSERT, rows(columns("id:long", "n:long"), row(1L, 1L << 40)));

    assertThat(dataset.refusal(UPSERT, rows(columns("id:long", "n:integer"))).code())
        .isEqualTo(ErrorCode.SCHEMA_CHANGED);
    dataset.write(UPSERT.allowingSchemaChanges(true), rows(columns("id:long", "n:string")));
    assertThat(dataset.read()).containsExactly("1|1099511627776");
  }

  @Test
  void aDateBeyondEveryTimestampIsRefusedIfKeptButMayBeReplaced() {
    dataset.write(
        ALL, rows(columns("id:long", "until:date"), row(1L, LocalDate.of(5874897, 12, 31))));
    var changed = columns("id:long", "until:timestamp");

    dataset.write(ALL.allowingSchemaChanges(true), rows(changed, row(1L, null)));
    assertThat(dataset.read()).containsExactly("1|∅");

    dataset.write(
        ALL.allowingSchemaChanges(true),
        rows(columns("id:long", "until:date"), row(1L, LocalDate.of(5874897, 12, 31))));
    assertThat(dataset.refusal(UPSERT.allowingSchemaChanges(true), rows(changed)).code())
        .isEqualTo(ErrorCode.SCHEMA_CHANGED);
  }

  @Test
  void rowsWithoutAKeyAreNotDoubledByANewColumn() {
    WriteMode window = new WriteMode.InsertOnly("at");
    dataset.write(window, rows(columns("at:integer"), row(1), row(2), row(2), row(3), row(3)));
    dataset.write(
        window,
        rows(
            columns("at:integer", "v:string"), row(2, "a"), row(3, "b"), row(3, "b"), row(3, "c")));

    assertThat(dataset.read()).containsExactly("1|∅", "2|a", "2|∅", "3|b", "3|b", "3|c");
  }
}
