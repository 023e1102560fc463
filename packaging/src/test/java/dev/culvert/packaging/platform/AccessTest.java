package dev.culvert.packaging.platform;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.store.access.Role;
import java.util.List;
import org.junit.jupiter.api.Test;

class AccessTest {
  private final Platform platform = Platform.shared();
  private final Client developer = platform.newOntology();
  private final Client admin = platform.admin(developer.ontology());

  @Test
  void aReaderReachesObjectsAndNothingElse() {
    assertThat(Operation.all(admin))
        .filteredOn(operation -> !operation.role().includes(Role.DEVELOPER))
        .extracting(Operation::path)
        .allMatch(
            path ->
                path.matches(
                    "/api/v1/(caller|console-links|ontologies|.*/(sql|objects|object-(changes|lookups|exports|edits))(/.*)?)"));
  }

  @Test
  void noNameOrBodyMakesARouteFault() {
    for (Operation operation : Operation.all(admin)) {
      for (String name : List.of("%00", "%27%3B--%2F%2E%2E", "ri.build.0.0", "x".repeat(9000))) {
        for (String body : List.of("", "{}", "[", "{\"apiName\": \"\\u0000\"}")) {
          String path =
              operation.path().replace("{ontology}", admin.ontology()).replaceAll("\\{\\w+}", name);
          var reply = admin.with(body).http(operation.method(), path);
          assertThat(reply.statusCode()).as("%s %s", operation, reply.body()).isLessThan(500);
          if (operation.method().matches("GET|DELETE")) {
            break;
          }
        }
      }
    }
  }

  @Test
  void aRevokedTokenStopsWorkingAndItsLifeIsAudited() {
    JsonNode issued = admin.json("tokens create --role reader --label andon");
    String rid = issued.path("rid").asText();
    Client reader = new Client(platform.url(), issued.path("token").asText(), "");
    assertThat(reader.json("ontologies list").findValuesAsText("apiName"))
        .containsExactly(developer.ontology());
    assertThat(admin.json("tokens list").toString()).contains(rid).doesNotContain(reader.token());

    String other = platform.newOntology().ontology();
    assertThat(platform.admin(other).error("tokens revoke", rid).path("code").asText())
        .isEqualTo("NOT_FOUND");
    platform.admin("").json("tokens revoke", rid);
    assertThat(reader.error("ontologies list").path("code").asText()).isEqualTo("UNAUTHENTICATED");
    assertThat(developer.json("audit").findValuesAsText("action"))
        .containsExactly("token.revoke", "token.create", "token.create", "ontology.create");
  }

  @Test
  void aMisspeltParameterIsRefused() {
    assertThat(developer.http("GET", "/api/v1/ontologies/-/builds?limt=1").body())
        .contains("INVALID_ARGUMENT", "limit");
  }
}
