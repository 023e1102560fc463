package dev.culvert.server.freshness;

import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.Trigger;
import dev.culvert.store.connectivity.Import;
import dev.culvert.store.connectivity.Imports;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Tells whether an object type is up to date, and starts what would make it so. */
public final class Refresh {
  /**
   * Where a type stands.
   *
   * @param sourcesReadAt when the import that has gone longest without succeeding last did
   * @param troubles what keeps it stale, upstream first, in words that a reader may see
   */
  public record Standing(boolean stale, @Nullable Instant sourcesReadAt, List<Failure> troubles) {}

  /**
   * What came of asking.
   *
   * @param builds those that this call queued; a step that is under way already needs none
   * @param troubles as in {@link Standing}, before those builds
   */
  public record Started(List<Build> builds, List<Failure> troubles) {}

  private Refresh() {}

  public static Standing standing(Handle handle, String typeRid) {
    Chain chain = ChainReader.read(handle, typeRid, null);
    return new Standing(chain.isStale(), chain.sourcesReadAt().orElse(null), Troubles.of(chain));
  }

  /**
   * Brings a type up to date, without waiting: queues the imports above it that are too old, and
   * the transforms and the sync that lag. It respects a pause, the login lock and the back-off of a
   * failing step. Any number of calls, on any servers, cause one build of each.
   *
   * @param handle in a READ COMMITTED transaction, which should end soon
   * @param maxAge how old an import may be; zero runs them all
   */
  public static Started start(Handle handle, Resource type, Trigger trigger, Duration maxAge) {
    takeTurn(handle, type);
    Chain chain = ChainReader.read(handle, type.rid(), maxAge);
    return new Started(queue(handle, chain.due(chain.now()), trigger), Troubles.of(chain));
  }

  /** The same by the type's own {@code maxAgeSeconds}, for a reader who came at that time. */
  static void startForReader(Handle handle, Resource type, Instant cameAt) {
    takeTurn(handle, type);
    queue(handle, ChainReader.read(handle, type.rid(), null).due(cameAt), Trigger.FRESHNESS);
  }

  /** Whoever comes second sees what the first has queued. Types of one ontology may share steps. */
  private static void takeTurn(Handle handle, Resource type) {
    handle.execute("SET LOCAL idle_in_transaction_session_timeout = '10s'");
    handle.execute(
        "SELECT pg_advisory_xact_lock(hashtext('culvert.freshness'), hashtext(?))",
        type.ontologyRid());
  }

  private static List<Build> queue(Handle handle, List<Step> steps, Trigger trigger) {
    List<Build> builds = new ArrayList<>();
    for (Step step : steps) {
      Resources.byRid(handle, step.rid())
          .flatMap(target -> request(handle, target, trigger))
          .ifPresent(builds::add);
    }
    return builds;
  }

  private static Optional<Build> request(Handle handle, Resource target, Trigger trigger) {
    if (target.kind() != ResourceKind.IMPORT) {
      return Optional.of(BuildQueue.request(handle, target, trigger, false));
    }
    return Imports.requestAutomatically(handle, Import.of(target), trigger)
            instanceof Imports.Answer.Queued queued
        ? Optional.of(queued.build())
        : Optional.empty();
  }
}
