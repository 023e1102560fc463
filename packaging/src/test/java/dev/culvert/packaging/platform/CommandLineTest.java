package dev.culvert.packaging.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CommandLineTest {
  private final Platform platform = Platform.shared();
  private final Client developer = platform.newOntology();

  @Test
  void textIsUtf8UnderAnAsciiLocale() {
    String name = "工厂-" + developer.ontology();
    assertThat(platform.admin("").program("ontologies create", name).run().succeeded())
        .contains(name);
    assertThat(platform.admin(name).json("builds list")).isEmpty();
  }

  @Test
  void wrongUsageExitsTwoWithASuggestion() {
    Outcome text = developer.attempt("bulds list");
    assertThat(text.exit()).isEqualTo(2);
    assertThat(text.err()).contains("Did you mean builds");

    Outcome json = developer.attempt("--json builds show");
    assertThat(json.exit()).isEqualTo(2);
    assertThat(Client.parse(json.out()).at("/error/message").asText()).contains("RID");
  }

  @Test
  void anErrorHasACauseAndANextStepAndCannotDriveTheTerminal() {
    Outcome outcome = developer.attempt("builds show", "\033[2Jgone");
    assertThat(outcome.exit()).isEqualTo(1);
    assertThat(outcome.err())
        .contains("NOT_FOUND", "\\x1b[2Jgone", "culvert builds list")
        .doesNotContain("\033", "Exception");
  }

  @Test
  void aFileFarOverTheLimitIsToldSo() {
    assertThat(developer.refusal("object-types put", " ".repeat(20 << 20)).toString())
        .contains("LIMIT_EXCEEDED", "request-bytes");
  }

  @Test
  void whatJsonLacksIsNamedWithoutAdviceForProgrammers() {
    assertThat(developer.refusal("object-types put", "// orders\n{}").toString())
        .contains("not valid JSON at line 1", "comment")
        .doesNotContain("Feature");
    assertThat(developer.refusal("object-types put", "{\"a\": NaN}").toString())
        .contains("NaN")
        .doesNotContain("Feature");
  }

  @Test
  void aSavedLoginGoesOnlyToItsOwnServer() throws IOException {
    Path config = Scratch.folder("config");
    Map<String, String> variables = Map.of("XDG_CONFIG_HOME", config.toString());
    List<String> login = List.of("login", platform.url() + "/");
    assertThat(Client.run(variables, "wrong\n", login).exit()).isEqualTo(1);
    Client.run(variables, "\uFEFF" + developer.token() + "\r\n", login).succeeded();

    assertThat(Files.getPosixFilePermissions(config.resolve("culvert/login")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    List<String> list = List.of("ontologies", "list");
    assertThat(Client.run(variables, "", list).succeeded()).contains(developer.ontology());
    Map<String, String> elsewhere =
        Map.of("XDG_CONFIG_HOME", config.toString(), "CULVERT_URL", platform.url() + "/other");
    assertThat(Client.run(elsewhere, "", list).err()).contains("there is no token for");
  }
}
