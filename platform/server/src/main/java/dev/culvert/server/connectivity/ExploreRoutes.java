package dev.culvert.server.connectivity;

import static dev.culvert.store.access.Role.DEVELOPER;

import dev.culvert.proto.v1.WireTableDetail;
import dev.culvert.server.api.Api;
import dev.culvert.server.api.Call;
import dev.culvert.store.connectivity.Connection;
import dev.culvert.store.connectivity.Connections;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.List;

/** Shows what a source holds, and makes imports of its tables. */
public final class ExploreRoutes {
  private static final String ONE = "/connections/{connection}";
  private static final int MAX_PREVIEW_ROWS = 1000;

  /** A table or view in a listing. */
  record Table(String schema, String name, String kind) {}

  /** Tables, each as SCHEMA.NAME, or several in one entry with commas between. */
  record Selection(List<String> tables) {}

  private final Database database;
  private final SourceClient sources;

  public ExploreRoutes(Database database, SourceClient sources) {
    this.database = database;
    this.sources = sources;
  }

  public void addTo(Api api) {
    api.get(ONE + "/tables", DEVELOPER, "List a source's tables and views")
        .query("search")
        .returnsList(Table.class, this::list);
    api.get(ONE + "/tables/{table}", DEVELOPER, "Show a table's columns, keys and first rows")
        .query("previewRows")
        .returns(TableDetail.class, this::show);
    api.post(ONE + "/table-imports", DEVELOPER, "Create a SNAPSHOT import of each table")
        .query("dryRun")
        .accepts(Selection.class)
        .returnsList(Entry.OfImport.class, this::createImports);
  }

  private List<Table> list(Call call) {
    return sources.tables(connection(call), call.query("search").orElse("")).stream()
        .map(table -> new Table(table.getSchema(), table.getName(), table.getKind()))
        .toList();
  }

  private TableDetail show(Call call) {
    Connection connection = connection(call);
    int rows = (int) call.number("previewRows", 0, 1, MAX_PREVIEW_ROWS);
    if (rows > 0 && !connection.egress().definition().direct()) {
      throw new CulvertException(
          ErrorCode.FORBIDDEN,
          connection.resource().described()
              + " is behind an agent, and rows leave such a site only through an import",
          "Leave out --preview to see the columns and keys, or define an import.");
    }
    List<WireTableDetail> found = sources.details(connection, call.path("table"), rows);
    if (found.size() != 1) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          call.path("table") + " names more than one table",
          "Name one. A name that holds a comma is written in double quotes.");
    }
    return TableDetail.of(found.get(0), rows > 0);
  }

  private List<Entry.OfImport> createImports(Call call) {
    Connection connection = connection(call);
    String names = String.join(",", call.body(Selection.class).tables());
    List<WireTableDetail> tables = sources.details(connection, names, 0);
    return database.inTransaction(
        call.flag("dryRun"),
        handle -> new TableImports(handle, call.scope(), connection).create(tables));
  }

  private Connection connection(Call call) {
    return database.query(handle -> Connections.get(handle, call.scope(), call.path("connection")));
  }
}
