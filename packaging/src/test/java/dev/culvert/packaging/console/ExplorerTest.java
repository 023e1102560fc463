package dev.culvert.packaging.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Page;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.DatabaseServer;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExplorerTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)></td></textarea>\"'&amp;";

  private final Plant plant = Plant.direct();

  @BeforeEach
  void fill() {
    plant.sql(
        """
        CREATE TABLE part AS SELECT 'P' || n AS code, n %% 2 AS bin, 'plain' AS name FROM generate_series(100, 159) n;
        GRANT SELECT ON part TO %s;
        """
            .formatted(DatabaseServer.USER));
    plant.load("parts", "SELECT * FROM part", "primaryKey", List.of("code"));
    plant
        .cli()
        .put(
            "object-types put",
            """
        apiName: Part
        primaryKey: code
        properties: {code: {type: string}, bin: {type: long}, name: {type: string}, note: {type: string, writeback: true}}
        datasources: [{type: dataset, dataset: parts, propertyMapping: {code: code, bin: bin, name: name}}]
        """,
            "--wait");
  }

  @AfterEach
  void close() {
    plant.close();
  }

  @Test
  void anEditorFiltersFindsVanishedObjectsAndEdits() {
    change("DELETE FROM part WHERE code = 'P101'");
    try (Tab tab = Tab.signedIn(plant.platform().member(plant.cli().ontology(), "editor"))) {
      tab.open("objects/Part");
      tab.follow("Next");
      assertThat(tab.page().locator("tbody tr")).hasCount(9);
      tab.field("property").selectOption("bin");
      tab.fill("value", "1");
      tab.press("Filter");
      assertThat(tab.page().locator("tbody tr")).hasCount(29);
      tab.follow("Show vanished");
      tab.sees("tr[data-key=P101]", "Vanished");

      tab.follow("P103");
      tab.fill("value", "check the seal");
      tab.press("Save");
      tab.sees(".change ins", "check the seal");
      tab.press("Clear");
      tab.sees(".change del", "check the seal");

      tab.open("objects/Part?property=bin&value=many");
      tab.sees(".callout", "does not fit");
      tab.page().locator(".chip").click();
      assertThat(tab.page().locator("tbody tr")).hasCount(50);
    }
  }

  @Test
  void theSubscriptionClosesAfterAMinuteUnseenAndResumesWithoutAGap() {
    try (Tab tab = Tab.signedIn(plant.cli())) {
      Page page = tab.page();
      installClock(page);
      tab.open("objects/Part");
      // With the page's timers stopped, only the subscription can bring a change.
      page.clock().pauseAt(System.currentTimeMillis() + 120_000);
      assertThat(page.locator("html")).hasAttribute("data-subscription", "open");
      plant.cli().json("objects edit Part P100 --set note=pushed");
      tab.sees("tr[data-key=P100]", "pushed");

      setHidden(page, true);
      page.clock().fastForward(59_000);
      assertThat(page.locator("html")).hasAttribute("data-subscription", "open");
      page.clock().fastForward(2_000);
      assertThat(page.locator("html")).hasAttribute("data-subscription", "closed");
      change("UPDATE part SET name = 'missed' WHERE code = 'P102'");
      page.clock().fastForward(30_000);
      assertThat(page.locator("tr[data-key=P102]")).not().containsText("missed");

      setHidden(page, false);
      tab.sees("tr[data-key=P102]", "missed");
      page.clock().resume();
      plant.cli().json("objects edit Part P104 --set note=later");
      tab.sees("tr[data-key=P104]", "later");
    }
  }

  @Test
  void markupInNamesValuesAndErrorsStaysText() {
    String literal = "'" + MARKUP.replace("'", "''") + "'";
    String identifier = '"' + MARKUP.replace("\"", "\"\"") + '"';
    change(
        "INSERT INTO part VALUES (%s, 1, %1$s); CREATE TABLE %s AS SELECT %1$s::text AS %2$s; GRANT SELECT ON %2$s TO %s"
            .formatted(literal, identifier, DatabaseServer.USER));
    plant.load("odd", "SELECT * FROM " + identifier);
    plant.define("broken", "SELECT name::int FROM part WHERE name <> 'plain' -- " + MARKUP);
    plant.failure("broken");

    try (Tab tab = Tab.signedIn(plant.cli())) {
      showsAsText(tab, ".problem");
      tab.follow("See the build");
      showsAsText(tab, ".callout");
      tab.follow("Open broken");
      assertThat(tab.field("query"))
          .hasValue("SELECT name::int FROM part WHERE name <> 'plain' -- " + MARKUP);
      tab.open("datasets/odd");
      showsAsText(tab, "#rows th");
      showsAsText(tab, "#rows td");
      tab.open("sources/erp/tables");
      tab.press("public." + MARKUP);
      tab.press("Preview rows");
      showsAsText(tab, "#table .data td");
      tab.open("objects/Part");
      showsAsText(tab, "td bdi");
      tab.follow(MARKUP);
      showsAsText(tab, "h1");
      tab.fill("value", MARKUP);
      tab.press("Save");
      showsAsText(tab, ".change ins");
    }
  }

  private static void showsAsText(Tab tab, String selector) {
    tab.sees(selector, MARKUP);
    assertThat(tab.page().locator("main img")).hasCount(0);
  }

  /** Playwright capitalises the name of this call by the default locale, which here is Turkish. */
  private static void installClock(Page page) {
    Locale usual = Locale.getDefault();
    Locale.setDefault(Locale.ROOT);
    try {
      page.clock().install();
    } finally {
      Locale.setDefault(usual);
    }
  }

  private static void setHidden(Page page, boolean hidden) {
    page.evaluate(
        """
        value => {
          Object.defineProperty(document, 'hidden', {value, configurable: true});
          document.dispatchEvent(new Event('visibilitychange'));
        }""",
        hidden);
  }

  private void change(String sql) {
    plant.sql(sql);
    plant.execute("parts");
  }
}
