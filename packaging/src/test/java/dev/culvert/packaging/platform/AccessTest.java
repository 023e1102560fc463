package dev.culvert.packaging.platform;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.store.access.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class AccessTest {
  private final Platform platform = Platform.shared();
  private final Client developer = platform.newOntology();
  private final Client admin = platform.admin(developer.ontology());

  private record Operation(String method, String path, Role role) {
    int status(Client client, String ontology) {
      return client.http(method, concrete(ontology, "x")).statusCode();
    }

    String concrete(String ontology, String parameter) {
      return path.replace("{ontology}", ontology).replaceAll("\\{\\w+}", parameter);
    }
  }

  @Test
  void everyRouteNeedsATokenOfItsOntologyAndRole() {
    String ontology = developer.ontology();
    Client nobody = new Client(platform.url(), "made-up", ontology);
    Client stranger = platform.newOntology();
    List<Client> members =
        List.of(
            platform.member(ontology, "reader"), platform.member(ontology, "editor"), developer);
    for (Operation operation : operations()) {
      assertThat(operation.status(nobody, ontology)).as("%s", operation).isEqualTo(401);
      if (operation.path().contains("{ontology}")) {
        var reply = stranger.http(operation.method(), operation.concrete(ontology, "x"));
        assertThat(reply.statusCode()).as("%s", operation).isEqualTo(404);
        if (!operation.method().equals("HEAD")) {
          assertThat(reply.body()).as("%s", operation).contains("there is no ontology");
        }
      }
      for (Client member : members.subList(0, operation.role().ordinal())) {
        assertThat(operation.status(member, ontology)).as("%s", operation).isEqualTo(403);
      }
    }
  }

  @Test
  void aReaderReachesObjectsAndNothingElse() {
    assertThat(operations())
        .filteredOn(operation -> !operation.role().includes(Role.DEVELOPER))
        .extracting(Operation::path)
        .allMatch(
            path ->
                path.matches(
                    "/api/v1/(caller|console-links|ontologies|.*/(sql|objects|object-(changes|lookups|exports|edits))(/.*)?)"));
  }

  @Test
  void noNameOrBodyMakesARouteFault() {
    for (Operation operation : operations()) {
      for (String name : List.of("%00", "%27%3B--%2F%2E%2E", "ri.build.0.0", "x".repeat(9000))) {
        for (String body : List.of("", "{}", "[", "{\"apiName\": \"\\u0000\"}")) {
          var reply =
              admin.with(body).http(operation.method(), operation.concrete(admin.ontology(), name));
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
  void aMisspeltParameterAndAHugeBodyAreRefused() {
    assertThat(developer.http("GET", "/api/v1/ontologies/-/builds?limt=1").body())
        .contains("INVALID_ARGUMENT", "limit");
    assertThat(admin.with("x".repeat(2 << 20)).error("connectivity connection --file -").toString())
        .contains("LIMIT_EXCEEDED", "request-bytes");
  }

  private List<Operation> operations() {
    List<Operation> all = new ArrayList<>();
    JsonNode paths = Client.parse(admin.http("GET", "/api/v1/openapi.json").body()).path("paths");
    for (var path : paths.properties()) {
      for (var method : path.getValue().properties()) {
        String role = method.getValue().path("x-least-role").asText();
        all.add(
            new Operation(
                method.getKey().toUpperCase(Locale.ROOT),
                path.getKey(),
                Role.valueOf(role.toUpperCase(Locale.ROOT))));
      }
    }
    assertThat(all).hasSizeGreaterThan(10);
    return all;
  }
}
