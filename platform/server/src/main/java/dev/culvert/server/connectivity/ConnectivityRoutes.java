package dev.culvert.server.connectivity;

import static dev.culvert.store.access.Role.DEVELOPER;
import static java.util.stream.Collectors.joining;

import dev.culvert.server.api.Api;
import dev.culvert.server.api.Call;
import dev.culvert.store.access.Scope;
import dev.culvert.store.connectivity.EgressDefinition;
import dev.culvert.store.connectivity.EgressPolicies;
import dev.culvert.store.connectivity.EgressPolicy;
import dev.culvert.store.connectivity.Imports;
import dev.culvert.store.connectivity.Saved;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Spelling;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Puts egress policies, and lists, shows and deletes them with connections and imports. */
public final class ConnectivityRoutes {
  private static final List<ResourceKind> KINDS =
      List.of(ResourceKind.EGRESS, ResourceKind.CONNECTION, ResourceKind.IMPORT);

  private final Database database;

  public ConnectivityRoutes(Database database) {
    this.database = database;
  }

  public void addTo(Api api) {
    api.post("/egress-policies", DEVELOPER, "Put an egress policy")
        .query("dryRun")
        .accepts(EgressDefinition.class)
        .returns(Entry.OfEgress.class, this::putEgress);
    api.get("/connectivity", DEVELOPER, "List egress policies, connections and imports")
        .returnsList(Entry.class, this::list);
    api.get("/connectivity/{resource}", DEVELOPER, "Show an egress policy, connection or import")
        .returns(Entry.class, this::show);
    api.delete(
            "/connectivity/{resource}", DEVELOPER, "Delete an egress policy, connection or import")
        .returns(Entry.class, this::delete);
  }

  private Entry.OfEgress putEgress(Call call) {
    EgressDefinition given = call.body(EgressDefinition.class);
    EgressDefinition definition =
        given.withHost(SourceClient.target(given.host(), given.port()).host());
    Saved<EgressPolicy> saved =
        database.inTransaction(
            call.flag("dryRun"), handle -> EgressPolicies.put(handle, call.scope(), definition));
    return Entry.ofEgress(saved.value().resource(), saved.warnings());
  }

  private List<Entry> list(Call call) {
    return database.query(
        handle -> all(handle, call.scope()).stream().map(each -> Entry.of(handle, each)).toList());
  }

  private Entry show(Call call) {
    return database.query(
        handle -> Entry.of(handle, find(handle, call.scope(), call.path("resource"))));
  }

  private Entry delete(Call call) {
    Scope scope = call.scope();
    return database.inTransaction(
        handle -> {
          Resources.lock(handle, scope.ontologyRid());
          Resource resource = find(handle, scope, call.path("resource"));
          Entry last = Entry.of(handle, resource);
          switch (resource.kind()) {
            case EGRESS -> EgressPolicies.delete(handle, scope, resource);
            case IMPORT -> Imports.delete(handle, scope, resource);
            default -> Resources.delete(handle, scope, resource);
          }
          return last;
        });
  }

  /** A name will do where only one of the three kinds has it. */
  private static Resource find(Handle handle, Scope scope, String reference) {
    List<Resource> found =
        KINDS.stream()
            .flatMap(kind -> Resources.find(handle, scope.ontologyRid(), kind, reference).stream())
            .toList();
    if (found.size() > 1) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "more than one thing is named \"" + reference + "\"",
          found.stream()
              .map(each -> each.rid() + " (" + each.kind().noun() + ")")
              .collect(joining(" or ", "Give the rid: ", "")));
    }
    if (found.isEmpty()) {
      List<String> names = all(handle, scope).stream().map(Resource::apiName).toList();
      throw new CulvertException(
          ErrorCode.NOT_FOUND,
          "there is no egress policy, connection or import \"%s\" in the ontology \"%s\""
              .formatted(reference, scope.ontology().apiName()),
          Spelling.suggestion(reference, names)
              + "See what there is: culvert connectivity list, or connectivity agent list");
    }
    return found.get(0);
  }

  private static List<Resource> all(Handle handle, Scope scope) {
    return KINDS.stream()
        .flatMap(kind -> Resources.list(handle, scope.ontologyRid(), kind).stream())
        .toList();
  }
}
