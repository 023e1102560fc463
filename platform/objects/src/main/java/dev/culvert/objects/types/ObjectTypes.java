package dev.culvert.objects.types;

import dev.culvert.store.access.Scope;
import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Loss;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.streams.Streams;
import dev.culvert.store.types.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
   * @param renamed the earlier names of the properties that it renamed
   * @param losses for the caller to {@link Loss#check}
   */
  public record Put(
      Resource resource,
      Optional<ObjectTypeDefinition> before,
      Set<String> renamed,
      @Nullable Build sync,
      List<String> warnings,
      List<Loss> losses) {}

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
    Map<String, String> newNames = before.map(given::renamesSince).orElse(Map.of());
    List<Datasource> sources = given.sources();
    if (given.datasources() == null) {
      sources =
          before.map(ObjectTypeDefinition::sources).orElse(List.of()).stream()
              .map(source -> renamed(source, newNames))
              .toList();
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
      named.add(sources.get(i).with(inputs.get(i).apiName(), sources.get(i).propertyMapping()));
    }
    ObjectTypeDefinition type = given.with(named);
    DefinitionRules.check(type);
    TypeLayout.of(0, type, inputs.stream().map(Resource::rid).toList(), List.of()).derivations();
    Map<String, Lineage.Relation> links = new HashMap<>();
    for (int i = 0; i < named.size(); i++) {
      links.put(inputs.get(i).rid(), check(handle, type, named.get(i), inputs.get(i), warnings));
    }
    before.ifPresent(earlier -> warnOfUnknownNames(earlier, type, warnings));

    Resources.Put put =
        Resources.put(handle, scope, ResourceKind.OBJECT_TYPE, type.apiName(), type);
    Resource resource = put.resource();
    Lineage.setInputs(handle, resource, links);
    if (put.before().isEmpty()) {
      handle.execute("INSERT INTO object_type (rid) VALUES (?)", resource.rid());
    }
    if (!newNames.isEmpty()) {
      Redefinitions.recordRenames(handle, resource, newNames);
    }
    TypeState state = states.get(handle, resource.rid());
    TypeLayout layout = state.layout();
    boolean synced = layout != null && layout.version() == resource.version();
    return new Put(
        resource,
        before,
        newNames.keySet(),
        synced ? null : BuildQueue.request(handle, resource, Trigger.DEFINITION, false),
        warnings,
        synced ? List.of() : losses(handle, scope, resource, state));
  }

  /** What a delete would destroy, for the caller to {@link Loss#check}. */
  public static List<Loss> lossesOfDelete(Handle handle, Resource type, TypeState state) {
    return ObjectLosses.find(handle, type, state, null);
  }

  /** Leaves the type's tables, which may be in use, for {@code Upkeep} to drop. */
  public static void delete(Handle handle, Scope scope, Resource type) {
    Resources.delete(handle, scope, type);
    BuildQueue.cancelAll(handle, type.rid());
    Notifications.send(handle, type.rid());
  }

  /** The layout that a sync of the type's present definition gives its objects. */
  public static TypeLayout layoutFor(Handle handle, Resource type, @Nullable TypeLayout present) {
    if (present != null && present.version() == type.version()) {
      return present;
    }
    ObjectTypeDefinition definition = type.definition(ObjectTypeDefinition.class);
    List<String> rids =
        definition.sources().stream()
            .map(each -> Resources.find(handle, type.ontologyRid(), each.kind(), each.name()))
            .map(found -> found.orElseThrow().rid())
            .toList();
    List<String> slots =
        present == null ? List.of() : Redefinitions.slotNames(handle, type, present);
    return TypeLayout.of(type.version(), definition, rids, slots);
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

  private static Datasource renamed(Datasource source, Map<String, String> newNames) {
    Map<String, String> mapping = new LinkedHashMap<>();
    source
        .propertyMapping()
        .forEach((name, field) -> mapping.put(newNames.getOrDefault(name, name), field));
    return source.with(source.name(), mapping);
  }

  private static void warnOfUnknownNames(
      ObjectTypeDefinition before, ObjectTypeDefinition after, List<String> warnings) {
    Set<String> known = before.properties().keySet();
    after
        .properties()
        .forEach(
            (name, property) -> {
              String old = property.renamedFrom();
              if (old != null && !known.contains(old) && !known.contains(name)) {
                warnings.add(
                    "The type had no property \"%s\", so \"%s\" is a new one."
                        .formatted(old, name));
              }
            });
  }

  /** What the sync of the type's definition will destroy, unless that has been accepted already. */
  private static List<Loss> losses(Handle handle, Scope scope, Resource type, TypeState state) {
    if (Redefinitions.isForced(handle, type)) {
      return List.of();
    }
    List<Loss> losses =
        ObjectLosses.find(handle, type, state, layoutFor(handle, type, state.layout()));
    if (scope.force() && !losses.isEmpty()) {
      Redefinitions.recordForce(handle, type);
    }
    return losses;
  }
}
