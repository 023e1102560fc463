package dev.culvert.packaging.datasets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.RESTCatalog;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The catalog as Iceberg's own client meets it. Spark and Trino both go through that client. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class IcebergCatalogTest {
  private static final String ROOT = "/api/v1/iceberg";
  private static final List<String> NAMES = List.of("work-orders", "Lager.Süd_2", "工单", "tables");

  private final Plant plant = Plant.direct();
  private final Namespace own = Namespace.of(plant.cli().ontology());
  private final TableIdentifier orders = TableIdentifier.of(own, "work-orders");
  private final List<RESTCatalog> opened = new ArrayList<>();
  private final RESTCatalog catalog = open(plant.cli(), Map.of());

  @BeforeAll
  void build() {
    plant.sql("CREATE TABLE t AS SELECT 1 AS id, 'a' AS name");
    NAMES.forEach(name -> plant.load(name, "SELECT * FROM t"));
    plant.define("never-built", "SELECT * FROM t");
  }

  @AfterAll
  void close() throws IOException {
    for (RESTCatalog each : opened) {
      each.close();
    }
    plant.close();
  }

  private RESTCatalog open(Client user, Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(more);
    properties.put("uri", user.url() + ROOT);
    properties.put("token", user.token());
    // It holds no file, so all that these tests see has come from the catalog.
    properties.put("io-impl", InMemoryFileIO.class.getName());
    RESTCatalog client = new RESTCatalog();
    client.initialize("culvert", properties);
    opened.add(client);
    return client;
  }

  private static String location(Table table) {
    return ((BaseTable) table).operations().current().metadataFileLocation();
  }

  private String shownLocation(String name) {
    return plant.cli().json("datasets show", name).path("metadataLocation").asText();
  }

  @Test
  void eachBuiltDatasetIsATableOfItsOntology() {
    Map<String, String> choosy =
        Map.of("rest-page-size", "1", "snapshot-loading-mode", "refs", "warehouse", "any");
    for (RESTCatalog client : List.of(catalog, open(plant.cli(), choosy))) {
      assertThat(client.listNamespaces()).containsExactly(own);
      assertThat(client.listNamespaces(own)).isEmpty();
      assertThat(client.namespaceExists(own)).isTrue();
      assertThat(client.loadNamespaceMetadata(own)).isEmpty();
      assertThat(client.listViews(own)).isEmpty();
      assertThat(client.listTables(own))
          .extracting(TableIdentifier::name)
          .containsExactlyInAnyOrderElementsOf(NAMES);
      for (TableIdentifier name : client.listTables(own)) {
        assertThat(client.tableExists(name)).isTrue();
        assertThat(client.viewExists(name)).isFalse();
        assertThatThrownBy(() -> client.loadView(name)).isInstanceOf(NoSuchViewException.class);
        Table table = client.loadTable(name);
        assertThat(location(table)).isEqualTo(shownLocation(name.name()));
        assertThat(table.schema().findField("name").type()).hasToString("string");
        assertThat(table.snapshots()).containsExactly(table.currentSnapshot());
      }
    }
    assertThat(catalog.loadTable(TableIdentifier.of(own.level(0), "work-orders", "files")).name())
        .endsWith("work-orders.files");
  }

  @Test
  void aLoadedTableRefreshesToTheLatestTransaction() {
    Table table = catalog.loadTable(orders);
    String before = location(table);
    plant.sql("INSERT INTO t VALUES (2, 'b')");
    plant.execute("work-orders");
    table.refresh();
    assertThat(location(table)).isEqualTo(shownLocation("work-orders")).isNotEqualTo(before);
  }

  @Test
  void whatIsAbsentIsNamedWithTheNextStep() {
    Map.of("work-order", "work-orders", "never-built", "Run its producer", "a/b %", "datasets list")
        .forEach(
            (name, advice) -> {
              TableIdentifier absent = TableIdentifier.of(own, name);
              assertThat(catalog.tableExists(absent)).isFalse();
              assertThatThrownBy(() -> catalog.loadTable(absent))
                  .isInstanceOf(NoSuchTableException.class)
                  .hasMessageContaining(advice);
            });
  }

  @Test
  void anotherOntologyIsNotFoundButTheAdminSeesAll() {
    Client other = Platform.shared().newOntology();
    RESTCatalog stranger = open(other, Map.of());
    assertThat(stranger.listNamespaces()).containsExactly(Namespace.of(other.ontology()));
    assertThat(stranger.namespaceExists(own)).isFalse();
    assertThat(stranger.tableExists(orders)).isFalse();
    assertThatThrownBy(() -> stranger.loadTable(orders)).isInstanceOf(NoSuchTableException.class);
    String rid = plant.cli().json("datasets show work-orders").path("rid").asText();
    assertThat(stranger.tableExists(TableIdentifier.of(other.ontology(), rid))).isFalse();
    for (ThrowingCallable look :
        List.<ThrowingCallable>of(
            () -> stranger.listTables(own),
            () -> stranger.listNamespaces(own),
            () -> stranger.loadNamespaceMetadata(own))) {
      assertThatThrownBy(look).isInstanceOf(NoSuchNamespaceException.class);
    }

    RESTCatalog admin = open(plant.admin(), Map.of());
    assertThat(admin.listNamespaces()).contains(own, Namespace.of(other.ontology()));
    assertThat(location(admin.loadTable(orders))).isEqualTo(shownLocation("work-orders"));
  }

  @Test
  void itTakesADevelopersTokenForAsLongAsThatLasts() {
    for (String role : List.of("reader", "editor")) {
      assertThatThrownBy(() -> open(Platform.shared().member(own.level(0), role), Map.of()))
          .isInstanceOf(ForbiddenException.class)
          .hasMessageContaining("needs the developer role");
    }
    JsonNode issued = plant.admin().json("tokens create --role developer");
    RESTCatalog client =
        open(new Client(plant.cli().url(), issued.path("token").asText(), ""), Map.of());
    Table table = client.loadTable(orders);
    plant.admin().json("tokens revoke", issued.path("rid").asText());
    assertThatThrownBy(table::refresh).isInstanceOf(NotAuthorizedException.class);
  }

  @Test
  void everyWriteIsRefusedEvenToTheAdmin() {
    RESTCatalog admin = open(plant.admin(), Map.of());
    Table table = admin.loadTable(orders);
    TableIdentifier fresh = TableIdentifier.of(own, "fresh");
    var metadata = ((BaseTable) table).operations().current();
    List<ThrowingCallable> writes =
        List.of(
            () -> admin.createNamespace(Namespace.of("fresh")),
            () -> admin.setProperties(own, new HashMap<>(Map.of("a", "b"))),
            () -> admin.dropNamespace(own),
            () -> admin.createTable(fresh, table.schema()),
            () -> admin.registerTable(fresh, location(table)),
            () -> admin.renameTable(orders, fresh),
            () -> admin.dropTable(orders, false),
            () -> admin.dropTable(orders, true),
            () -> table.updateProperties().set("a", "b").commit(),
            () ->
                admin.commitTransaction(
                    TableCommit.create(orders, metadata, metadata.updateLocation("/elsewhere"))),
            () ->
                admin
                    .buildView(fresh)
                    .withSchema(table.schema())
                    .withDefaultNamespace(own)
                    .withQuery("spark", "SELECT 1")
                    .create());
    assertThat(writes)
        .allSatisfy(
            write ->
                assertThatThrownBy(write)
                    .isInstanceOf(ForbiddenException.class)
                    .hasMessageContaining("catalog is read-only"));
    assertThat(shownLocation("work-orders")).isEqualTo(location(table));
  }

  @Test
  void aTableComesWithoutSettingsOrCredentials() {
    String path = ROOT + "/v1/namespaces/" + own + "/tables/work-orders";
    assertThat(Client.parse(plant.cli().http("GET", path).body()).fieldNames())
        .toIterable()
        .containsExactly("metadata-location", "metadata");
    assertThat(plant.cli().http("HEAD", path).statusCode()).isEqualTo(204);
    for (String absent : List.of(path + "/credentials", ROOT + "/v1/oauth/tokens")) {
      HttpResponse<String> reply = plant.cli().http("GET", absent);
      JsonNode error = Client.parse(reply.body()).path("error");
      assertThat(error.fieldNames()).toIterable().containsExactly("message", "type", "code");
      assertThat(error.path("code").intValue()).isEqualTo(reply.statusCode()).isEqualTo(404);
    }
  }
}
