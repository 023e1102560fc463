package dev.culvert.packaging.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import dev.culvert.packaging.harness.Box;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.store.database.Database;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import dev.culvert.testing.TestAuthority;
import dev.culvert.testing.TlsFront;
import jakarta.mail.internet.MimeMessage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Health checks and their mail, as an operator meets them. */
class HealthTest {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  @Test
  void aMailServerThatHangsOrIsDownDelaysNoBuildAndLosesNoAlertAcrossAKill() throws Exception {
    GreenMail mail = mailServer();
    try (FaultProxy link = new FaultProxy(mail.getSmtp().getPort());
        Platform platform =
            Platform.start(
                "--smtp", "smtp://127.0.0.1:" + link.port(), "--mail-from", "culvert@example.com");
        Plant plant = Plant.direct(platform, PostgresServer.shared())) {
      Client cli = plant.cli();
      plant.sql("CREATE TABLE pay AS SELECT '1'::text AS n");
      plant.load("pay", "SELECT n::int FROM pay");
      cli.put(
          "health put pay",
          "{\"notify\": [\"ops@example.com\"], \"checks\": [{\"type\": \"buildStatus\", \"criticalAfter\": 2}]}");
      link.stall();
      plant.sql("UPDATE pay SET n = 'Smith'");
      assertThat(plant.failure("pay").toString()).contains("Smith");
      await().atMost(PATIENCE).until(() -> link.connections() > 0);
      plant.failure("pay");
      awaitStatus(cli, "pay", "CRITICAL");
      assertThat(cli.json("health show pay").toString()).doesNotContain("Smith");
      plant.sql("UPDATE pay SET n = '2'");
      plant.execute("pay");
      awaitStatus(cli, "pay", "PASSED");

      link.refuse();
      link.cut();
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  cli.json("health show pay")
                      .path("warnings")
                      .toString()
                      .contains("did not take the mail"));
      try (Database store = Database.open(platform.storeUrl())) {
        // A kill during an attempt would leave a claim that takes minutes to lapse.
        String rest = "UPDATE mail_outbox SET due_at = 'infinity' WHERE claimed_until < now()";
        await().atMost(PATIENCE).until(() -> store.query(handle -> handle.execute(rest)) == 3);
      }
      platform.daemon().kill();
      link.heal();
      platform.restart();
      await()
          .atMost(PATIENCE)
          .until(() -> cli.json("health show pay").at("/unsentMail/count").asInt() == 0);

      plant.sql("UPDATE pay SET n = 'Smith'");
      plant.failure("pay");
      awaitStatus(cli, "pay", "FAILED");
      assertThat(cli.json("health show pay").at("/unsentMail/count").asInt()).isZero();
      List<String> states = new ArrayList<>();
      for (MimeMessage each : mail.getReceivedMessages()) {
        states.add(each.getSubject().split("[ :]")[1]);
        assertThat(each.getContent().toString())
            .contains("buildStatus", "pay", cli.ontology())
            .doesNotContain("Smith");
      }
      assertThat(states).containsExactly("FAILED", "CRITICAL", "PASSED");
    } finally {
      mail.stop();
    }
  }

  @Test
  void anAgentIsCheckedAsItComesAndGoes() {
    Client cli = Platform.shared().newOntology();
    String token = cli.json("connectivity agent register --api-name box").path("token").asText();
    assertThat(cli.refusal("health put box", "checks: [{type: buildStatus}]").toString())
        .contains("takes connected");
    assertThat(cli.error("health show bx").toString()).contains("NOT_FOUND", "box");
    JsonNode put =
        cli.put("health put box", "\uFEFFchecks:\r\n\r\n- type: Connected\r\n  within: 1s\r\n");
    assertThat(put.at("/checks/0/detail").asText()).contains("never");
    try (Box box = new Box(token)) {
      awaitStatus(cli, "box", "PASSED");
      box.daemon().kill();
      awaitStatus(cli, "box", "FAILED");
    }
    assertThat(cli.attempt("health show box").succeeded())
        .contains("connected", "FAILED", "last connected at");
    assertThat(cli.attempt("health list").succeeded()).contains("box", "AGENT", "FAILED");
    assertThat(
            Platform.shared()
                .newOntology()
                .error("health show", put.path("rid").asText())
                .toString())
        .contains("NOT_FOUND");
    cli.json("health delete box");
    assertThat(cli.json("health show box").path("checks")).isEmpty();
    assertThat(cli.json("audit").findValuesAsText("action"))
        .contains("agent.set-health", "agent.delete-health");
  }

  @Test
  void aStreamIsNotConnectedBeforeItsFirstPublisherAndItsDatasetHasNoBuilds() {
    Client cli = Platform.shared().newOntology();
    cli.json("streams create --api-name mes --key id --dataset mes");
    assertThat(cli.refusal("health put mes", "checks: [{type: buildStatus}]").toString())
        .contains("could never fail");
    assertThat(
            cli.put("health put mes", "checks: [{type: connected, within: PT5M}]")
                .path("status")
                .asText())
        .isEqualTo("FAILED");
    assertThat(cli.json("health show mes").path("kind").asText()).isEqualTo("STREAM");
  }

  @ParameterizedTest
  @CsvSource({
    "--smtp smtp://127.0.0.1, --mail-from",
    "--smtp smtp://me:s3cret@127.0.0.1 --mail-from a@example.com, --smtp-password-file",
    "--smtp smtp://me@127.0.0.1 --mail-from a@example.com, CULVERT_SMTP_PASSWORD",
    "--smtp smtp://me@127.0.0.1 --mail-from a@example.com --smtp-password-file -, no password",
    "--smtp smtps://127.0.0.1 --mail-from a@example.com --smtp-ca -, no certificate",
    "--smtp smtp://127.0.0.1 --mail-from culvert, not one mail address"
  })
  void serveRefusesMailSettingsThatCannotWork(String flags, String message) {
    List<String> words =
        Program.spread(
            "serve",
            "--json",
            "--data",
            Scratch.folder("unused"),
            "--listen",
            "127.0.0.1:" + Scratch.freePort(),
            flags.split(" "));
    Outcome outcome = Client.run(Map.of(), "\r\n", words);
    assertThat(outcome.exit()).isEqualTo(1);
    assertThat(outcome.out()).contains(message).doesNotContain("s3cret", "INTERNAL");
  }

  @Test
  void serveLogsInOverStartTlsWithAPasswordFileAsNotepadSavesIt() throws Exception {
    GreenMail mail = mailServer();
    mail.setUser("culvert@example.com", "culvert", "s3cret");
    TestAuthority authority = new TestAuthority("mail");
    Path folder = Scratch.folder("smtp");
    Path password = Files.writeString(folder.resolve("password"), "\uFEFFs3cret\r\n");
    Path ca = Files.writeString(folder.resolve("ca.pem"), authority.pem());
    try (TlsFront front =
            new TlsFront(mail.getSmtp().getPort(), authority.issue("127.0.0.1"), true);
        Platform platform =
            Platform.start(
                "--smtp",
                "smtp+starttls://culvert@127.0.0.1:" + front.port(),
                "--smtp-password-file",
                password.toString(),
                "--smtp-ca",
                ca.toString(),
                "--mail-from",
                "culvert@example.com")) {
      Client cli = platform.newOntology();
      cli.put("transforms put", "apiName: broken\ninputs: {}\nsql: SELECT error('no') AS n");
      cli.put("health put broken", "notify: [ops@example.com]\nchecks: [{type: buildStatus}]");
      cli.error("transforms build broken --wait");
      assertThat(mail.waitForIncomingEmail(PATIENCE.toMillis(), 1)).isTrue();
      assertThat(mail.getReceivedMessages()[0].getSubject()).contains("FAILED", "broken");
    } finally {
      mail.stop();
    }
  }

  private static GreenMail mailServer() {
    ServerSetup setup = new ServerSetup(Scratch.freePort(), "127.0.0.1", "smtp");
    setup.setServerStartupTimeout(PATIENCE.toMillis());
    GreenMail mail = new GreenMail(setup);
    mail.start();
    return mail;
  }

  private static void awaitStatus(Client cli, String name, String status) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(cli.json("health show", name).at("/checks/0/status").asText())
                    .isEqualTo(status));
  }
}
