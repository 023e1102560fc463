package dev.culvert.packaging.console;

import static dev.culvert.packaging.console.EveryPageTest.keepPicture;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.culvert.packaging.harness.Box;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** From an empty console to live objects, with a terminal only for the link and on the box. */
class FirstPipelineTest {
  private final PostgresServer server = PostgresServer.shared();
  private final String database = server.createDatabase();
  private final Client admin = Platform.shared().admin("");

  @Test
  void aNewUserReachesLiveObjectsThroughAnAgent() {
    server.sql(
        database,
        """
        CREATE TABLE material (code text PRIMARY KEY);
        CREATE TABLE work_order (wo_no text PRIMARY KEY, material_code text REFERENCES material, qty_planned int);
        INSERT INTO material VALUES ('PMP-050');
        INSERT INTO work_order VALUES ('WO-1', 'PMP-050', 10), ('WO-2', 'PMP-050', 20);
        GRANT SELECT ON material, work_order TO %s;
        """
            .formatted(DatabaseServer.USER));
    try (Tab tab = new Tab(admin, Tab.desktop());
        Box box = installAgent(createOntology(tab))) {
      tab.sees(".status.good", "The box is connected");
      keepPicture(tab, "first-agent");
      connect(tab, box);
      importTable(tab);
      makeObjects(tab);

      server.sql(database, "UPDATE work_order SET qty_planned = 777 WHERE wo_no = 'WO-2'");
      Page other = tab.page().context().newPage();
      other.navigate(tab.page().url().replace("/objects/", "/object-types/"));
      other.getByText("Sync now").first().click();
      tab.sees("tr[data-key=WO-2]", "777");

      tab.follow("Agents");
      tab.sees("tbody tr", "Online");
      tab.follow("site-box");
      tab.press("Revoke");
      tab.sees(".status", "Revoked");
    }
  }

  @Test
  void exploringShowsPartitionsAndWhyAnImportHasNoKey() {
    try (Plant plant = Plant.direct();
        Tab tab = Tab.signedIn(plant.admin())) {
      plant.sql(
          """
          CREATE TABLE sale (id int) PARTITION BY LIST (id); CREATE TABLE early PARTITION OF sale DEFAULT;
          CREATE TABLE ticket (id int PRIMARY KEY); CREATE TABLE ticket_old () INHERITS (ticket)
          """);
      tab.open("sources/erp/tables");
      tab.sees(".picker li:has-text('sale') + li.partition", "Partition of public.sale");
      tab.press("public.ticket");
      tab.sees("#table", "the tables that inherit from it");
      keepPicture(tab, "explore-partitions");
    }
  }

  @Test
  void theRouteOfADeletedSourceCanBeUsedAgainOrDeleted() {
    try (Plant plant = Plant.direct();
        Tab tab = Tab.signedIn(plant.admin())) {
      String url = plant.cli().json("connectivity show erp").path("url").asText();
      assertThat(tab.post("routes/erp-route/delete", "")).isEqualTo(409);
      assertThat(tab.get("sources").text()).doesNotContain("Routes that no source uses");
      assertThat(tab.post("sources/erp/delete", "")).isEqualTo(200);

      tab.open("sources/_new");
      Locator legacy = tab.page().locator("option[value=legacy]");
      tab.field("kind").selectOption("SQL Server");
      assertThat(legacy.getAttribute("hidden")).isNull();
      tab.field("kind").selectOption("PostgreSQL");
      assertThat(legacy.getAttribute("hidden")).isNotNull();
      tab.field("route").selectOption("policy:erp-route");
      tab.fill("apiName", "again", "database", plant.database(), "username", DatabaseServer.USER);
      tab.press("Create source");
      tab.sees("h1", "again");
      assertThat(plant.cli().json("connectivity show again").path("url").asText()).isEqualTo(url);

      tab.press("Delete again");
      tab.sees("#unused", "erp-route");
      keepPicture(tab, "unused-route");
      tab.press("Delete erp-route");
      tab.sees("main:not(:has(#unused))", "Sources");
      assertThat(plant.cli().json("connectivity list")).isEmpty();
    }
  }

  private Tab createOntology(Tab tab) {
    tab.page().navigate(admin.url());
    keepPicture(tab, "first-sign-in");
    tab.page().navigate(admin.json("console").path("url").asText());
    tab.press("Continue");
    tab.page().locator(".shell").waitFor();
    tab.page().navigate(admin.url() + "/ontologies");
    keepPicture(tab, "first-ontologies");
    tab.fill("apiName", "工厂-" + database);
    tab.press("Create ontology");
    return tab;
  }

  private static Box installAgent(Tab tab) {
    tab.follow("Register an agent");
    tab.fill("apiName", "site-box");
    tab.press("Register");
    tab.sees(".status", "Waiting for the box");
    List<String> lines = tab.page().locator(".command code").allTextContents();
    assertThat(lines).hasSize(3);
    return new Box(lines.get(1).split(" ")[2]);
  }

  private void connect(Tab tab, Box box) {
    tab.follow("Connect a source");
    tab.fill(
        "apiName", "erp", "host", "127.0.0.1", "port", "" + server.port(), "database", database);
    tab.fill("username", " ", "password", DatabaseServer.PASSWORD);
    tab.field("tls").selectOption("off");
    tab.press("Create source");
    tab.sees(".result", "\"username\" is missing");
    tab.fill("username", DatabaseServer.USER);
    tab.press("Create source");

    tab.sees("h1", "erp");
    tab.press("Test connection");
    tab.sees(".step:has(.bad)", "Allow list");
    keepPicture(tab, "first-test");
    box.agent("allow", "127.0.0.1:" + server.port()).run().succeeded();
    tab.press("Test connection");
    tab.sees("#test", "The connection works");
    assertThat(tab.page().content()).contains("apiName: erp-route\n").doesNotContain("pa55");
  }

  private static void importTable(Tab tab) {
    tab.follow("Explore tables");
    tab.press("public.work_order");
    tab.sees("#table tr:has-text('wo_no')", "Primary key");
    tab.sees("#table tr:has-text('Refers to')", "public.material");
    tab.sees("#table", "There is no preview");
    tab.page().getByLabel("Import public.work_order").check();
    keepPicture(tab, "first-explore");
    tab.press("Create imports");
    tab.sees("h1", "work-order");
    tab.press("Run now");
    tab.sees(".status.good", "2 added");
  }

  private static void makeObjects(Tab tab) {
    tab.page().locator(".facts a[href*='/datasets/']").click();
    tab.sees("#rows", "WO-2");
    tab.follow("Make an object type");
    tab.fill("writeback", "note");
    tab.press("Create object type");
    tab.follow("Explore objects");
    tab.sees("thead", "qtyPlanned");
    tab.sees("tr[data-key=WO-2]", "20");
  }
}
