package dev.culvert.store.connectivity;

import static java.util.stream.Collectors.toMap;

import dev.culvert.store.access.Role;
import dev.culvert.store.access.Scope;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Lineage.Relation;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** The stored egress policies. A direct one reaches into the platform's own network. */
public final class EgressPolicies {
  private EgressPolicies() {}

  /** The host must be in its canonical spelling, since hosts are compared as text. */
  public static Saved<EgressPolicy> put(Handle handle, Scope scope, EgressDefinition given) {
    Resources.lock(handle, scope.ontologyRid());
    requireAdminIfDirect(scope, given);
    List<Connection> connections = new ArrayList<>();
    Resources.find(handle, scope.ontologyRid(), ResourceKind.EGRESS, given.apiName())
        .ifPresent(
            before -> {
              requireAdminIfDirect(scope, before.definition(EgressDefinition.class));
              connections.addAll(connections(handle, before));
            });

    List<Resource> agents =
        given.agents().stream()
            .map(agent -> Resources.get(handle, scope, ResourceKind.AGENT, agent))
            .distinct()
            .toList();
    EgressDefinition definition = given.withAgents(agents.stream().map(Resource::apiName).toList());
    Resource resource =
        Resources.put(handle, scope, ResourceKind.EGRESS, given.apiName(), definition).resource();
    Lineage.setInputs(
        handle, resource, agents.stream().collect(toMap(Resource::rid, any -> Relation.USED_BY)));

    List<String> warnings = new ArrayList<>();
    for (Connection before : connections) {
      Connection after = Connections.load(handle, before.resource());

      Connections.clearPasswordIfMoved(handle, scope, before, after).ifPresent(warnings::add);
    }
    return new Saved<>(load(handle, resource), warnings);
  }

  /** A warning for each of the policy's connections whose URL leads elsewhere. */
  public static List<String> mismatches(Handle handle, Resource policy) {
    return connections(handle, policy).stream()
        .flatMap(connection -> connection.mismatch().stream())
        .map(each -> each.message() + ". " + each.hint())
        .toList();
  }

  private static List<Connection> connections(Handle handle, Resource policy) {
    return Lineage.users(handle, policy.rid()).stream()
        .filter(user -> user.kind() == ResourceKind.CONNECTION)
        .map(user -> Connections.load(handle, user))
        .toList();
  }

  public static EgressPolicy load(Handle handle, Resource resource) {
    EgressDefinition definition = resource.definition(EgressDefinition.class);
    Map<String, String> rids =
        Resources.list(handle, resource.ontologyRid(), ResourceKind.AGENT).stream()
            .collect(toMap(Resource::apiName, Resource::rid));
    return new EgressPolicy(
        resource, definition, definition.agents().stream().map(rids::get).toList());
  }

  /** Call it with the ontology's definitions locked, so that the policy is as it was read. */
  public static void delete(Handle handle, Scope scope, Resource policy) {
    requireAdminIfDirect(scope, policy.definition(EgressDefinition.class));
    Resources.delete(handle, scope, policy);
  }

  private static void requireAdminIfDirect(Scope scope, EgressDefinition definition) {
    if (definition.direct()) {
      scope
          .caller()
          .require(
              Role.ADMIN,
              "managing \"" + definition.apiName() + "\", a direct egress policy (no agents),");
    }
  }
}
