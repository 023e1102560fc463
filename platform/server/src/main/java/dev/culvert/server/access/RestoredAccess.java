package dev.culvert.server.access;

import static java.util.Objects.requireNonNull;

import dev.culvert.server.agents.Agents;
import dev.culvert.server.nodes.NodeRoutes;
import dev.culvert.server.streams.PublishKeys;
import dev.culvert.store.access.ApiTokens;
import dev.culvert.store.access.Audit;
import dev.culvert.store.access.Caller;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.access.Scope;
import dev.culvert.store.access.Suspensions;
import dev.culvert.store.access.Suspensions.Suspended;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The admin's review of the credentials that a restore brought back. */
public final class RestoredAccess {
  private final Database database;

  /** What works again, and what never will. */
  public record Confirmed(List<Suspended> confirmed, List<Suspended> revoked) {}

  public RestoredAccess(Database database) {
    this.database = database;
  }

  /** All of it, or what touches one ontology. */
  public List<Suspended> list(@Nullable String ontologyRid) {
    return database.query(handle -> Suspensions.list(handle, ontologyRid));
  }

  /** It is one transaction, so what is revoked never works, and a mistyped rid changes nothing. */
  public Confirmed confirm(Caller admin, List<String> revoke) {
    return database.inTransaction(
        handle -> {
          Suspensions.lock(handle);
          Map<String, Suspended> rest = new LinkedHashMap<>();
          Suspensions.list(handle, null).forEach(each -> rest.put(each.rid(), each));
          List<Suspended> revoked = revoke.stream().distinct().map(rid -> take(rest, rid)).toList();
          revoked.forEach(each -> revoke(handle, admin, each));
          for (Suspended each : rest.values()) {
            String ontologyRid =
                each.ontology() == null ? null : scope(handle, admin, each).ontologyRid();
            Audit.record(
                handle, ontologyRid, admin.tokenRid(), "access.confirm", each.rid(), each.name());
          }
          Suspensions.liftAll(handle);
          return new Confirmed(List.copyOf(rest.values()), revoked);
        });
  }

  private static Suspended take(Map<String, Suspended> suspended, String rid) {
    Suspended found = suspended.remove(rid);
    if (found == null) {
      throw new CulvertException(
          ErrorCode.NOT_FOUND,
          "\"" + rid + "\" is not suspended, so nothing was revoked or confirmed",
          "Take the rid from: culvert restored list");
    }
    return found;
  }

  private static void revoke(Handle handle, Caller admin, Suspended credential) {
    String rid = credential.rid();
    switch (credential.kind()) {
      case TOKEN -> ApiTokens.revoke(handle, scope(handle, admin, credential), rid);
      case PUBLISH_KEY -> PublishKeys.revoke(handle, scope(handle, admin, credential), rid);
      case AGENT -> Agents.revoke(handle, scope(handle, admin, credential), rid);
      case RELAY -> NodeRoutes.revoke(handle, admin, rid);
    }
  }

  private static Scope scope(Handle handle, Caller admin, Suspended credential) {
    return Ontologies.enter(handle, admin, requireNonNull(credential.ontology()));
  }
}
