package dev.culvert.server.health;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.server.agents.OnlineStatus;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.json.Definitions;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rule of each check, and the rule for mail. */
class CheckRulesTest {
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  private static final List<Column> COLUMNS =
      List.of(new Column("id", ColumnType.LONG), new Column("qty", ColumnType.decimal(9, 2)));

  @ParameterizedTest
  @CsvSource({
    "3, 0, PASSED",
    "3, 1, FAILED",
    "3, 2, FAILED",
    "3, 3, CRITICAL",
    "3, 4, CRITICAL",
    "1, 1, CRITICAL",
    ", 99, FAILED"
  })
  void buildStatus(Integer criticalAfter, int failures, CheckStatus expected) {
    BuildOutcome last = new BuildOutcome("b", failures == 0 ? null : ErrorCode.TIMEOUT, failures);
    assertThat(new HealthCheck.BuildStatus(criticalAfter).judge(last).status()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"60, 999, PASSED", "61, 999, FAILED", ", 60, PASSED", ", 61, FAILED"})
  void timeSinceLastUpdated(Long sinceRows, long sinceCreation, CheckStatus expected) {
    HealthCheck.TimeSinceLastUpdated check =
        new HealthCheck.TimeSinceLastUpdated(CheckDuration.parse("1 hour"));
    assertThat(check.judge(ago(sinceRows), ago(sinceCreation), NOON).status()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"true, 99, PASSED", "false, 5, PASSED", "false, 6, FAILED", "false, , FAILED"})
  void connected(boolean now, Long sinceSeen, CheckStatus expected) {
    assertThat(
            new HealthCheck.Connected(CheckDuration.parse("pt5m"))
                .judge(new OnlineStatus(now, ago(sinceSeen)), NOON)
                .status())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id | long | false | PASSED | as expected",
        "id | long | true | FAILED | other columns: 1",
        "id | integer | false | FAILED | is long, not integer",
        "qty | decimal(9,3) | false | FAILED | is decimal(9,2)",
        "ID | long | false | FAILED | letter case",
        "gone | long | false | FAILED | no column"
      })
  void schemaComparison(
      String name, String type, boolean exact, CheckStatus expected, String detail) {
    CheckResult verdict =
        new HealthCheck.SchemaComparison(Map.of(name, ColumnType.parse(type)), exact)
            .judge(COLUMNS);
    assertThat(verdict.status()).isEqualTo(expected);
    assertThat(verdict.detail()).contains(detail);
  }

  /** Each run is a status's initial and its hour. */
  @ParameterizedTest
  @CsvSource({
    "P0 P1, ''",
    "F0 F1 C2 C3 P4 P5, F0 C2 P4",
    "F0 F7 F14, F0",
    "F0 P1 F2 P3 F4 P5 P9, F0 P1",
    "F0 P1 F2 F5 F6 F7, F0 P1 F6",
    "F0 P1 F2 C3 P4 P6 P7, F0 P1 C3 P7"
  })
  void oneStatusIsNotMailedTwiceInSixHoursAndTheLastIsNeverLost(String runs, String mailed) {
    CheckState state =
        CheckState.carriedOver(List.of(), List.of(new HealthCheck.BuildStatus(3)), NOON).get(0);
    StringJoiner sent = new StringJoiner(" ");
    for (String run : runs.split(" ")) {
      Instant now = NOON.plus(Duration.ofHours(Long.parseLong(run.substring(1))));
      state =
          state.after(new CheckResult(CheckStatus.values()["PFC".indexOf(run.charAt(0))], ""), now);
      if (state.needsMail(now)) {
        state = state.mailed(now);
        sent.add(run);
      }
    }
    assertThat(sent).hasToString(mailed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "checks: [{type: buildStatus, criticalAfter: 0}] | criticalAfter",
        "checks: [{type: buildStatus, maxAge: PT1H}] | checks[0].maxAge",
        "checks: [{type: connected, within: 300}] | checks[0].within",
        "checks: [{type: connected, within: P1M}] | not a duration",
        "checks: [{type: connected, within: P9999999W}] | not a duration",
        "checks: [{type: primaryKey, columns: []}] | no column",
        "checks: [{type: schemaComparison, columns: {id: int}}] | not a type",
        "checks: [{type: freshness}] | timeSinceLastUpdated",
        "notify: [ops] | checks",
        "'checks: []\nnotify: [ops]' | notify[0]"
      })
  void aWrongDefinitionSaysWhere(String yaml, String message) {
    assertThatThrownBy(
            () -> Definitions.read(yaml.getBytes(UTF_8), HealthDefinition.class, Limits.DEFAULTS))
        .isInstanceOf(CulvertException.class)
        .hasMessageContaining(message);
  }

  private static Instant ago(Long minutes) {
    return minutes == null ? null : NOON.minus(Duration.ofMinutes(minutes));
  }
}
