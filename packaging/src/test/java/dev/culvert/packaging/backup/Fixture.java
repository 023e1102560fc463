package dev.culvert.packaging.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Makes the stored fixture of a new version, for {@link StoredFormatsTest}. Its keys guard nothing.
 */
public final class Fixture {
  static final Path STORED = Path.of("src/test/fixtures/0.1.0").toAbsolutePath();
  static final String BACKUP = "backup.tar.zst";

  /** Iceberg's metadata holds the path at which it was written. */
  private static final Path WORK = Path.of("/tmp/culvert-fixture");

  private Fixture() {}

  public static void main(String[] args) throws IOException {
    Path folder = STORED.resolveSibling(args[0]);
    if (Files.exists(folder)) {
      System.err.println(folder + " exists, and the fixture of a release never changes");
      System.exit(1);
    }
    Path made = Files.createDirectory(Files.createDirectory(WORK).resolve("made"));
    try {
      make(made);
      Program.of("find", made, "(", "-name", "lock", "-o", "-name", ".*.lock", ")", "-delete")
          .run()
          .succeeded();
      Program.of("cp", "-R", made, folder).run().succeeded();
    } finally {
      Program.of("rm", "-rf", WORK).run();
    }
    System.out.println("Wrote " + folder);
    System.exit(0);
  }

  /** What the source has gone through by the time of the backup. */
  static void changeSource(Erp erp) {
    erp.setQuantity(1, -2000);
  }

  /** Returns when a server has accepted it. */
  static Daemon startRelay(Path home, String address, Object... flags) {
    Daemon relay = launchRelay(home, address, flags);
    relay.awaitReady(() -> relay.log().contains("is ready"));
    return relay;
  }

  static Daemon launchRelay(Path home, String address, Object... flags) {
    return Installed.culvert(
            List.of("serve", "--roles", "relay", "--data", home, "--relay-listen", address),
            List.of("--listen", "127.0.0.1:" + Scratch.freePort()),
            flags)
        .env("JAVA_OPTS", "-XX:TieredStopAtLevel=1")
        .start(Scratch.folder("relay").resolve("log"));
  }

  private static void joinRelay(Platform platform, Path home) throws IOException {
    String address = "127.0.0.1:" + Scratch.freePort();
    String token =
        platform.admin("").json("nodes add-relay east --address", address).path("token").asText();
    startRelay(
            home,
            address,
            "--join-token-file",
            Files.writeString(WORK.resolve("join.token"), token))
        .close();
  }

  private static void make(Path made) throws IOException {
    try (Platform platform =
            Platform.on(
                WORK.resolve("data"), "--internal-listen", "127.0.0.1:" + Scratch.freePort());
        Warehouse warehouse = new Warehouse(platform, made)) {
      warehouse.create();
      warehouse.startPublisher();
      warehouse.publish("bolt", 1);
      changeSource(warehouse.erp);
      warehouse.importMoves();
      warehouse.awaitCalls("added nut");
      warehouse.awaitCounts(Map.of("bolt", 1L));
      Client cli = warehouse.cli();
      cli.json("objects edit Stock bolt --set note=kept");
      cli.json("connectivity pause erp");
      Client.run(
              Map.of("XDG_CONFIG_HOME", made.resolve("config").toString()),
              cli.token(),
              List.of("login", platform.url()))
          .succeeded();
      Warehouse.eventually(
          () ->
              assertThat(cli.json("automations runs low-stock").findValuesAsText("status"))
                  .containsOnly("SUCCEEDED"));
      warehouse.stopSite();
      joinRelay(platform, made.resolve("relay"));
      platform.close();

      warehouse.startPublisher();
      warehouse.publish("nut", 271_828);
      Warehouse.eventually(
          () -> Program.of("grep", "-r", "271828", made.resolve("publisher")).run().succeeded());
      Installed.culvert("backup", made.resolve(BACKUP), "--data", platform.data())
          .run()
          .succeeded();
    }
  }
}
