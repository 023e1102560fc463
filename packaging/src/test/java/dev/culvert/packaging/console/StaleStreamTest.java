package dev.culvert.packaging.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.streams.Pipe;
import dev.culvert.testing.Daemon;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Wherever a user looks, a failing adapter or a rejected row shows. */
class StaleStreamTest {
  private final Client cli = Platform.shared().newOntology();

  private JsonNode sync(String type) {
    return cli.json("objects list", type, "--fresh").path("sync");
  }

  private JsonNode checks() {
    cli.put("health put mes", "checks: [{type: connected, within: 1s}, {type: rejectedRows}]");
    return cli.json("health show mes").path("checks");
  }

  /** The platform is shared, so other tests' streams may be counted too. */
  private void awaitAny(Daemon publisher, String series) {
    Pattern aboveZero = Pattern.compile("(?m)^" + Pattern.quote(series) + " [1-9]");
    publisher.awaitReady(() -> aboveZero.matcher(cli.http("GET", "/metrics").body()).find());
  }

  @Test
  void aTypeIsStaleUntilTheAdapterWorksAndEachKeyHasAGoodRow() throws Exception {
    Pipe pipe = new Pipe(cli, "mes", "id", "--dataset", "kept");
    pipe.mirror("Direct", "id", "qty");
    Path script = pipe.log().getParent().resolve("adapter");
    String prints = "echo '[{\"id\": 1, \"qty\": %s}]'; echo secret >&2";
    Files.writeString(script, prints.formatted(1));
    try (Daemon publisher = pipe.program("--every", "300ms", "--", "sh", script).start(pipe.log());
        Tab tab = Tab.signedIn(cli)) {
      publisher.awaitReady(() -> cli.json("datasets show kept").path("rows").asInt() == 1);
      cli.put(
          "object-types put",
          """
          apiName: Kept
          primaryKey: id
          properties: {id: {type: long}}
          datasources: [{type: dataset, dataset: kept, propertyMapping: {id: id}}]
          """,
          "--wait");

      Files.writeString(script, "echo '[]'; exit 2");
      publisher.awaitReady(() -> checks().at("/0/status").asText().equals("FAILED"));
      assertThat(cli.json("streams show mes").toString())
          .contains("FAILING", "\"rows\":1")
          .doesNotContain("secret");
      assertThat(sync("Kept").at("/error/message").asText()).contains("FAILING", "status 2");
      assertThat(sync("Direct").path("stale").asBoolean()).isTrue();
      assertThat(cli.json("datasource list Direct").at("/0/status").asText()).isEqualTo("FAILING");
      awaitAny(publisher, "culvert_streams{status=\"failing\"}");
      tab.open("");
      tab.sees("main", "its adapter is failing");
      tab.open("streams/mes");
      tab.sees("main", "exited with status 2");

      Files.writeString(script, prints.formatted("NaN"));
      publisher.awaitReady(() -> sync("Kept").at("/error/message").asText().contains("rejected"));
      assertThat(sync("Direct").path("stale").asBoolean()).isTrue();
      awaitAny(publisher, "culvert_streams_rejecting");
      tab.sees("main", "Keys whose latest row was rejected: 1");
      publisher.awaitReady(() -> checks().at("/1/status").asText().equals("FAILED"));

      Files.writeString(script, prints.formatted(1.5));
      publisher.awaitReady(() -> !sync("Kept").path("stale").asBoolean());
      assertThat(sync("Direct").at("/error/message").asText()).contains("rejected");
      assertThat(pipe.count("rejectedKeys")).isEqualTo(1);

      Files.writeString(script, prints.formatted(1));
      publisher.awaitReady(() -> !sync("Direct").path("stale").asBoolean());
      assertThat(pipe.count("rejectedKeys")).isZero();
    }
  }
}
