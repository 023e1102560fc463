package dev.culvert.packaging.imports;

import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.imports.ChangingTable.Step;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.MariaDbServer;
import dev.culvert.testing.PostgresServer;
import java.sql.SQLException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;

/** Whatever happens to a table, each successful APPEND build leaves its dataset equal to it. */
@PropertyDefaults(tries = 2, edgeCases = EdgeCasesMode.NONE)
class AppendPropertyTest {
  @Property(seed = "1")
  void withAKeyOnPostgres(@ForAll("histories") List<Step> history) throws SQLException {
    play(PostgresServer.shared(), true, history);
  }

  @Property(seed = "2")
  void insertOnlyOnPostgres(@ForAll("histories") List<Step> history) throws SQLException {
    play(PostgresServer.shared(), false, history);
  }

  @Property(seed = "3")
  void withAKeyOnMariaDb(@ForAll("histories") List<Step> history) throws SQLException {
    play(MariaDbServer.shared(), true, history);
  }

  @Property(seed = "4")
  void insertOnlyOnMariaDb(@ForAll("histories") List<Step> history) throws SQLException {
    play(MariaDbServer.shared(), false, history);
  }

  @Provide
  Arbitrary<List<Step>> histories() {
    return Arbitraries.frequency(
            Tuple.of(14, Step.INSERT),
            Tuple.of(8, Step.UPDATE),
            Tuple.of(2, Step.INSERT_WITHOUT_TIME),
            Tuple.of(2, Step.INSERT_IN_THE_FUTURE),
            Tuple.of(6, Step.INSERT_UNCOMMITTED),
            Tuple.of(3, Step.COMMIT),
            Tuple.of(12, Step.WAIT),
            Tuple.of(7, Step.BUILD),
            Tuple.of(2, Step.FAILED_BUILD),
            Tuple.of(1, Step.DELETE_AND_RECONCILE))
        .list()
        .ofMinSize(80)
        .ofMaxSize(90);
  }

  private static void play(DatabaseServer server, boolean keyed, List<Step> history)
      throws SQLException {
    try (Plant plant = Plant.direct(Platform.shared(), server);
        ChangingTable table = new ChangingTable(plant, keyed)) {
      for (Step step : history) {
        table.take(step);
      }
      table.take(Step.COMMIT);
      table.take(Step.BUILD);
    }
  }
}
