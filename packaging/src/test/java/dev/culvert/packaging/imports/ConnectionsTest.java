package dev.culvert.packaging.imports;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.Resources;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ConnectionsTest {
  private final Plant plant = Plant.direct();
  private final Client cli = plant.cli();

  @AfterEach
  void close() {
    plant.close();
  }

  @Test
  void aFailedLoginStopsAutomaticBuildsUntilSomeoneGetsIn() throws IOException {
    String user = "u" + plant.database();
    plant.sql("CREATE ROLE " + user + " LOGIN PASSWORD 'changed'");
    cli.put("connectivity connection", connection("127.0.0.1", user, "off"));
    String one = plant.define("one", "SELECT 1 AS n").path("rid").asText();
    assertThat(plant.failure("one").path("code").asText()).isEqualTo("SOURCE_LOGIN_FAILED");

    int connections = plant.lan().connections();
    assertThat(cli.error("builds show --wait", queueAutomatically(one)).path("message").asText())
        .contains("nothing automatic");
    assertThat(plant.lan().connections()).isEqualTo(connections);

    for (String remedy : new String[] {"execute erp one --wait", "test erp"}) {
      plant.sql("ALTER ROLE " + user + " PASSWORD 'changed'");
      cli.error("connectivity " + remedy);
      assertThat(cli.attempt("connectivity list").succeeded()).contains("login failed");
      plant.sql("ALTER ROLE %s PASSWORD '%s'".formatted(user, DatabaseServer.PASSWORD));
      cli.json("connectivity " + remedy);
      assertThat(cli.json("connectivity show erp").path("loginFailedAt").isNull()).isTrue();
    }
  }

  @Test
  void aClearedPasswordIsSentNowhere() {
    plant.define("one", "SELECT 1 AS n");
    Map<String, String> moved = connection("127.0.0.1", DatabaseServer.USER, "unverified");
    cli.put("connectivity connection", moved, "--dry-run");
    assertThat(cli.json("connectivity show erp").path("passwordSet").asBoolean()).isTrue();

    Outcome put = cli.with(moved).attempt("connectivity connection --file -");
    assertThat(put.err()).contains("clears the password");
    assertThat(plant.failure("one").path("hint").asText()).contains("secret erp Password");
    assertThat(cli.error("connectivity test erp").path("message").asText()).contains("no password");
    assertThat(plant.lan().connections()).isZero();
  }

  @Test
  void hostsAreComparedInOneSpelling() {
    plant
        .admin()
        .put(
            "connectivity egress create",
            Map.of("apiName", "erp-route", "host", " LocalHost", "port", plant.lan().port()));
    assertThat(code(cli.refusal("connectivity connection", connection("127.0.0.1", "a", "off"))))
        .isEqualTo("INVALID_DEFINITION");
    JsonNode saved = cli.put("connectivity connection", connection("LOCALHOST", "a", "off"));
    assertThat(saved.path("warnings")).isEmpty();
  }

  @Test
  void aPasswordComesOnlyFromStandardInput() {
    assertThat(cli.with("\n").error("connectivity secret erp Password").path("hint").asText())
        .contains("--empty");
    assertThat(cli.with("x").error("connectivity secret erp hunter2").toString())
        .contains("its name is Password")
        .doesNotContain("hunter2");
    assertThat(cli.with("x\0y\0").error("connectivity secret erp Password").toString())
        .contains("UTF-16");
    assertThat(cli.with("x \n").attempt("connectivity secret erp Password").err())
        .contains("ends with a space");
    assertThat(cli.attempt("connectivity test erp").toString()).contains("ends with a space");
    cli.with("\uFEFF" + DatabaseServer.PASSWORD + "\r\n \r\n")
        .json("connectivity secret erp password");

    assertThat(cli.attempt("connectivity test erp").succeeded()).containsPattern("ok +login");
    assertThat(cli.json("connectivity list") + plant.platform().daemon().log())
        .doesNotContain(DatabaseServer.PASSWORD.substring(0, 6));
  }

  @Test
  void onlyWhatNothingUsesCanBeDeletedAndTheDatasetStays() {
    plant.load("erp", "SELECT 1 AS n");
    JsonNode listed = cli.json("connectivity list");
    assertThat(listed)
        .map(each -> each.path("kind").asText())
        .containsExactly("EGRESS", "CONNECTION", "IMPORT");
    String anImport = listed.at("/2/rid").asText();
    assertThat(cli.error("connectivity delete erp").path("hint").asText()).contains(anImport);
    assertThat(code(cli.error("connectivity delete", listed.at("/1/rid").asText())))
        .isEqualTo("CONFLICT");
    assertThat(code(plant.platform().newOntology().error("connectivity delete", anImport)))
        .isEqualTo("NOT_FOUND");

    cli.json("connectivity delete", anImport);
    cli.json("connectivity delete erp");
    plant.admin().json("connectivity delete erp-route");
    assertThat(cli.json("connectivity list")).isEmpty();
    assertThat(plant.rows("erp")).hasSize(1);
  }

  @Test
  void aPauseStopsAPreviewThatIsRunning() {
    Gate gate = new Gate(plant);
    plant.sql("CREATE VIEW gated AS " + Gate.QUERY);
    CompletableFuture<JsonNode> preview =
        CompletableFuture.supplyAsync(
            () -> cli.error("connectivity explore erp --table gated --preview"));
    gate.awaitWaiting(1);

    cli.json("connectivity pause erp");

    assertThat(preview.join().path("message").asText()).contains("is paused");
    // Well before the source's own timeout could have ended it.
    gate.awaitWaiting(0, Duration.ofSeconds(40));
  }

  @Test
  void agentsAreListedShownAndDeletedWithTheRest() {
    String agent = cli.json("connectivity agent register --api-name box").path("rid").asText();
    cli.put(
        "connectivity egress create",
        Map.of(
            "apiName",
            "by-box",
            "host",
            "erp.plant.internal",
            "port",
            5432,
            "agents",
            List.of("box")));

    assertThat(cli.attempt("connectivity list").succeeded()).containsPattern("agent +box +pending");
    assertThat(cli.json("connectivity show", agent).path("status").asText()).isEqualTo("PENDING");
    assertThat(code(cli.error("connectivity delete box"))).isEqualTo("CONFLICT");
    cli.json("connectivity delete by-box");
    cli.json("connectivity delete box");
    assertThat(cli.json("connectivity agent list")).isEmpty();
  }

  /** As if it had been queued just before the login failed. */
  private String queueAutomatically(String importRid) throws IOException {
    try (Database store = Database.open(plant.platform().storeUrl())) {
      return store.inTransaction(
          handle ->
              BuildQueue.request(
                      handle,
                      Resources.byRid(handle, importRid).orElseThrow(),
                      Trigger.FRESHNESS,
                      false)
                  .rid());
    }
  }

  private Map<String, String> connection(String host, String user, String tls) {
    String url = plant.server().url(host, plant.lan().port(), plant.database());
    return Map.of(
        "apiName", "erp", "url", url, "username", user, "egress", "erp-route", "tls", tls);
  }

  private static String code(JsonNode error) {
    return error.path("code").asText();
  }
}
