package dev.culvert.worker.sources.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExactSelectTest {
  @ParameterizedTest
  @CsvSource({
    "max_execution_time, Europe/Berlin, SELECT /*+ NO_MERGE(q) */ v FROM (SELECT 1 v) AS q",
    "max_execution_time, +08:00, SELECT v FROM (SELECT 1 v) AS q",
    "max_statement_time, Europe/Berlin, SELECT v FROM (SELECT 1 v) AS q"
  })
  void onlyMysqlInAZoneWhoseClocksGoBackIsKeptFromMerging(
      String timeout, String zone, String sent) {
    SessionSettings session = new SessionSettings(Map.of(timeout, "0", "time_zone", zone));

    assertThat(ExactSelect.selectFrom("v", "SELECT 1 v", session)).isEqualTo(sent);
  }
}
