package dev.culvert.server.datasets;

import static dev.culvert.store.access.Role.DEVELOPER;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.server.api.Api;
import dev.culvert.server.api.Call;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.List;
import java.util.Map;

/**
 * The read-only part of Iceberg's REST catalog. An ontology is a namespace, and a dataset that has
 * been built is a table. It says where the files are, and never how to get at them.
 */
public final class IcebergRoutes {
  private static final String NAMESPACE = "/namespaces/{ontology}";
  private static final String TABLE = NAMESPACE + "/tables/{dataset}";

  private final Database database;
  private final DatasetCatalog catalog;
  private final Datasets datasets;

  record Config(
      Map<String, String> defaults, Map<String, String> overrides, List<String> endpoints) {}

  record Namespaces(List<List<String>> namespaces) {}

  record Namespace(List<String> namespace, Map<String, String> properties) {}

  record Identifier(List<String> namespace, String name) {}

  record Identifiers(List<Identifier> identifiers) {}

  record Table(
      @JsonProperty("metadata-location") String metadataLocation, @JsonRawValue String metadata) {}

  public IcebergRoutes(Database database, DatasetCatalog catalog, Datasets datasets) {
    this.database = database;
    this.catalog = catalog;
    this.datasets = datasets;
  }

  public void addTo(Api root) {
    Api api = root.iceberg();
    int first = api.routes().size();
    addReads(api);
    addWrites(api);
    // A client gives up by itself on what is not listed. The writes are listed so that it shows
    // our reason, and knows that it may delete the files that it wrote for the commit.
    List<String> endpoints =
        api.routes().stream()
            .skip(first)
            .map(route -> route.method() + " " + asInTheSpecification(route.path()))
            .toList();
    // Older clients ignore that list, and would post reports and exchange the token.
    Map<String, String> defaults =
        Map.of("rest-metrics-reporting-enabled", "false", "token-refresh-enabled", "false");
    api.get("/config", DEVELOPER, "Configure an Iceberg client")
        .query("warehouse")
        .returns(Config.class, call -> new Config(defaults, Map.of(), endpoints));
  }

  /** The protocol lets a server ignore paging, and answer with the whole listing. */
  private void addReads(Api api) {
    api.get("/namespaces", DEVELOPER, "List ontologies as Iceberg namespaces")
        .query("parent", "pageToken", "pageSize")
        .returns(Namespaces.class, this::namespaces);
    api.get(NAMESPACE, DEVELOPER, "Show an ontology as an Iceberg namespace")
        .returns(Namespace.class, call -> new Namespace(namespace(call), Map.of()));
    api.head(NAMESPACE, DEVELOPER, "Check that an Iceberg namespace exists").confirms(Call::scope);
    api.get(NAMESPACE + "/tables", DEVELOPER, "List built datasets as Iceberg tables")
        .query("pageToken", "pageSize")
        .returns(Identifiers.class, this::tables);
    api.get(TABLE, DEVELOPER, "Load a dataset's latest transaction as an Iceberg table")
        .query("snapshots", "referenced-by")
        .returns(Table.class, call -> table(latest(call)));
    api.head(TABLE, DEVELOPER, "Check that an Iceberg table exists").confirms(this::latest);
    api.get(NAMESPACE + "/views", DEVELOPER, "List Iceberg views, of which there are none")
        .query("pageToken", "pageSize")
        .returns(Identifiers.class, call -> new Identifiers(List.of()));
  }

  private static void addWrites(Api api) {
    String summary = "Write through the Iceberg catalog, which is refused";
    for (String path :
        List.of(
            "/namespaces",
            NAMESPACE + "/properties",
            NAMESPACE + "/tables",
            NAMESPACE + "/register",
            NAMESPACE + "/views",
            TABLE,
            "/tables/rename",
            "/transactions/commit")) {
      api.post(path, DEVELOPER, summary).refuses(IcebergRoutes::readOnly);
    }
    api.delete(NAMESPACE, DEVELOPER, summary).refuses(IcebergRoutes::readOnly);
    api.delete(TABLE, DEVELOPER, summary).query("purgeRequested").refuses(IcebergRoutes::readOnly);
  }

  private static String asInTheSpecification(String path) {
    return path.replace("/iceberg/v1", "/v1/{prefix}")
        .replace("{ontology}", "{namespace}")
        .replace("{dataset}", "{table}");
  }

  private Namespaces namespaces(Call call) {
    String parent = call.query("parent").orElse("");
    if (!parent.isEmpty()) {
      database.query(handle -> Ontologies.enter(handle, call.caller(), parent));
      return new Namespaces(List.of());
    }
    return new Namespaces(
        database.query(handle -> Ontologies.list(handle, call.caller())).stream()
            .map(ontology -> List.of(ontology.apiName()))
            .toList());
  }

  private Identifiers tables(Call call) {
    return new Identifiers(
        catalog.list(call.scope()).stream()
            .filter(dataset -> dataset.transactionRid() != null)
            .map(dataset -> new Identifier(namespace(call), dataset.apiName()))
            .toList());
  }

  private Transaction latest(Call call) {
    return catalog.transaction(call.scope(), call.path("dataset"), null);
  }

  private Table table(Transaction at) {
    return new Table(datasets.metadataLocation(at), datasets.metadata(at));
  }

  private static List<String> namespace(Call call) {
    return List.of(call.scope().ontology().apiName());
  }

  private static CulvertException readOnly() {
    return new CulvertException(
        ErrorCode.FORBIDDEN,
        "Culvert's catalog is read-only: a dataset is written by its import, transform or stream",
        "Write your results to another catalog.");
  }
}
