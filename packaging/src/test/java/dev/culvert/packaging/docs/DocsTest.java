package dev.culvert.packaging.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What can be told of the manual by reading it. {@link DocsCommandsTest} runs it. */
class DocsTest {
  private static final Proofreader PROOFREADER = new Proofreader();

  @ParameterizedTest
  @MethodSource("dev.culvert.packaging.docs.Page#chosen")
  void eachBlockIsRunOrExcusedAndEachCommandAndLinkExists(Page page) throws IOException {
    assertThat(PROOFREADER.faults(page)).isEmpty();
  }

  @Test
  void eachPageCanBeReachedFromAnother() throws IOException {
    List<Page> pages = Page.all();
    List<Path> linked =
        pages.stream()
            .flatMap(
                page ->
                    page.destinations().stream()
                        .filter(link -> link.matches("[^:#]+\\.md(#.*)?"))
                        .map(link -> page.file().resolveSibling(link.split("#")[0]).normalize()))
            .toList();
    assertThat(pages.stream().skip(1).filter(page -> !linked.contains(page.file()))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          ```~culvert audit~``` => nothing runs this block
          ```yaml~a: 1~``` => nothing runs this block
          <!-- not run: -->~```yaml~a: 1~``` => nothing runs this block
          <!-- not run: why -->~~Text. => no block follows
          <!-- not run: why -->~```sh~sudo -u x culvert serve \\~  --lisen :1 > log~``` => --lisen
          <!-- not run: why -->~```sh~cat t | A=b /opt/x/bin/culvert-agent enrol~``` => enrol
          <!-- not run: why -->~```sh~culvert datasets show # which?~``` => Missing required
          <!-- not run: why -->~```sh~scripts/bech import~``` => no scripts/bech
          See `culvert datasets lst`. => no command lst
          See `culvert datasets export NAME [--fromat F]`. => no option --fromat
          See `automations runs NAME --sttus S`. => no option --sttus
          See `platform/absent`. => no platform/absent
          See [it](absent.md). => leads nowhere
          See [it](operating/running.md#absent). => leads nowhere
          """)
  void aStalePageIsCaught(String text, String fault) throws IOException {
    Page page = Page.of(Page.CHECKOUT.resolve("docs/stale.md"), text.replace('~', '\n'));
    assertThat(PROOFREADER.faults(page)).singleElement().asString().contains(fault);
  }

  @ParameterizedTest
  @ValueSource(strings = {"`wroker/pom.xml`", "`worker/Absent.java`", "[it](worker/Absent.java)"})
  void aMissingPathInTheContributorsGuideIsCaught(String path) throws IOException {
    Page page = Page.of(Page.CONTRIBUTING, "See `worker/pom.xml` and " + path);
    assertThat(PROOFREADER.faults(page)).singleElement().asString().doesNotContain("worker/pom");
  }
}
