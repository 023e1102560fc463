package dev.culvert.datasets.sql.confined;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.sql.protocol.Query.Input;
import dev.culvert.datasets.sql.protocol.Table;
import dev.culvert.datasets.sql.rules.MergeKey;
import dev.culvert.store.types.Column;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The keys of the rows that came or went, and each input's rows of those keys. Null is a key too.
 */
final class AffectedKeys {
  private static final String TABLE = "\"the keys\"";

  private final Sandbox sandbox;
  private final MergeKey key;
  private final long count;
  private final boolean holdsNull;

  AffectedKeys(Sandbox sandbox, MergeKey key, List<Input> inputs) throws SQLException {
    this.sandbox = sandbox;
    this.key = key;
    StringJoiner touched = new StringJoiner(" UNION ALL ");
    for (Input input : inputs) {
      for (Table rows : input.touched()) {
        touched.add(
            "SELECT "
                + parts(", ", i -> column(input, i) + " AS k" + i)
                + " FROM ("
                + rows.query()
                + ")");
      }
    }
    sandbox.execute("CREATE TABLE " + TABLE + " AS SELECT DISTINCT * FROM (" + touched + ")");
    count = number("true");
    holdsNull = number(parts(" OR ", i -> "k" + i + " IS NULL")) > 0;
  }

  long count() {
    return count;
  }

  List<Column> columns() {
    return key.columns();
  }

  /** The keys in the result's types. One that is too large for its type has no row there. */
  String query() {
    IntFunction<String> cast =
        i -> "TRY_CAST(k%s AS %s)".formatted(i, Sql.type(columns().get(i).type()));
    return "SELECT %s FROM %s WHERE %s"
        .formatted(
            parts(", ", cast),
            TABLE,
            parts(" AND ", i -> cast.apply(i) + " IS NOT DISTINCT FROM k" + i));
  }

  /**
   * Fills the input's empty table with its rows of these keys, and returns how many there are.
   *
   * @param wanted the places of the columns that the SQL reads; the others stay null
   */
  long load(Input input, Set<Integer> wanted) throws SQLException {
    if (count == 0 || wanted.isEmpty()) {
      return 0;
    }
    List<Column> columns = input.table().columns();
    String names = Sql.list(wanted, place -> Sql.identifier(columns.get(place).name()));
    // Only with "=" does DuckDB hand the keys to the scan, which then skips what cannot match.
    String same = holdsNull ? " IS NOT DISTINCT FROM " : " = ";
    return sandbox.insert(
        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM (SELECT i.* FROM (%3$s) i SEMI JOIN %4$s k ON %5$s)"
            .formatted(
                input.name().sql(),
                names,
                input.table().query(),
                TABLE,
                parts(" AND ", i -> "i." + column(input, i) + same + "k.k" + i)));
  }

  private long number(String condition) throws SQLException {
    return Long.parseLong(sandbox.value("SELECT count(*) FROM " + TABLE + " WHERE " + condition));
  }

  private String column(Input input, int part) {
    int place = requireNonNull(key.inputs().get(input.name().name())).get(part);
    return Sql.identifier(input.table().columns().get(place).name());
  }

  private String parts(String separator, IntFunction<String> sql) {
    return IntStream.range(0, key.size()).mapToObj(sql).collect(joining(separator));
  }
}
