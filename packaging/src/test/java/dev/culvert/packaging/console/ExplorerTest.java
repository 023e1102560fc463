package dev.culvert.packaging.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Request;
import com.microsoft.playwright.options.Cookie;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.testing.DatabaseServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExplorerTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)></td></textarea>\"'&amp;";
  private static final String PROBE = "/assets/htmx.js";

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
      List<String> asked = new ArrayList<>();
      Set<Request> subscriptions = new HashSet<>();
      page.onRequest(
          request -> {
            asked.add(request.url());
            if (request.url().contains("/changes")) {
              subscriptions.add(request);
            }
          });
      page.onRequestFailed(subscriptions::remove);
      page.onRequestFinished(subscriptions::remove);
      installClock(page);
      tab.open("objects/Part");
      // With the page's timers stopped, only the subscription can bring a change.
      page.clock().pauseAt(System.currentTimeMillis() + 120_000);
      assertThat(page.locator("html")).hasAttribute("data-subscription", "open");
      plant.cli().json("objects edit Part P100 --set note=pushed");
      tab.sees("tr[data-key=P100]", "pushed");

      setHidden(page, true);
      page.waitForResponse(
          reply -> reply.url().contains("/changes"), () -> page.clock().fastForward(59_000));
      assertThat(page.locator("html")).hasAttribute("data-subscription", "open");
      page.clock().fastForward(2_000);
      assertThat(page.locator("html")).hasAttribute("data-subscription", "closed");
      page.waitForCondition(subscriptions::isEmpty);
      change("UPDATE part SET name = 'missed' WHERE code = 'P102'");
      awaitEarlierRequests(page);
      asked.clear();
      page.clock().runFor(30_000);
      awaitEarlierRequests(page);
      Assertions.assertThat(asked).containsExactly(plant.cli().url() + PROBE);

      setHidden(page, false);
      tab.sees("tr[data-key=P102]", "missed");
      // One second is time to subscribe again, and too little for the page to poll.
      page.waitForCondition(subscriptions::isEmpty);
      page.waitForResponse(
          reply -> reply.url().contains("/changes"), () -> page.clock().runFor(1_000));
      plant.cli().json("objects edit Part P104 --set note=later");
      tab.sees("tr[data-key=P104]", "later");
    }
  }

  @Test
  void aSubscriptionEndsWithItsSession() throws IOException, InterruptedException {
    try (Tab tab = Tab.signedIn(plant.cli())) {
      Cookie session = tab.page().context().cookies().get(0);
      HttpRequest subscribe =
          HttpRequest.newBuilder(URI.create(tab.url("objects/Part/changes")))
              .header("Cookie", session.name + "=" + session.value)
              .build();
      try (Stream<String> lines =
          HttpClient.newHttpClient().send(subscribe, HttpResponse.BodyHandlers.ofLines()).body()) {
        tab.press("Sign out");
        tab.sees("h1", "Sign in");
        Assertions.assertThat(lines.limit(30).toList())
            .anyMatch(line -> line.contains("the session has ended"));
      }
    }
  }

  @Test
  void anEditIsRefusedOnlyIfItsOwnPropertyHasChangedSince() {
    try (Tab tab = Tab.signedIn(plant.cli())) {
      tab.open("objects/Part/object?key=P100");
      change("UPDATE part SET name = 'renamed' WHERE code = 'P100'");
      tab.sees(".values", "renamed");
      tab.fill("value", "mine");
      tab.press("Save");
      tab.sees(".result", "Saved");

      plant.cli().json("objects edit Part P100 --set note=theirs");
      tab.press("Save");
      tab.sees(".result", "CONFLICT");
      Assertions.assertThat(
              plant.cli().json("objects get Part P100").at("/properties/note").asText())
          .isEqualTo("theirs");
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

  /** Requests are reported in order, so after this one all that came before it are known. */
  private static void awaitEarlierRequests(Page page) {
    page.waitForResponse("**" + PROBE, () -> page.evaluate("path => { fetch(path); }", PROBE));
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
