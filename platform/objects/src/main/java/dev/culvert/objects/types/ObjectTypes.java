package dev.culvert.objects.types;

import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.streams.Streams;
import dev.culvert.store.types.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Defines and deletes object types. */
public final class ObjectTypes {
  /** A dataset's columns, by its rid. It has none before its first transaction. */
  public interface Columns {
    Optional<List<Column>> of(String datasetRid);
  }

  /**
   * What a put did.
   *
   * @param sync null if the objects follow this definition already
   */
  public record Put(Resource resource, @Nullable Build sync, List<String> warnings) {}

  private final TypeStates states;
  private final Columns columns;

  public ObjectTypes(TypeStates states, Columns columns) {
    this.states = states;
    this.columns = columns;
  }

  public Put put(Handle handle, Scope scope, ObjectTypeDefinition given) {
    Resources.lock(handle, scope.ontologyRid());
    Optional<ObjectTypeDefinition> before =
        Resources.find(handle, scope.ontologyRid(), ResourceKind.OBJECT_TYPE, given.apiName())
            .map(resource -> resource.definition(ObjectTypeDefinition.class));
    List<String> warnings = new ArrayList<>();
    List<Datasource> sources = given.sources();
    if (given.datasources() == null) {
      sources = before.map(ObjectTypeDefinition::sources).orElse(List.of());
      warnings.add(
          sources.isEmpty()
              ? "The type has no datasources, so it gets no objects."
              : "No datasources were given, so the present ones are kept; [] removes them.");
    }
    List<Resource> inputs =
        sources.stream()
            .map(each -> Resources.get(handle, scope, each.kind(), each.name()))
            .toList();
    List<Datasource> named = new ArrayList<>();
    for (int i = 0; i < sources.size(); i++) {
      named.add(sources.get(i).named(inputs.get(i).apiName()));
    }
    ObjectTypeDefinition type = given.with(named);
    DefinitionRules.check(type);
    Layout.of(0, type, inputs.stream().map(Resource::rid).toList(), null).derivations();
    Map<String, Lineage.Relation> links = new HashMap<>();
    for (int i = 0; i < named.size(); i++) {
      links.put(inputs.get(i).rid(), check(handle, type, named.get(i), inputs.get(i), warnings));
    }
    before.ifPresent(earlier -> warnOfLostEdits(earlier, type, warnings));

    Resources.Put put =
        Resources.put(handle, scope, ResourceKind.OBJECT_TYPE, type.apiName(), type);
    Resource resource = put.resource();
    Lineage.setInputs(handle, resource, links);
    if (put.before().isEmpty()) {
      handle.execute("INSERT INTO object_type (rid) VALUES (?)", resource.rid());
    }
    Layout layout = states.get(handle, resource.rid()).layout();
    boolean synced = layout != null && layout.version() == resource.version();
    return new Put(
        resource,
        synced ? null : BuildQueue.request(handle, resource, Trigger.DEFINITION, false),
        warnings);
  }

  /** Leaves the type's tables, which may be in use, for {@code Upkeep} to drop. */
  public static void delete(Handle handle, Scope scope, Resource type) {
    Resources.delete(handle, scope, type);
    BuildQueue.cancelAll(handle, type.rid());
    Notifications.send(handle, type.rid());
  }

  /** The layout that a sync of the type's present definition gives its objects. */
  public static Layout layoutFor(Handle handle, Resource type, @Nullable Layout present) {
    if (present != null && present.version() == type.version()) {
      return present;
    }
    ObjectTypeDefinition definition = type.definition(ObjectTypeDefinition.class);
    List<String> rids =
        definition.sources().stream()
            .map(each -> Resources.find(handle, type.ontologyRid(), each.kind(), each.name()))
            .map(found -> found.orElseThrow().rid())
            .toList();
    return Layout.of(type.version(), definition, rids, present);
  }

  private Lineage.Relation check(
      Handle handle,
      ObjectTypeDefinition type,
      Datasource source,
      Resource input,
      List<String> warnings) {
    if (source instanceof Datasource.FromStream) {
      DefinitionRules.checkStreamKey(type, source, Streams.of(handle, input).key());
      return Lineage.Relation.USED_BY;
    }
    columns
        .of(input.rid())
        .ifPresentOrElse(
            known -> DefinitionRules.checkColumns(source, known, ErrorCode.INVALID_DEFINITION),
            () ->
                warnings.add(
                    "The %s has not been built yet, so its columns are checked when it is."
                        .formatted(source.described())));
    return Lineage.Relation.TRIGGERS;
  }

  private static void warnOfLostEdits(
      ObjectTypeDefinition before, ObjectTypeDefinition after, List<String> warnings) {
    before
        .properties()
        .forEach(
            (name, property) -> {
              Property now = after.properties().get(name);
              if (property.writeback() && (now == null || !now.writeback())) {
                warnings.add(
                    "\"%s\" is no longer a writeback property, so the sync drops its edits."
                        .formatted(name));
              }
            });
  }
}
