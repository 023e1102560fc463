package dev.culvert.store.builds;

import static dev.culvert.store.resources.Lineage.Relation.TRIGGERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.access.Caller;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.access.Role;
import dev.culvert.store.access.Scope;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.testing.PostgresServer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jdbi.v3.core.Handle;

/** An empty queue and an ontology, whose builds a test claims and ends in a worker's place. */
final class QueueRig implements AutoCloseable {
  static final Limits LIMITS = Limits.DEFAULTS;
  private static final Database DATABASE = Database.open(PostgresServer.shared().newStoreUrl());
  private static final Caller ADMIN = new Caller("admin", Role.ADMIN, null);

  final Handle handle = DATABASE.openHandle();
  private final Scope scope =
      new Scope(ADMIN, Ontologies.create(handle, ADMIN, UUID.randomUUID().toString()));

  QueueRig() {
    handle.execute("DELETE FROM build");
  }

  /** A step that reads the datasets of those upstream, and may have one of its own. */
  Resource add(ResourceKind kind, String name, Resource... upstream) {
    Resource step = Resources.put(handle, scope, kind, name, Map.of()).resource();
    if (kind.producesDataset()) {
      Resource dataset =
          Resources.put(handle, scope, ResourceKind.DATASET, name, Map.of()).resource();
      handle.execute(
          "INSERT INTO dataset (rid, storage_id) VALUES (?, (SELECT min(id) FROM storage))",
          dataset.rid());

      Lineage.setOutput(handle, step, dataset);
    }
    Map<String, Lineage.Relation> inputs = new HashMap<>();
    for (Resource each : upstream) {
      inputs.put(output(each.rid()), TRIGGERS);
    }
    Lineage.setInputs(handle, step, inputs);
    return step;
  }

  String output(String rid) {
    return Lineage.output(handle, rid).orElseThrow().rid();
  }

  List<Build> refresh(List<Resource> imports) {
    return refresh(imports, () -> false);
  }

  /** Each import joins its last build if it can and should, and is otherwise requested. */
  List<Build> refresh(List<Resource> imports, BooleanSupplier joins) {
    return handle.inTransaction(
        h -> {
          String chain = Refreshes.begin(h, scope.ontologyRid());
          List<Build> builds = new ArrayList<>();
          for (Resource each : imports) {
            builds.add(
                Refreshes.join(h, each.rid())
                    .filter(build -> joins.getAsBoolean())
                    .orElseGet(() -> BuildQueue.request(h, each, Trigger.MANUAL, false, chain)));
          }
          Refreshes.unite(h, builds);
          return builds;
        });
  }

  Optional<Lease> claim() {
    Optional<Lease> lease =
        handle.inTransaction(h -> Claims.next(h, EnumSet.allOf(BuildKind.class), LIMITS));
    lease.ifPresent(each -> each.markReading(handle));
    handle.execute("UPDATE build SET lease_until = 'infinity' WHERE status = 'RUNNING'");
    return lease;
  }

  void commit(Lease lease) {
    Build build = lease.build();
    if (build.kind().target().producesDataset()) {
      String dataset = output(build.targetRid());
      handle.execute("UPDATE dataset SET sequence = sequence + 1 WHERE rid = ?", dataset);
      BuildQueue.queueFollowers(handle, dataset, build.chainId(), build.rid());
    }
    assertThat(lease.succeed(handle, BuildResult.NONE, Progress.NONE)).isTrue();
  }

  /** Returns the build's target. */
  Resource fail(Lease lease) {
    lease.fail(
        handle, new Failure(ErrorCode.TIMEOUT, "it took too long", "Try again."), Progress.NONE);
    return Resources.byRid(handle, lease.build().targetRid()).orElseThrow();
  }

  /** Runs all that can run, of which the named targets fail. Returns the targets in order. */
  List<String> drain(String... failing) {
    List<String> built = new ArrayList<>();
    for (Optional<Lease> next = claim(); next.isPresent(); next = claim()) {
      String target = next.get().build().target();
      built.add(target);
      if (List.of(failing).contains(target)) {
        fail(next.get());
      } else {
        commit(next.get());
      }
    }
    return built;
  }

  /** As if that many minutes had passed. */
  void pass(int minutes) {
    handle.execute(
        "UPDATE build SET queued_at = queued_at - ? * interval '1 min', ended_at = ended_at - ? * interval '1 min'",
        minutes,
        minutes);
  }

  @Override
  public void close() {
    handle.close();
  }
}
