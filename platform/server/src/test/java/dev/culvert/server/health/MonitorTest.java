package dev.culvert.server.health;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.StagedWrite;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.server.mail.Mail;
import dev.culvert.store.access.Caller;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.access.Role;
import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.builds.Claims;
import dev.culvert.store.builds.Lease;
import dev.culvert.store.builds.Progress;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Definitions;
import dev.culvert.store.json.Json;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Scratch;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Checks over a real store and real datasets. Each look is by a new monitor, as after a restart.
 */
class MonitorTest {
  private static final Database DATABASE = Database.open(PostgresServer.shared().newStoreUrl());
  private static final Caller ADMIN = new Caller("test", Role.ADMIN, null);
  private static final Path HOME = Scratch.folder("health");
  private static final Datasets DATASETS =
      new Datasets(
          DATABASE, Limits.DEFAULTS, HOME.resolve("data"), HOME.resolve("work"), Clock.systemUTC());

  private final Scope scope =
      new Scope(
          ADMIN, DATABASE.inTransaction(h -> Ontologies.create(h, ADMIN, "o" + UUID.randomUUID())));
  private final Resource producer =
      DATABASE.inTransaction(
          h -> Resources.put(h, scope, ResourceKind.IMPORT, "load", Map.of()).resource());
  private final Resource dataset =
      DATABASE.inTransaction(h -> Datasets.declare(h, scope, "data", producer));
  private Clock clock = Clock.systemUTC();

  @Test
  void everyBuildIsSeenThoughAllEndBeforeTheNextLook() {
    put("data", "{type: buildStatus, criticalAfter: 2}");
    build(false, ErrorCode.SOURCE_QUERY_FAILED);
    build(false, ErrorCode.CANCELLED);
    build(true, null);
    build(false, ErrorCode.SOURCE_QUERY_FAILED);
    build(false, null);
    build(true, ErrorCode.TIMEOUT);
    assertThat(after(Duration.ZERO).status()).isEqualTo(CheckStatus.PASSED);
    assertThat(mailed()).containsExactly("FAILED", "CRITICAL", "PASSED");
    assertThat(mails().toString())
        .contains("2 builds in a row", "SOURCE_QUERY_FAILED")
        .doesNotContain("Smith");
    assertThat(after(Duration.ofMinutes(2)).status())
        .as("a reconciliation does not count")
        .isEqualTo(CheckStatus.PASSED);
  }

  @Test
  void aBuildThatTimesOutInTheQueueFails() {
    put("data", "{type: buildStatus}");
    DATABASE.useTransaction(
        handle -> {
          BuildQueue.request(handle, producer, Trigger.MANUAL, false);
          handle.execute(
              "UPDATE build SET queued_at = now() - interval '2 hours' WHERE status = 'QUEUED'");
          Claims.endTimedOut(handle, Limits.DEFAULTS);
        });
    assertThat(after(Duration.ZERO).checks().get(0).detail()).contains("LIMIT_EXCEEDED");
  }

  @Test
  void theSixHoursOutlastRestartsAndPuts() {
    build(false, ErrorCode.TIMEOUT);
    Instant since = put("data", "{type: buildStatus}").checks().get(0).since();
    assertThat(put("data", "{type: buildStatus, criticalAfter: 9}").checks().get(0).since())
        .isEqualTo(since);
    build(false, null);
    build(false, ErrorCode.TIMEOUT);
    assertThat(after(Duration.ofHours(5)).status()).isEqualTo(CheckStatus.FAILED);
    assertThat(mailed()).containsExactly("FAILED", "PASSED");
    after(Duration.ofHours(1));
    after(Duration.ofHours(7));
    assertThat(mailed()).containsExactly("FAILED", "PASSED", "FAILED");
  }

  @Test
  void keysAndColumnsAreCheckedOnEachTransaction() {
    assertThat(
            put(
                    "data",
                    "{type: primaryKey, columns: [id]}, {type: schemaComparison, columns: {id: string}}")
                .status())
        .isEqualTo(CheckStatus.PASSED);
    write("id", "Smith", "Jones");
    write("id", "Smith", "Smith", "Smith", "Jones", "Jones", null, null, "Brown");
    write("id", "Smith");
    assertThat(after(Duration.ZERO).status()).isEqualTo(CheckStatus.PASSED);
    assertThat(mailed()).containsExactly("FAILED", "PASSED");
    assertThat(mails().toString())
        .contains("repeated keys: 2; rows with a null in the key: 2")
        .doesNotContain("Smith", "Jones");
    write("name", "Smith");
    assertThat(after(Duration.ZERO).checks())
        .allMatch(
            check ->
                check.status() == CheckStatus.FAILED
                    && check.detail().contains("no column \"id\""));
  }

  @Test
  void onlyATransactionThatBringsRowsIsAnUpdate() {
    write("id", "a", "b");
    DATABASE.execute(
        h ->
            h.execute(
                "UPDATE dataset_transaction SET committed_at = now() - interval '25 hours' WHERE dataset_rid = ?",
                dataset.rid()));
    assertThat(put("data", "{type: timeSinceLastUpdated, maxAge: PT26H}").status())
        .isEqualTo(CheckStatus.PASSED);
    write("id", "a", "b");
    write("id", "a");
    assertThat(after(Duration.ofMinutes(59)).status()).isEqualTo(CheckStatus.PASSED);
    assertThat(after(Duration.ofMinutes(2)).status()).isEqualTo(CheckStatus.FAILED);
    write("id", "c");
    assertThat(after(Duration.ZERO).status()).isEqualTo(CheckStatus.PASSED);
  }

  @Test
  void aSiteIsNotBlamedForTheTimeThatThePlatformWasDown() {
    DATABASE.useTransaction(
        handle -> {
          String rid =
              Resources.put(handle, scope, ResourceKind.STREAM, "data", Map.of()).resource().rid();
          handle.execute(
              "INSERT INTO stream (rid, last_heartbeat_at) VALUES (?, now() - interval '1 minute')",
              rid);
        });
    Monitor allAlong =
        new Monitor(
            DATABASE,
            DATASETS,
            new Clock() {
              @Override
              public Instant instant() {
                return clock.instant();
              }

              @Override
              public ZoneId getZone() {
                return ZoneOffset.UTC;
              }

              @Override
              public Clock withZone(ZoneId zone) {
                return this;
              }
            });
    assertThat(put("data", "{type: connected, within: PT5M}").kind())
        .isEqualTo(ResourceKind.STREAM);
    assertThat(after(Duration.ofHours(1)).status()).isEqualTo(CheckStatus.PASSED);
    clock = Clock.offset(clock, Duration.ofMinutes(2));
    drain(allAlong);
    assertThat(catalog().show(scope, "data").status()).isEqualTo(CheckStatus.FAILED);

    put("data", "{type: buildStatus}");
    assertThatThrownBy(() -> catalog().show(scope, "data"))
        .hasMessageContaining("dataset \"data\" or stream \"data\"");
    assertThat(catalog().show(scope, dataset.rid()).status()).isEqualTo(CheckStatus.PASSED);
  }

  @Test
  void aDryRunKeepsAndMailsNothing() {
    build(false, ErrorCode.TIMEOUT);
    HealthReport report = catalog().put(scope, "data", definition("{type: buildStatus}"), true);
    assertThat(report.status()).isEqualTo(CheckStatus.FAILED);
    assertThat(report.warnings().toString()).contains("--smtp");
    assertThat(catalog().list(scope)).isEmpty();
    assertThat(mails()).isEmpty();
  }

  private HealthCatalog catalog() {
    return new HealthCatalog(DATABASE, DATASETS, clock, false);
  }

  private static HealthDefinition definition(String checks) {
    return Definitions.read(
        ("notify: [ops@example.com]\nchecks: [" + checks + "]").getBytes(UTF_8),
        HealthDefinition.class,
        Limits.DEFAULTS);
  }

  private HealthReport put(String name, String checks) {
    return catalog().put(scope, name, definition(checks), false);
  }

  private HealthReport after(Duration time) {
    clock = Clock.offset(clock, time);
    drain(new Monitor(DATABASE, DATASETS, clock));
    return catalog().show(scope, "data");
  }

  private static void drain(Monitor monitor) {
    assertThat(IntStream.range(0, 100).anyMatch(i -> !monitor.checkNext()))
        .as("the work ends")
        .isTrue();
  }

  private void build(boolean reconciliation, ErrorCode error) {
    DATABASE.useTransaction(
        handle -> {
          BuildQueue.request(handle, producer, Trigger.MANUAL, reconciliation);
          Lease lease =
              Claims.next(handle, Set.of(BuildKind.IMPORT), Limits.DEFAULTS).orElseThrow();
          assertThat(
                  error == null
                      ? lease.succeed(handle, BuildResult.NONE, Progress.NONE)
                      : lease.fail(
                          handle, new Failure(error, "the row of Smith", "Smith"), Progress.NONE))
              .isTrue();
        });
  }

  private void write(String column, String... values) {
    List<List<Object>> rows =
        Stream.of(values).map(value -> Collections.<Object>singletonList(value)).toList();
    try (StagedWrite staged =
        DATASETS.stage(
            dataset.rid(),
            Write.of(new WriteMode.ReplaceAll(List.of())).allowingSchemaChanges(true),
            RowSource.of(List.of(new Column(column, ColumnType.STRING)), rows))) {
      DATABASE.useTransaction(handle -> staged.commit(handle, "chain", null));
    }
  }

  private List<Mail> mails() {
    return DATABASE.query(
        handle ->
            handle
                .select(
                    "SELECT mail FROM mail_outbox WHERE about_rid = ? ORDER BY id", dataset.rid())
                .map((row, context) -> Json.read(row.getString(1), Mail.class))
                .list());
  }

  private List<String> mailed() {
    return mails().stream().map(mail -> mail.subject().split("[ :]")[1]).toList();
  }
}
