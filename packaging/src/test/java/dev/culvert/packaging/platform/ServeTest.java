package dev.culvert.packaging.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import dev.culvert.testing.TestAuthority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServeTest {
  private final Platform platform = Platform.shared();

  @Test
  void itsPostgresComesBackWhenItEnds() throws IOException {
    Client developer = platform.newOntology();
    Path pidFile = platform.data().resolve("postgres/data/postmaster.pid");
    ProcessHandle postgres =
        ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile).get(0))).orElseThrow();
    Program.of("sh", "-c", "kill -QUIT $0", postgres.pid()).run().succeeded();
    postgres.onExit().join();
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(developer.json("builds list")).isEmpty());
  }

  @Test
  void itsSecretsAreItsOwnersAlone() throws IOException {
    assertThat(Files.getPosixFilePermissions(platform.data().resolve("admin.token")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(Files.getPosixFilePermissions(platform.data().resolve("keys")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void aDataDirectoryServesOneProcessAndItsOwnFormat() throws IOException {
    assertThat(refusal("--data", platform.data())).contains("another culvert serve");
    Path newer = Scratch.folder("newer");
    Files.writeString(newer.resolve("format"), "99\n");
    assertThat(refusal("--data", newer)).contains("format 99");
  }

  @Test
  void offLoopbackItNeedsTls() {
    assertThat(refusal("--data", Scratch.folder("open"), "--listen", "0.0.0.0:7400"))
        .contains("--tls-cert", "--behind-proxy");
  }

  @Test
  void itServesHttpsOverAnOutsideDatabase() throws IOException {
    TestAuthority authority = new TestAuthority("plant CA");
    Path folder = authority.issue("127.0.0.1").writeTo(Scratch.folder("https"));
    Path ca = Files.writeString(folder.resolve("ca.pem"), authority.pem());
    String listen = "127.0.0.1:" + Scratch.freePort();
    Program serve =
        Installed.culvert(
                List.of("serve", "--data", folder.resolve("data"), "--listen", listen),
                List.of("--relay-listen", "127.0.0.1:" + Scratch.freePort()),
                List.of("--tls-cert", folder.resolve("server.crt")),
                List.of("--tls-key", folder.resolve("server.key")))
            .env("JAVA_OPTS", "-XX:TieredStopAtLevel=1")
            .env("CULVERT_DATABASE_URL", PostgresServer.shared().newStoreUrl());
    try (Daemon daemon = serve.start(folder.resolve("log"))) {
      daemon.awaitReady(() -> daemon.log().contains("is ready"));
      assertThat(
              Program.of("curl", "-sS", "--cacert", ca, "https://" + listen + "/readyz")
                  .run()
                  .succeeded())
          .isEqualTo("ready\n");
      assertThat(folder.resolve("data/postgres")).doesNotExist();
    }
  }

  @Test
  void aDatabaseThatCannotBeUsedIsExplainedWithoutItsPassword() {
    String nowhere = "127.0.0.1:" + Scratch.freePort();
    Path data = Scratch.folder("outside");
    assertThat(refusal("--data", data, "--database-url", "postgres://me:hunter2@" + nowhere + "/x"))
        .contains("INVALID_ARGUMENT", "jdbc:postgresql://HOST")
        .doesNotContain("hunter2", "\tat ");
    assertThat(
            refusal(
                "--data",
                data,
                "--database-url",
                "jdbc:postgresql://" + nowhere + "/x?password=hunter2"))
        .contains("UNAVAILABLE", nowhere)
        .doesNotContain("hunter2", "\tat ");
  }

  private static String refusal(Object... flags) {
    Outcome outcome = Installed.culvert("serve", flags).run();
    assertThat(outcome.exit()).isEqualTo(1);
    return outcome.err();
  }
}
