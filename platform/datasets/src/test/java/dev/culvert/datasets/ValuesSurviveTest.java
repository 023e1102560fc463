package dev.culvert.datasets;

import static dev.culvert.datasets.TestDataset.columns;
import static dev.culvert.datasets.TestDataset.counts;
import static dev.culvert.datasets.TestDataset.row;
import static dev.culvert.datasets.TestDataset.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ValueConverter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;

class ValuesSurviveTest {
  private static final WriteMode ALL = new WriteMode.ReplaceAll(List.of());

  /** A type, then values of it that all differ. */
  private static final String[][] EXTREMES = {
    {"boolean", "true", "false"},
    {"integer", "-2147483648", "2147483647", "0"},
    {"long", "-9223372036854775808", "9223372036854775807", "9007199254740993"},
    {"decimal(4,2)", "-99.99", "99.99", "0.00"},
    {"decimal(18,0)", "-999999999999999999", "999999999999999999"},
    {"decimal(38,10)", "-" + "9".repeat(28) + "." + "9".repeat(10), "0.0000000001"},
    {"decimal(38,38)", "0." + "9".repeat(38), "-0." + "0".repeat(37) + "1"},
    {"float", "0.0", "-0.0", "NaN", "Infinity", "-Infinity", "1.4E-45", "3.4028235E38"},
    {"double", "-0.0", "0.0", "NaN", "-Infinity", "4.9E-324", "0.30000000000000004", "2.0E23"},
    {"date", "infinity", "-infinity", "-4713-11-24", "+5874897-12-31", "0000-01-01", "1582-10-10"},
    {"timestamp", "infinity", "-infinity", "-4713-11-24T00:00:00", "2024-03-10T02:30:00"},
    {"timestamp", "+294247-01-10T04:00:54.775806", "1969-12-31T23:59:59.999999"},
    {"timestamptz", "infinity", "-infinity", "2026-03-01T00:15:00.500000Z"},
    {"timestamptz", "+294247-01-10T04:00:54.775806Z", "-4713-11-24T00:00:00Z"},
    {"binary", "", "AA==", "AP9cCg=="},
    {"string", "", " ", "\0", "a\0b", "é", "e\u0301", "工单 😀", "\uDBFF\uDFFF".repeat(300)}
  };

  @Test
  void everyTypeKeepsItsExtremesAndFindsThemUnchangedInAnyMode() {
    List<Column> columns =
        IntStream.range(0, EXTREMES.length)
            .mapToObj(i -> new Column("v" + i, ColumnType.parse(EXTREMES[i][0])))
            .toList();
    List<List<Object>> rows = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int column = 0; column < EXTREMES.length; column++) {
      for (int i = 1; i < EXTREMES[column].length; i++) {
        List<Object> row = row(new Object[columns.size()]);
        row.set(column, EXTREMES[column][i]);
        expected.add(TestDataset.line(row));
        row.set(
            column, ValueConverter.convert(EXTREMES[column][i], columns.get(column).type()).get());
        rows.add(row);
      }
    }
    TestDataset dataset = new TestDataset();
    dataset.write(ALL, RowSource.of(columns, rows));
    assertThat(dataset.read()).containsExactlyInAnyOrderElementsOf(expected);

    Collections.reverse(rows);
    assertThat(counts(dataset.write(ALL, RowSource.of(columns, rows)))).containsOnly(0L);
    for (Column column : columns) {
      WriteMode window = new WriteMode.InsertOnly(column.name());
      assertThat(counts(dataset.write(window, RowSource.of(columns, rows)))).containsOnly(0L);
    }
  }

  @Test
  void aNegativeZeroLateInALongColumnOfZerosIsKept() {
    TestDataset dataset = new TestDataset();
    dataset.write(
        ALL, rows(columns("f:float"), IntStream.range(0, 20_000), i -> row(i == 9000 ? -0f : 0f)));
    assertThat(dataset.read()).hasSize(20_000).containsOnlyOnce("-0.0");
  }

  @Test
  void columnsMayHaveAnyName() {
    List<String> names =
        List.of("id", "c1", "file_row_number", "filename", "a\"b", "it's", "No.", "数量", "%s", "n");
    List<Column> columns = names.stream().map(n -> new Column(n, ColumnType.INTEGER)).toList();
    WriteMode keyed = new WriteMode.Upsert(List.of("No.", "id"));
    TestDataset dataset = new TestDataset();
    dataset.write(keyed, rows(columns, row(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)));
    Transaction second = dataset.write(keyed, rows(columns, row(0, 1, 9, 3, 4, 5, 6, 7, 8, 9)));

    assertThat(counts(second)).containsExactly(0L, 1L, 0L);
    assertThat(second.columns()).isEqualTo(columns);
    assertThat(IcebergReader.read(dataset, second)).containsExactly("0|1|9|3|4|5|6|7|8|9");
  }

  @Test
  void theWidestTableAllowedCanBeCompared() {
    List<Column> columns =
        IntStream.range(0, 1600)
            .mapToObj(i -> new Column("v" + i, i % 2 == 0 ? ColumnType.STRING : ColumnType.DOUBLE))
            .toList();
    List<Object> a =
        IntStream.range(0, 1600).<Object>mapToObj(i -> i % 2 == 0 ? "a" : 1.0).toList();
    List<Object> b = new ArrayList<>(a);
    b.set(1599, 2.0);
    TestDataset dataset = new TestDataset();
    dataset.write(ALL, rows(columns, a, a));

    assertThat(counts(dataset.write(new WriteMode.InsertOnly("v0"), rows(columns, a, b, a, a))))
        .containsExactly(2L, 0L, 0L);
  }

  @Test
  void theLargestValueAllowedCanBeCompared() {
    byte[] large = new byte[64 << 20];
    new Random(1).nextBytes(large);
    List<Column> columns = columns("id:integer", "file:binary");
    WriteMode keyed = new WriteMode.ReplaceAll(List.of("id"));
    TestDataset dataset = new TestDataset();
    dataset.write(keyed, rows(columns, row(1, large), row(2, large)));
    byte[] changed = large.clone();
    changed[changed.length - 1]++;

    Transaction second = dataset.write(keyed, rows(columns, row(1, large), row(2, changed)));

    assertThat(counts(second)).containsExactly(0L, 1L, 0L);
    try (RowStream rows = dataset.datasets.rows(second)) {
      for (RowCursor cursor = new RowCursor(rows); cursor.next(); ) {
        byte[] expected = cursor.value(0).equals(1) ? large : changed;
        assertThat(Arrays.mismatch((byte[]) cursor.value(1), expected)).isEqualTo(-1);
      }
    }
  }

  @Test
  void otherEnginesCanSkipAFileByItsStatistics() {
    List<Column> columns =
        columns("n:long", "d:decimal(9,2)", "day:date", "t:timestamp", "z:timestamptz", "s:string");
    List<String> text =
        List.of("5", "1.50", "2026-03-01", "2026-03-01T08:15:00.5", "2026-03-01T08:15:00Z", "工单");
    List<Object> row =
        IntStream.range(0, 6)
            .mapToObj(i -> ValueConverter.convert(text.get(i), columns.get(i).type()).get())
            .toList();
    TestDataset dataset = new TestDataset();
    Table table = IcebergReader.table(dataset, dataset.write(ALL, rows(columns, row)));

    for (int i = 0; i < columns.size(); i++) {
      String name = columns.get(i).name();
      Object value = i < 2 ? row.get(i) : text.get(i);
      assertThat(table.newScan().filter(Expressions.equal(name, value)).planFiles()).hasSize(1);
      for (Expression none :
          List.of(
              Expressions.lessThan(name, value),
              Expressions.greaterThan(name, value),
              Expressions.isNull(name))) {
        assertThat(table.newScan().filter(none).planFiles()).as("%s", none).isEmpty();
      }
    }
  }
}
