package dev.culvert.packaging.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.ColorScheme;
import dev.culvert.packaging.harness.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** With -Dscreenshots=DIR, it also leaves a picture of each page there. */
@Tag("system")
class EveryPageTest {
  private static final String UNNAMED_CONTROLS =
      """
      [...document.querySelectorAll('input:not([type=hidden]), select, textarea, button')]
        .filter(e => !e.labels.length && !e.ariaLabel && !(e.matches('button') && e.textContent.trim()))
        .map(e => e.outerHTML)
      """;

  @Test
  void inEnglishOnADesktop() throws IOException {
    visitAll(Tab.desktop(), "en", "desktop");
  }

  @Test
  void inChineseAndDarkOnAPhone() throws IOException {
    visitAll(
        Tab.desktop().setViewportSize(375, 740).setLocale("zh-CN").setColorScheme(ColorScheme.DARK),
        "zh-CN",
        "phone");
  }

  @Test
  void anEmptyListSaysWhatFillsIt() {
    try (Tab tab = Tab.signedIn(Platform.shared().newOntology())) {
      tab.sees(".steps", "Register an agent");
      keepPicture(tab, "empty-overview");
      for (String section :
          List.of(
              "agents",
              "sources",
              "imports",
              "streams",
              "datasets",
              "transforms",
              "builds",
              "object-types",
              "automations")) {
        assertThat(tab.get(section).text()).containsPattern("(?s)card empty.*<code>culvert ");
      }
      tab.follow("Imports");
      keepPicture(tab, "empty-imports");
    }
  }

  @Test
  void theChosenLanguageAndAppearanceOutrankTheBrowsers() throws IOException {
    try (Tab tab = Tab.signedIn(Factory.shared().cli)) {
      Object light = tab.page().evaluate("getComputedStyle(document.body).backgroundColor");
      tab.page().getByLabel("Appearance").selectOption("dark");
      tab.page().locator("html[data-theme=dark]").waitFor();
      tab.page().waitForLoadState();
      assertThat(tab.page().evaluate("getComputedStyle(document.body).backgroundColor"))
          .isNotEqualTo(light);
      tab.page().getByLabel("Language").selectOption("zh-CN");
      tab.sees("h1", "概览");
      keepPicture(tab, "dark-overview");
    }
  }

  @Test
  void theKeyboardReachesTheGraphAndKeepsItsPlaceThroughARefresh() throws IOException {
    try (Tab tab = Tab.signedIn(Factory.shared().cli)) {
      Page page = tab.page();
      page.waitForLoadState();
      page.keyboard().press("Tab");
      tab.sees(":focus", "Skip to content");
      page.keyboard().press("Enter");
      for (int stops = 0; page.locator(".node:focus").count() == 0; stops++) {
        assertThat(stops).isLessThan(20);
        page.keyboard().press("Tab");
      }
      page.evaluate("document.querySelector('.graph').id = 'old'; beforeSwap.clear(); refresh()");
      page.locator(".graph:not(#old) .node:focus").waitFor();
      page.keyboard().press("Enter");
      tab.sees("h1", "site-box");
    }
  }

  private static void visitAll(Browser.NewContextOptions options, String language, String label)
      throws IOException {
    Factory factory = Factory.shared();
    List<String> pages = new ArrayList<>(factory.developersPages());
    pages.addAll(factory.readersPages());
    try (Tab tab = Tab.signedIn(factory.cli, options)) {
      for (String path : pages) {
        assertThat(tab.open(path).status()).as(path).isEqualTo(200);
        tab.page().locator("main:not(:has([hx-trigger=load] > p:only-child))").waitFor();
        keepPicture(
            tab,
            label
                + "-"
                + pages.indexOf(path)
                + "-"
                + path.replaceAll("/ri\\..*|\\?.*", "").replace('/', '-'));
        assertThat(tab.page().evaluate("document.documentElement.lang")).isEqualTo(language);
        assertThat(tab.page().evaluate("document.documentElement.scrollWidth <= innerWidth"))
            .as("%s fits", path)
            .isEqualTo(true);
        assertThat(tab.page().evaluate(UNNAMED_CONTROLS)).as(path).isEqualTo(List.of());
      }
    }
  }

  static void keepPicture(Tab tab, String name) {
    String folder = System.getProperty("screenshots");
    if (folder != null) {
      tab.page()
          .screenshot(
              new Page.ScreenshotOptions()
                  .setFullPage(true)
                  .setPath(Path.of(folder, name + ".png")));
    }
  }
}
