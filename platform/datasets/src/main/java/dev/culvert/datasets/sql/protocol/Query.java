package dev.culvert.datasets.sql.protocol;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A user's SELECT with all that it may see.
 *
 * @param increments null if the result is always computed whole
 */
public record Query(String sql, List<Input> inputs, @Nullable Increments increments) {

  /**
   * A table under the name that the SQL knows it by.
   *
   * @param touched rows that came to the table or went from it. If any input has some, even none in
   *     number, the SQL sees of each keyed input only the rows that share a key with such a row.
   */
  public record Input(SqlTableName name, Table table, List<Table> touched) {
    public Input(SqlTableName name, Table table) {
      this(name, table, List.of());
    }
  }

  /** Each table that must be opened. */
  public Stream<Table> tables() {
    return inputs.stream()
        .flatMap(input -> Stream.concat(Stream.of(input.table()), input.touched().stream()));
  }
}
