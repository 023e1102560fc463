package dev.culvert.packaging.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class ReferenceTest {
  @Test
  void thePagesDescribeTodaysCommands() {
    for (CommandLine program : Reference.programs()) {
      assertThat(Reference.file(program))
          .as("The page is stale. Run scripts/reference, and commit what it writes")
          .hasContent(Reference.page(program));
    }
  }
}
