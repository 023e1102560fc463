package dev.culvert.packaging.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Installed;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Lines with tabs in them, typed into an interactive bash. */
class CompletionTest {
  private final Path folder = Scratch.folder("completion");

  @Test
  void commandsOptionsAndFilesAreCompleted() throws IOException {
    Files.createFile(folder.resolve("route.yaml"));
    assertThat(
            type(
                "culvert ontol\tcr\t",
                "culvert conne\tag\treg\t--api\tbox --js\t",
                "culvert --ontology plant objects ge\tPart 7 --fr\t",
                "culvert connectivity egress create --file rou\t",
                "culvert completion z\t",
                "culvert-agent doc\t--ho\t",
                "culvert-agent pipe --key\t"))
        .containsExactly(
            "ontologies create",
            "connectivity agent register --api-name box --json",
            "--ontology plant objects get Part 7 --fresh",
            "connectivity egress create --file route.yaml",
            "completion zsh",
            "doctor --home",
            "pipe --key-file");
  }

  @Test
  void anotherShellIsRefused() {
    Outcome outcome = Installed.culvert("completion", "fish").run();
    assertThat(outcome.exit()).isEqualTo(2);
    assertThat(outcome.err()).contains("bash or zsh");
  }

  /** Returns the arguments that each line gave its program. */
  private List<String> type(String... lines) throws IOException {
    Path start =
        Files.writeString(
            folder.resolve("bashrc"),
            Installed.culvert("completion", "bash").run().succeeded()
                + Installed.agent("completion", "bash").run().succeeded()
                + "culvert() { echo \"$*\"; }; culvert-agent() { echo \"$*\"; }\n");
    // In a session of its own, where it cannot take over a terminal that the tests run in.
    return Program.of("setsid", "--wait", "bash", "--rcfile", start, "-i")
        .in(folder)
        .env(Map.of("HOME", folder.toString(), "TERM", "dumb", "INPUTRC", "/dev/null"))
        .input(String.join("\n", lines) + "\n")
        .run()
        .succeeded()
        .lines()
        .toList();
  }
}
