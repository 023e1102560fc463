package dev.culvert.packaging.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.testing.Daemon;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A copy of the working tree builds, and all that it makes runs the main job, for a user who is not
 * root.
 */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
@Tag("system")
class ReleaseTest {
  private static final String BY_HAND =
      """
      run_platform() {
        exec culvert serve --data data --listen "127.0.0.1:$API_PORT" --relay-listen "127.0.0.1:$RELAY_PORT"
      }
      run_agent() { exec culvert-agent run --home agent; }
      enroll() { culvert-agent enroll --home agent "$@"; }
      start_platform data
      main_job
      """;
  private static final String FROM_ARCHIVE = "ObjectsCommand source: shared objects file";

  private static Release release;
  private static Path platform;
  private static Path agent;
  private static String database;

  private final Path folder = Scratch.folder("job");

  @BeforeAll
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  static void build() throws Exception {
    release = Release.build();
    Path unpacked = Scratch.folder("unpacked");
    platform = release.unpack("culvert", unpacked.resolve("the platform"));
    agent = release.unpack("culvert-agent", unpacked.resolve("the agent"));
    database = PostgresServer.shared().createDatabase();
    PostgresServer.shared()
        .sql(
            database,
            "CREATE TABLE part AS SELECT n AS id, '螺栓 ' || n AS name FROM generate_series(1, 100) n");
  }

  @Test
  void theChecksumsCoverEveryFile() {
    assertThat(Program.of("sha256sum", "-c", "SHA256SUMS").in(release.dist()).run().succeeded())
        .matches("(culvert(-agent)?[-_][0-9][^:]*([.]cdx[.]json|[.]tar[.]gz|[.]deb): OK\n){6}");
    assertThat(release.dist().toFile().list()).hasSize(7);
  }

  @Test
  void eachProgramHoldsWhatItsSbomSaysWithItsNotices() throws IOException {
    for (var program : Map.of("culvert", platform, "culvert-agent", agent).entrySet()) {
      Contents contents = new Contents(program.getValue());
      contents.assertSbomIsOfItsCode();
      contents.assertNoticesAreGiven();
      contents.assertNowhere(
          List.of(release.builtIn().toString(), System.getProperty("user.home") + "/.m2"));
      assertThat(release.file(program.getKey() + "-[0-9]*.cdx.json"))
          .hasSameBinaryContentAs(program.getValue().resolve("legal/sbom.cdx.json"));
    }
    assertThat(new Contents(agent).sbom().findValuesAsText("name")).contains("OpenJDK");
    assertThat(platform.resolve("legal/source"))
        .isDirectoryContaining("glob:**/mysql-*-sources.jar");
  }

  @Test
  void theBuildsOwnProgramsRunTheMainJob() throws Exception {
    String said =
        byHand(release.target().resolve("culvert"), release.target().resolve("culvert-agent"));
    assertThat(said).contains(FROM_ARCHIVE);
  }

  @Test
  void theArchivesRunTheMainJobFromAPathWithASpace() throws Exception {
    assertThat(byHand(platform, agent)).contains("offered: " + agentChecksum());
  }

  @Test
  void theDebianPackagesRunTheMainJobAndKeepItsData() throws Exception {
    Path system = Path.of(getClass().getResource("../agents/private-system.sh").toURI());
    String said =
        job(
            Program.of(
                "unshare",
                "--mount",
                Scratch.isRoot() ? List.of() : "--map-root-user",
                "sh",
                system),
            resource("debian.sh"));

    assertThat(said.substring(0, said.indexOf("== run")))
        .contains(
            "installed here by its install script",
            "installed from its Debian package",
            "/etc/culvert/serve.env 600",
            "/var/lib/culvert-agent 700",
            "completions/culvert-agent",
            "man1/culvert.1.gz")
        .doesNotContain("damaged: ")
        .doesNotContainPattern("(?m)^systemctl (?!daemon-reload)");
    assertThat(said)
        .containsSubsequence(
            "offered: " + agentChecksum(),
            FROM_ARCHIVE,
            "== upgrade",
            "systemctl try-restart culvert",
            "== remove",
            "systemctl stop culvert",
            "left: []",
            "kept: 螺栓 7",
            "== purge",
            "left: [/var/lib/culvert] [culvert]");
  }

  private String agentChecksum() throws IOException {
    return Contents.sha256(release.file("culvert-agent-[0-9]*.tar.gz"));
  }

  /** Runs the two launchers through links in PATH. */
  private String byHand(Path culvert, Path culvertAgent) throws Exception {
    Path bin = Files.createDirectory(folder.resolve("bin"));
    Files.createSymbolicLink(bin.resolve("culvert"), culvert.resolve("bin/culvert"));
    Files.createSymbolicLink(
        bin.resolve("culvert-agent"), culvertAgent.resolve("bin/culvert-agent"));
    List<String> asUser = List.of();
    if (Scratch.isRoot()) {
      Program.of("chown", "nobody", folder).run().succeeded();
      asUser = List.of("setpriv", "--reuid", "nobody", "--regid", "nogroup", "--clear-groups");
    }
    String path = bin + ":" + System.getProperty("java.home") + "/bin:/usr/bin:/bin";
    return job(
        Program.of(asUser, "env", "-u", "JAVA_HOME", "PATH=" + path, "HOME=" + folder, "sh", "-e"),
        BY_HAND);
  }

  /** Gives a shell main-job.sh and then the script, and checks what the job printed. */
  private String job(Program shell, String script) throws Exception {
    PostgresServer source = PostgresServer.shared();
    Path file = Files.writeString(folder.resolve("job.sh"), resource("main-job.sh") + script);
    shell
        .in(folder)
        .env("DIST", release.dist().toString())
        .env("JAVA_OPTS", "-XX:TieredStopAtLevel=1")
        .env("XDG_CACHE_HOME", "")
        .env("API_PORT", "" + Scratch.freePort())
        .env("RELAY_PORT", "" + Scratch.freePort())
        .env("SOURCE_PORT", "" + source.port())
        .env("SOURCE_URL", source.url("127.0.0.1", source.port(), database))
        .env("SOURCE_USER", DatabaseServer.USER)
        .env("SOURCE_PASSWORD", DatabaseServer.PASSWORD);
    try (Daemon job = shell.start(folder.resolve("output"))) {
      try (var input = job.process().outputWriter()) {
        input.write(". ./" + file.getFileName() + "\n");
      }
      assertThat(job.process().waitFor()).as(job::log).isZero();
      assertThat(job.log())
          .contains("object: 螺栓 7", "query: 5050", "running as ")
          .doesNotContain(Scratch.isRoot() ? "running as 0" : "error (");
      return job.log();
    }
  }

  private static String resource(String name) throws Exception {
    return Files.readString(Path.of(ReleaseTest.class.getResource(name).toURI()));
  }
}
