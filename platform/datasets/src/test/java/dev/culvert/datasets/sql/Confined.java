package dev.culvert.datasets.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.culvert.datasets.rows.RowJson;
import dev.culvert.datasets.sql.protocol.Bounds;
import dev.culvert.datasets.sql.protocol.Query;
import dev.culvert.datasets.sql.protocol.SqlTableName;
import dev.culvert.datasets.sql.protocol.Table;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.testing.Scratch;
import java.util.List;
import java.util.stream.Stream;

/** One warm process for the tests of this package. */
final class Confined {
  static final SqlProcesses PROCESSES = new SqlProcesses(Scratch.folder("sql"), Limits.DEFAULTS);

  private Confined() {}

  /** An input without rows. Each column is written {@code name:type}. */
  static Query.Input input(String alias, String... columns) {
    List<Column> parsed =
        Stream.of(columns)
            .map(each -> each.split(":"))
            .map(it -> new Column(it[0], ColumnType.parse(it[1])))
            .toList();
    return new Query.Input(SqlTableName.of(alias), Table.empty(parsed));
  }

  static List<Column> check(Query query) {
    return PROCESSES.forRequest(session -> session.check(query));
  }

  static List<String> rows(SqlProcesses processes, String sql, Query.Input... inputs) {
    return rows(processes, Bounds.ofBuild(Limits.DEFAULTS), sql, inputs);
  }

  static List<String> rows(
      SqlProcesses processes, Bounds bounds, String sql, Query.Input... inputs) {
    return processes.forRequest(
        session ->
            RowJson.firstRows(
                session.run(new Query(sql, List.of(inputs), null), bounds).rows(),
                Integer.MAX_VALUE));
  }

  static List<String> rows(String sql, Query.Input... inputs) {
    return rows(PROCESSES, sql, inputs);
  }

  static Failure failure(Runnable work) {
    CulvertException thrown = catchThrowableOfType(CulvertException.class, work::run);
    assertThat(thrown).as("a failure").isNotNull();
    return thrown.failure();
  }
}
