package dev.culvert.packaging.agents;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The three printed lines, run by a shell against a real platform. */
class InstallTest {
  private final Path folder = Scratch.folder("install");
  private final Client cli = Platform.shared().newOntology();
  private final JsonNode issued = cli.json("connectivity agent register --api-name box");
  private final List<String> steps =
      issued.path("installSteps").valueStream().map(JsonNode::asText).toList();
  private final Path prefix = folder.resolve("site's prefix");

  private Outcome paste(String line) {
    return Program.of("sh")
        .input(line + "\n")
        .in(folder)
        .env(Map.of("HOME", folder.toString(), "CULVERT_AGENT_PREFIX", prefix.toString()))
        .run();
  }

  private void awaitStatus(Daemon agent, String status) {
    agent.awaitReady(
        () -> cli.json("connectivity agent show box").path("status").asText().equals(status));
  }

  @Test
  void underAPrefixItInstallsUpgradesAndUninstalls() throws IOException {
    assertThat(issued.path("warnings").toString()).contains("from this machine only");
    paste(steps.get(0)).succeeded();
    assertThat(paste(steps.get(2)).err()).contains("no agent is enrolled");
    assertThat(paste(steps.get(1).replace("cva1_", "cva1_x")).err()).contains("not an agent token");
    assertThat(prefix).doesNotExist();

    String said =
        paste(steps.get(1) + " --allow 127.0.0.1:1").succeeded() + paste(steps.get(2)).succeeded();
    assertThat(said).contains("127.0.0.1:1").doesNotContain("cva1_");
    String start = said.lines().filter(line -> line.endsWith(" run")).findFirst().orElseThrow();
    try (Daemon agent =
        Program.of("sh", "-c", "exec " + start)
            .env("JAVA_HOME", "/no/java")
            .start(folder.resolve("log"))) {
      awaitStatus(agent, "ONLINE");
      assertThat(agent.process().info().command())
          .contains(prefix.resolve("program/runtime/bin/java").toString());
    }

    // The upgrade meets a runtime that does not run here, as on another architecture.
    String identity = Files.readString(prefix.resolve("home/identity.pem"));
    Files.writeString(prefix.resolve("program/lib/old.jar"), "");
    paste("echo 'exit 126' | tee ~/culvert-agent-*/runtime/bin/java").succeeded();
    JsonNode upgrade = cli.json("connectivity agent package").path("upgradeSteps");
    assertThat(upgrade.get(0).asText()).isEqualTo(steps.get(0));
    assertThat(paste(upgrade.get(1).asText()).succeeded())
        .contains("does not run on this box", "127.0.0.1:1");
    assertThat(prefix.resolve("program/runtime")).isSymbolicLink();
    assertThat(prefix.resolve("program/lib/old.jar")).doesNotExist();

    paste("\"$CULVERT_AGENT_PREFIX/program/install\" uninstall").succeeded();
    assertThat(prefix.resolve("program")).doesNotExist();
    assertThat(prefix.resolve("home/identity.pem")).hasContent(identity);
  }

  @Test
  void aHomeThatIsOtherPeoplesIsNeitherUsedNorPurged() throws IOException {
    Path theirs = Files.createDirectories(prefix.resolve("home/operator"));
    paste(steps.get(0)).succeeded();
    assertThat(paste(steps.get(1)).err()).contains("holds files, and no agent's identity");
    Files.createFile(
        Files.createDirectories(prefix.resolve("program/bin")).resolve("culvert-agent"));
    assertThat(paste("~/culvert-agent-*/install uninstall --purge").err()).contains("holds files");
    assertThat(prefix.resolve("home").toFile().listFiles()).containsExactly(theirs.toFile());
  }

  @Test
  void aPackageCarriedInByHandIsCheckedToo() throws IOException {
    Path carried =
        Files.copy(
            Path.of("target/culvert/share/culvert-agent.tar.gz"),
            folder.resolve("culvert-agent.tar.gz"));
    String offline =
        steps
            .get(0)
            .replace(":" + Platform.shared().wan().port() + "/", ":" + Scratch.freePort() + "/");
    Files.writeString(carried, "tampered", StandardOpenOption.APPEND);
    assertThat(paste(offline).out()).contains("FAILED");
    assertThat(paste(steps.get(1)).exit()).isEqualTo(127);
    Files.copy(
        Path.of("target/culvert/share/culvert-agent.tar.gz"),
        carried,
        StandardCopyOption.REPLACE_EXISTING);
    assertThat(paste(offline).succeeded()).contains("OK");
  }

  @Test
  void asRootItInstallsAHardenedServiceUnderAUserOfItsOwn() throws Exception {
    Path script = Path.of(InstallTest.class.getResource("private-system.sh").toURI());
    String session =
        String.join(
            "\n",
            steps.get(0),
            steps.get(1) + " --allow 127.0.0.1:" + Platform.shared().relayPort(),
            steps.get(2),
            """
            stat -c 'home %U %a' /var/lib/culvert-agent
            grep ^culvert-agent: /etc/passwd
            systemd-analyze verify --recursive-errors=no /etc/systemd/system/culvert-agent.service
            systemd-analyze security --offline=true --threshold=20 /etc/systemd/system/culvert-agent.service
            culvert-agent allow localhost:1
            culvert-agent disallow localhost:1
            as_user culvert-agent /usr/local/bin/culvert-agent doctor
            /opt/culvert-agent/install uninstall --purge
            echo "left: [$(find /opt /var/lib /usr/local/bin /etc/systemd -name 'culvert*')$(grep culvert-agent /etc/passwd)]"
            """);
    String said =
        Program.of(
                "unshare",
                "--mount",
                Scratch.isRoot() ? List.of() : "--map-root-user",
                "sh",
                script)
            .input(session)
            .in(folder)
            .run()
            .succeeded();
    assertThat(said)
        .containsSubsequence(
            "systemctl enable --quiet culvert-agent",
            "systemctl restart culvert-agent",
            Scratch.isRoot() ? "home culvert-agent 700" : " 700",
            "/usr/sbin/nologin",
            "The platform accepts this box",
            "systemctl disable --now",
            "left: []");
  }
}
