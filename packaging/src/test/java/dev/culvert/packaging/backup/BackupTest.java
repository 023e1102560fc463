package dev.culvert.packaging.backup;

import static dev.culvert.packaging.backup.Warehouse.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("system")
class BackupTest {
  private final Path folder = Scratch.folder("backups");
  private final Path archive = folder.resolve("culvert.tar.zst");

  @Test
  @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void theOldSiteCarriesOnWithAnOlderStateInANewPlace() throws Exception {
    try (Platform platform = Platform.start();
        Warehouse warehouse = new Warehouse(platform, Scratch.folder("site"))) {
      Client cli = fill(warehouse);
      String first = transactions(cli).get(1);
      String cursor = cli.json("objects list Stock").path("cursor").asText();
      String interrupted = startAnImportThatHangs(warehouse);

      backUpWhile(platform, () -> moveOn(platform, warehouse));
      String lostCursor = cli.json("objects list Stock").path("cursor").asText();
      long lostVersion = warehouse.stock("nut").path("version").asLong();
      assertThat(sweep(platform)).as("the files that were kept for the backup").isPositive();
      platform.close();

      Path original = platform.data();
      String untouched = fingerprint(original);
      Path restored = folder.resolve("a new place/数据");
      Installed.culvert("restore", archive, "--data", restored, "--keep-access").run().succeeded();
      assertThat(files(restored)).anyMatch(name -> name.endsWith(".keys"));
      platform.restartOn(restored);

      warehouse.awaitAgent();
      eventually(
          () ->
              assertThat(cli.json("builds show", interrupted).path("status").asText())
                  .isEqualTo("SUCCEEDED"));
      assertThat(cli.json("builds show", interrupted).path("incremental").asBoolean()).isTrue();
      eventually(warehouse::assertEqualsSource);
      warehouse.awaitCounts(Map.of("bolt", 2L, "nut", 3L));
      assertThat(warehouse.property("bolt", "note").asText()).isEqualTo("kept");
      assertThat(cli.lines("datasets export moves --transaction", first)).hasSize(9000);
      assertThat(cli.json("datasets show moves").path("metadataLocation").asText())
          .contains("a new place");
      warehouse.awaitCalls("added nut", "added nut");
      assertThat(warehouse.receiver.calls).map(Warehouse::id).doesNotHaveDuplicates();
      assertNothingLostIsTakenForSomethingNew(warehouse, cursor, lostCursor, lostVersion);
      sweep(platform);
      assertThat(fingerprint(original)).isEqualTo(untouched);
      assertOtherStorageIsRefused(platform);
    }
  }

  private static Client fill(Warehouse warehouse) throws IOException {
    warehouse.create();
    warehouse.startPublisher();
    warehouse.publish("bolt", 1);
    warehouse.erp.setQuantity(3, 5);
    warehouse.importMoves();
    warehouse.cli().json("objects edit Stock bolt --set note=kept");
    warehouse.awaitCounts(Map.of("bolt", 1L));
    return warehouse.cli();
  }

  private static String startAnImportThatHangs(Warehouse warehouse) {
    warehouse.erp.lan().stall();
    warehouse.erp.setQuantity(1, -2000);
    String rid = warehouse.cli().json("connectivity execute erp moves").path("rid").asText();
    eventually(
        () ->
            assertThat(warehouse.cli().json("builds show", rid).path("status").asText())
                .isEqualTo("RUNNING"));
    return rid;
  }

  /** Commits, compacts and sweeps. All of it is lost with the restore. */
  private static void moveOn(Platform platform, Warehouse warehouse) throws IOException {
    warehouse.erp.lan().heal();
    warehouse.erp.sql("UPDATE move SET qty = 2, updated_at = '2026-02-01' WHERE item <> 'nut'");
    warehouse.importMoves();
    warehouse.publish("bolt", 2);
    warehouse.publish("nut", 3);
    warehouse.cli().json("objects edit Stock bolt --set note=lost");
    warehouse.awaitCounts(Map.of("bolt", 2L, "nut", 3L));
    warehouse.awaitCalls("added nut");
    try (Handle store = Jdbi.open(platform.storeUrl())) {
      store.execute("UPDATE dataset_transaction SET committed_at = now() - interval '60 days'");
    }
    sweep(platform);
  }

  private static void assertNothingLostIsTakenForSomethingNew(
      Warehouse warehouse, String cursor, String lostCursor, long lostVersion) {
    Client cli = warehouse.cli();
    for (int edit = 0; edit < 10; edit++) {
      assertThat(cli.json("objects edit Stock nut --set", "note=" + edit).path("version").asLong())
          .isGreaterThan(lostVersion);
    }
    assertThat(cli.error("objects watch Stock --from", lostCursor).toString())
        .contains("CONFLICT", "restored from a backup");
    Path changes = Scratch.folder("watch").resolve("changes");
    try (Daemon watch = cli.program("objects watch Stock --from", cursor).start(changes)) {
      watch.awaitReady(() -> watch.log().contains("\"note\":\"9\""));
      assertThat(watch.log()).contains("\"onHand\":999").doesNotContain("lost");
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  /** The work is done after the backup's snapshot, and before it has read a dataset's file. */
  private void backUpWhile(Platform platform, Work work) throws Exception {
    try (Handle store = Jdbi.open(platform.storeUrl())) {
      store.execute(
          "CREATE TABLE ballast AS SELECT md5(CAST(n AS text)) FROM generate_series(1, 150000) n");
    }
    Path pipe = folder.resolve("pipe");
    Program.of("mkfifo", pipe).run().succeeded();
    try (Daemon backup =
            Installed.culvert("backup", pipe, "--data", platform.data())
                .start(folder.resolve("log"));
        InputStream in = new FileInputStream(pipe.toFile());
        OutputStream out = Files.newOutputStream(archive)) {
      out.write(in.read());
      work.run();
      in.transferTo(out);
      assertThat(backup.process().waitFor()).as(backup::log).isZero();
    }
  }

  @Test
  void aStoppedPlatformIsBackedUpAndRestoredForItsOwner() throws IOException {
    Path first = folder.resolve("first");
    Path service = PostgresServer.ownedFolder();
    Installed.culvert("restore", "-", "--data", service)
        .input(Files.readAllBytes(Fixture.STORED.resolve(Fixture.BACKUP)))
        .run()
        .succeeded();
    assertThat(
            Program.of("find", service, "!", "-user", Files.getOwner(service).getName())
                .run()
                .succeeded())
        .isEmpty();

    Files.writeString(archive, "last night's");
    Outcome saved = Installed.culvert("backup", archive, "--data", service).run();
    assertThat(saved.succeeded()).contains("Saved");
    assertThat(saved.err()).contains("admin's token", "password");
    assertThat(Files.getPosixFilePermissions(archive))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(service.resolve("postgres/data/postmaster.pid")).doesNotExist();
    JsonNode restored =
        Client.parse(
            Installed.culvert("restore", archive, "--data", first, "--json").run().succeeded());
    assertThat(restored.path("data").asText()).isEqualTo(first.toString());
    assertThat(files(first)).isNotEmpty().isEqualTo(files(service));
    assertThat(first.resolve("admin.token"))
        .hasSameTextualContentAs(service.resolve("admin.token"));

    byte[] whole = Files.readAllBytes(archive);
    Path needed =
        service
            .resolve("datasets")
            .resolve(
                files(service).stream()
                    .filter(name -> name.endsWith(".parquet"))
                    .findFirst()
                    .orElseThrow());
    Files.delete(needed);
    assertThat(refusal("backup", archive, "--data", service))
        .contains(needed + ", which is missing");
    assertThat(archive).hasBinaryContent(whole);
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("first", "culvert.tar.zst");
  }

  @Test
  void aRestoreThatIsStoppedLeavesNothingToStartOn() throws IOException {
    byte[] whole = Files.readAllBytes(Fixture.STORED.resolve(Fixture.BACKUP));
    for (String signal : List.of("TERM", "KILL")) {
      Path data = folder.resolve(signal);
      try (Daemon restore =
          Installed.culvert("restore", "-", "--data", data).start(folder.resolve("log"))) {
        restore.process().getOutputStream().write(whole, 0, whole.length - 1);
        restore.process().getOutputStream().flush();
        restore.awaitReady(() -> Files.exists(data.resolve("admin.token")));
        restore.signal(signal);
        restore.process().onExit().join();
      }
    }
    assertThat(folder.resolve("TERM")).doesNotExist();
    assertThat(refusal("serve", "--data", folder.resolve("KILL"))).contains("has not finished");
  }

  @Test
  void whatIsNoWholePlatformIsRefused() throws IOException {
    assertThat(refusal("backup", archive, "--data", folder.resolve("typo")))
        .contains("not a data directory");
    assertThat(folder).isEmptyDirectory();
    // As after a move to an outside database, with the old cluster still lying there.
    Path data =
        Files.createDirectories(folder.resolve("data/postgres/data")).getParent().getParent();
    Platform.on(data, "--database-url", PostgresServer.shared().newStoreUrl()).close();
    assertThat(refusal("backup", archive, "--data", data))
        .contains("database is not in", "pg_dump");
    assertThat(archive).doesNotExist();
  }

  private void assertOtherStorageIsRefused(Platform platform) {
    platform.admin("").json("ontologies create apart");
    platform.admin("apart").json("storage set", folder.resolve("apart"));
    assertThat(refusal("backup", "-", "--data", platform.data()))
        .contains("the storage of the ontology apart is not in");
  }

  private static String refusal(Object... words) {
    Outcome outcome = Installed.culvert(words).run();
    assertThat(outcome.exit()).as("%s", outcome).isEqualTo(1);
    return outcome.err();
  }

  private static List<String> transactions(Client cli) {
    return cli.json("datasets transactions moves").findValuesAsText("rid");
  }

  private static long sweep(Platform platform) {
    return platform.admin("").json("storage sweep").path("filesDeleted").asLong();
  }

  private static List<String> files(Path data) throws IOException {
    Path root = data.resolve("datasets");
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile)
          .map(file -> root.relativize(file).toString())
          .sorted()
          .toList();
    }
  }

  private static String fingerprint(Path data) {
    return Program.of("find", data, "-printf", "%p %s %T@\\n").run().succeeded();
  }
}
