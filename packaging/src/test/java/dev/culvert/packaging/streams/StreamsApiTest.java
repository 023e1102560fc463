package dev.culvert.packaging.streams;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import java.util.List;
import org.junit.jupiter.api.Test;

class StreamsApiTest {
  private final Platform platform = Platform.shared();
  private final Client cli = platform.newOntology();

  private static String code(JsonNode error) {
    return error.path("code").asText();
  }

  @Test
  void aStreamIsCreatedOnceAndItsKeyCannotChange() {
    cli.json("streams create --api-name mes --key a,b --dry-run");
    assertThat(cli.json("streams list")).isEmpty();
    JsonNode stream = cli.json("streams create --api-name mes --key a,b");
    assertThat(stream.path("status").asText()).isEqualTo("SILENT");
    assertThat(cli.json("streams create --api-name mes --key a --key b")).isEqualTo(stream);
    assertThat(cli.json("streams show", stream.path("rid").asText())).isEqualTo(stream);
    assertThat(code(cli.error("streams create --api-name mes --key a"))).isEqualTo("CONFLICT");
    for (String key : List.of("a,a", "a,,b", "_deleted")) {
      assertThat(code(cli.error("streams create --api-name bad --key", key)))
          .isEqualTo("INVALID_DEFINITION");
    }
  }

  @Test
  void keysAreShownOnceAuditedAndConfinedToTheirOntologysDevelopers() {
    String stream = cli.json("streams create --api-name mes --key id").path("rid").asText();
    JsonNode key = cli.json("streams key create mes");
    String rid = key.path("rid").asText();
    assertThat(cli.json("streams key list mes").toString())
        .contains(rid)
        .doesNotContain(key.path("publishKey").asText());

    Client stranger = platform.newOntology();
    assertThat(code(stranger.error("streams key revoke", rid))).isEqualTo("NOT_FOUND");
    assertThat(code(stranger.error("streams export", stream))).isEqualTo("NOT_FOUND");
    Client editor = platform.member(cli.ontology(), "editor");
    assertThat(code(editor.error("streams key create mes"))).isEqualTo("FORBIDDEN");

    cli.json("streams key revoke", rid);
    assertThat(cli.json("streams key list mes")).isEmpty();
    assertThat(cli.json("audit").findValuesAsText("action"))
        .contains("stream.create", "publish-key.create", "publish-key.revoke");
  }

  @Test
  void aStreamFeedsItsDatasetAndObjectsUntilItIsDeleted() throws Exception {
    Pipe pipe = new Pipe(cli, "mes", "id", "--dataset", "reports");
    assertThat(code(cli.error("streams create --api-name other --key id --dataset reports")))
        .isEqualTo("CONFLICT");
    pipe.mirror("Report", "id", "qty");
    try (Daemon publisher = pipe.start()) {
      Pipe.print(publisher, "[{\"id\": 1, \"qty\": 1.5}, {\"id\": 2, \"qty\": 2}]\n");
      publisher.awaitReady(() -> cli.json("datasets show reports").path("rows").asInt() == 2);
      assertThat(cli.lines("datasets export reports"))
          .map(JsonNode::toString)
          .containsExactlyInAnyOrder("{\"id\":1,\"qty\":\"1.5\"}", "{\"id\":2,\"qty\":\"2.0\"}");
      assertThat(pipe.count("rejected")).isEqualTo(1);
      assertThat(cli.json("objects get Report 2").at("/properties/qty").asInt()).isEqualTo(2);

      assertThat(code(cli.error("streams delete mes"))).isEqualTo("CONFLICT");
      cli.json("object-types delete Report");
      cli.json("streams delete mes --force");
      Pipe.print(publisher, "{\"id\": 3}\n");
      assertThat(publisher.process().waitFor()).isEqualTo(1);
    }
    assertThat(cli.lines("datasets export reports")).hasSize(2);
  }
}
