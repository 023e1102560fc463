package dev.culvert.packaging.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.culvert.testing.Outcome;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;

/**
 * Runs the manual's commands as they stand, with the built programs. {@link Page} gives the markup.
 * {@code -Dpage=streams} runs one page.
 */
@Tag("system")
class DocsCommandsTest {
  private static Machine shared;

  @BeforeAll
  static void start() throws Exception {
    shared = new Machine();
  }

  @AfterAll
  static void stop() {
    shared.close();
  }

  @TestFactory
  @Timeout(1200)
  Stream<DynamicTest> aReaderCanFollowEachPage() throws IOException {
    return Page.chosen().stream()
        .filter(page -> !page.script().isEmpty())
        .map(page -> dynamicTest(page.toString(), () -> follow(page)));
  }

  private static void follow(Page page) throws Exception {
    long start = System.nanoTime();
    if (page.script().stream().anyMatch(step -> step.text().contains("culvert serve"))) {
      try (Machine own = new Machine()) {
        System.out.println(own.follow(page, "").succeeded());
      }
    } else {
      System.out.println(shared.follow(page, "join_platform").succeeded());
    }
    System.out.println(page + " took " + (System.nanoTime() - start) / 1_000_000 + " ms");
  }

  @Test
  void aPageFailsAtItsFirstCommandThatDoes() throws Exception {
    String text = "```sh\nculvert --version\n```\n\n```sh\nculvert absent | cat\necho beyond\n```";
    Outcome outcome = shared.follow(Page.of(Page.CHECKOUT.resolve("stale.md"), text), "");
    assertThat(outcome.exit()).isEqualTo(2);
    assertThat(outcome.out()).contains("stale.md:5", "absent").doesNotContain("beyond");
  }
}
