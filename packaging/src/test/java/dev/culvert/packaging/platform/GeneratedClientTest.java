package dev.culvert.packaging.platform;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The OpenAPI document, as openapi-generator and the Java client that it makes take it. */
class GeneratedClientTest {
  private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");
  private static final String QUICK = "-XX:TieredStopAtLevel=1";

  private final Client cli = Platform.shared().newOntology();
  private final String document = cli.http("GET", "/api/v1/openapi.json").body();
  private final Path folder = Scratch.folder("openapi");

  @Test
  void eachOperationHasAnIdOfItsOwn() {
    JsonNode paths = Client.parse(document).path("paths");
    assertThat(paths.findValuesAsText("operationId"))
        .hasSameSizeAs(paths.findValues("responses"))
        .doesNotHaveDuplicates()
        .allMatch(id -> id.matches("[a-z]+[A-Z]\\w+"))
        .contains("getAgentsByAgent", "getGlobalTokens", "getTokens");
  }

  @Test
  void typesOfOneNameKeepTheirOwnFields() {
    JsonNode root = Client.parse(document);
    assertThat(incremental(root, "ImportDefinition").has("lookback")).isTrue();
    assertThat(incremental(root, "TransformDefinition").has("semanticVersion")).isTrue();
  }

  @Test
  @Tag("system")
  void theClientSendsAndReadsVariants() throws IOException {
    cli.json("streams create --api-name counts --key item");
    cli.with("apiName: box").http("POST", "/api/v1/ontologies/" + cli.ontology() + "/agents");
    String classPath = compile(generate());

    String printed =
        Program.of(
                JDK.resolve("java"),
                QUICK,
                "-cp",
                classPath,
                "Application",
                cli.url(),
                cli.token(),
                cli.ontology())
            .run()
            .succeeded();

    assertThat(printed.lines())
        .containsExactly("counts", "item == 'nut'", "{note='seen'}", "box", "Long");
    JsonNode stored = cli.json("automations show noted");
    assertThat(stored.at("/condition/type").asText()).isEqualTo("objectSet");
    assertThat(stored.at("/effects/0/type").asText()).isEqualTo("action");
  }

  private static JsonNode incremental(JsonNode root, String definition) {
    JsonNode field = root.at("/components/schemas/" + definition + "/properties/incremental");
    return root.at(field.findValue("$ref").asText().substring(1)).path("properties");
  }

  /** The generator refuses a document that is not valid. */
  private Path generate() throws IOException {
    Path generator = fetch("openapi-generator-cli", "7.16.0");
    Program.of(
            List.of(JDK.resolve("java"), QUICK, "-jar", generator, "generate"),
            List.of("-i", Files.writeString(folder.resolve("openapi.json"), document)),
            List.of("-g", "java", "--library", "native", "-p", "useJakartaEe=true"),
            List.of("-o", folder.resolve("client")))
        .run()
        .succeeded();
    return folder.resolve("client/src/main/java");
  }

  /** Returns the class path. The platform's jars give Jackson and the annotations. */
  private String compile(Path sources) throws IOException {
    Path lib = Installed.CULVERT.getParent().resolveSibling("lib");
    String classPath =
        "%s:%s:%s/*:%s/client/*"
            .formatted(folder, fetch("jackson-databind-nullable", "0.2.7"), lib, lib);
    try (Stream<Path> files = Files.walk(sources)) {
      Program.of(
              List.of(JDK.resolve("javac"), "-J" + QUICK, "-proc:none", "-cp", classPath),
              List.of("-d", folder, "src/test/resources/openapi/Application.java"),
              files.filter(Files::isRegularFile).toList())
          .run()
          .succeeded();
    }
    return classPath;
  }

  private Path fetch(String artifact, String version) {
    Program.of(
            List.of("mvn", "--batch-mode", "--quiet", "dependency:copy"),
            "-Dartifact=org.openapitools:" + artifact + ":" + version,
            "-DoutputDirectory=" + folder)
        .run()
        .succeeded();
    return folder.resolve(artifact + "-" + version + ".jar");
  }
}
