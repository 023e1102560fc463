package dev.culvert.store.builds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RefreshesTest {
  private final QueueRig rig = new QueueRig();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void whatDependsOnAFailureWaitsForItsRetryAndTheRestGoesOn() {
    Resource heads = rig.add(ResourceKind.IMPORT, "heads");
    Resource lines = rig.add(ResourceKind.IMPORT, "lines");
    Resource order =
        rig.add(
            ResourceKind.OBJECT_TYPE,
            "Order",
            heads,
            rig.add(ResourceKind.TRANSFORM, "totals", lines));
    rig.add(ResourceKind.OBJECT_TYPE, "Head", heads);
    rig.refresh(List.of(heads, lines));

    assertThat(rig.drain("lines")).containsExactly("heads", "lines", "Head");
    Build held = Builds.inFlight(rig.handle, order.rid()).get(0);
    assertThat(Refreshes.failuresHolding(rig.handle, held))
        .map(Build::target)
        .containsExactly("lines");

    BuildQueue.request(rig.handle, lines, Trigger.MANUAL, false);
    assertThat(Refreshes.failuresHolding(rig.handle, held)).isEmpty();
    assertThat(rig.drain()).containsExactly("lines", "totals", "Order");
  }

  @Test
  void retriesThatFailDoNotProlongTheWait() {
    List<Resource> imports = twoImportsOfOneType();
    rig.refresh(imports);
    assertThat(rig.drain("b")).containsExactly("a", "b");
    rig.pass(9);
    rig.refresh(imports);
    assertThat(rig.drain("b")).containsExactly("a", "b");
    rig.pass(2);
    assertThat(rig.drain()).containsExactly("T");
  }

  @Test
  void aLongImportIsWaitedForPastTheQueuesLimitButLaterRefreshesAreNot() {
    List<Resource> imports = twoImportsOfOneType();
    rig.refresh(imports);
    Lease a = rig.claim().orElseThrow();
    Lease b = rig.claim().orElseThrow();
    rig.commit(a);
    rig.pass(61);
    Claims.endTimedOut(rig.handle, QueueRig.LIMITS);
    rig.pass(11);
    rig.refresh(imports);
    rig.commit(rig.claim().orElseThrow());
    assertThat(rig.claim()).isEmpty();
    rig.commit(b);
    assertThat(rig.claim().orElseThrow().build().target()).isEqualTo("T");
  }

  @Test
  void aBuildThatIsLongQueuedBehindItsPredecessorStillWaitsForAWholeRefresh() {
    List<Resource> imports = twoImportsOfOneType();
    rig.refresh(imports);
    rig.commit(rig.claim().orElseThrow());
    rig.commit(rig.claim().orElseThrow());
    Lease slow = rig.claim().orElseThrow();
    rig.refresh(imports);
    assertThat(rig.drain()).containsExactly("a", "b");
    rig.pass(11);
    rig.refresh(imports);
    rig.commit(rig.claim().orElseThrow());
    rig.commit(slow);
    assertThat(rig.drain()).containsExactly("b", "T");
  }

  @Test
  void aTypeThatIsPutHalfwayThroughWaitsForTheRest() {
    Resource a = rig.add(ResourceKind.IMPORT, "a");
    Resource b = rig.add(ResourceKind.IMPORT, "b");
    Resource totals = rig.add(ResourceKind.TRANSFORM, "totals", b);
    rig.refresh(List.of(a, b));
    rig.commit(rig.claim().orElseThrow());
    BuildQueue.request(
        rig.handle, rig.add(ResourceKind.OBJECT_TYPE, "T", a, totals), Trigger.DEFINITION, false);
    assertThat(rig.drain()).containsExactly("b", "totals", "T");
  }

  @Test
  void aBuildReadsItsInputsAsTheyWereWhenItLeftTheQueue() {
    Resource a = twoImportsOfOneType().get(0);
    rig.refresh(List.of(a));
    rig.commit(rig.claim().orElseThrow());
    String sync = rig.claim().orElseThrow().build().rid();
    rig.refresh(List.of(a));
    rig.commit(rig.claim().orElseThrow());
    assertThat(Builds.inputSequence(rig.handle, sync, rig.output(a.rid()))).contains(1L);
  }

  /** Refreshes overlap, join builds in flight, fail and are retried, in a random order. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void onAnyGraphNoBuildSeesHalfARefreshAndAllArrives(long seed) {
    Simulation simulation = new Simulation(new Random(seed));
    rig.refresh(simulation.imports);
    assertThat(rig.drain()).doesNotHaveDuplicates().hasSameSizeAs(simulation.inputs.keySet());
    for (int i = 0; i < 90; i++) {
      simulation.step();
    }
    simulation.finish();
  }

  private List<Resource> twoImportsOfOneType() {
    Resource a = rig.add(ResourceKind.IMPORT, "a");
    Resource b = rig.add(ResourceKind.IMPORT, "b");
    rig.add(ResourceKind.OBJECT_TYPE, "T", a, b);
    return List.of(a, b);
  }

  /**
   * Numbers each import's builds. What a step holds is, for each import above it, the least and the
   * greatest number that has reached it by any path.
   */
  private final class Simulation {
    final List<Resource> imports = new ArrayList<>();
    final Map<String, List<Resource>> inputs = new HashMap<>();
    private final Random random;
    private final Map<String, Integer> numbers = new HashMap<>();
    private final List<List<Build>> refreshes = new ArrayList<>();
    private final Map<String, Map<String, IntSummaryStatistics>> holds = new HashMap<>();
    private final Map<String, Map<String, IntSummaryStatistics>> reads = new HashMap<>();
    private final List<Lease> running = new ArrayList<>();
    private final List<Resource> failed = new ArrayList<>();

    Simulation(Random random) {
      this.random = random;
      List<Resource> producers = new ArrayList<>();
      for (int i = 0; i < 9; i++) {
        ResourceKind kind =
            i < 3 ? ResourceKind.IMPORT : i < 7 ? ResourceKind.TRANSFORM : ResourceKind.OBJECT_TYPE;
        List<Resource> from = i < 3 ? List.of() : some(producers);
        Resource step = rig.add(kind, "s" + i, from.toArray(Resource[]::new));
        inputs.put(step.rid(), from);
        holds.put(step.rid(), i < 3 ? only(step.rid(), 0) : read(step.rid()));
        if (i < 3) {
          imports.add(step);
        }
        if (i < 7) {
          producers.add(step);
        }
      }
    }

    void step() {
      int choice = random.nextInt(12);
      if (choice == 0) {
        refreshes.add(numbered(rig.refresh(some(imports), random::nextBoolean)));
      } else if (choice == 1) {
        retry();
      } else if (choice < 7) {
        claim();
      } else if (!running.isEmpty()) {
        end(running.remove(random.nextInt(running.size())), random.nextInt(6) == 0);
      }
    }

    void finish() {
      retry();
      while (claim() || !running.isEmpty()) {
        end(running.remove(0), false);
      }
      inputs.forEach(
          (rid, from) -> {
            assertThat(Builds.inFlight(rig.handle, rid)).isEmpty();
            holds
                .get(rid)
                .forEach(
                    (source, seen) ->
                        assertThat(seen.getMin())
                            .isEqualTo(holds.get(source).get(source).getMax()));
          });
    }

    private void retry() {
      failed.forEach(
          each -> numbered(List.of(BuildQueue.request(rig.handle, each, Trigger.MANUAL, false))));
      failed.clear();
    }

    private boolean claim() {
      Lease lease = rig.claim().orElse(null);
      if (lease == null) {
        return false;
      }
      Build build = lease.build();
      running.add(lease);
      if (build.kind() == BuildKind.IMPORT) {
        reads.put(build.rid(), only(build.targetRid(), numbers.get(build.rid())));
        return true;
      }
      Map<String, IntSummaryStatistics> seen = read(build.targetRid());
      reads.put(build.rid(), seen);
      for (List<Build> refresh : refreshes) {
        List<Build> above =
            refresh.stream().filter(each -> seen.containsKey(each.targetRid())).toList();
        if (above.stream()
            .anyMatch(each -> seen.get(each.targetRid()).getMax() >= numbers.get(each.rid()))) {
          assertThat(above)
              .as("what %s sees of a refresh", build.target())
              .allMatch(each -> seen.get(each.targetRid()).getMin() >= numbers.get(each.rid()));
        }
      }
      return true;
    }

    private void end(Lease lease, boolean fails) {
      if (fails) {
        failed.add(rig.fail(lease));
      } else {
        rig.commit(lease);
        holds.put(lease.build().targetRid(), reads.get(lease.build().rid()));
      }
    }

    private Map<String, IntSummaryStatistics> read(String rid) {
      Map<String, IntSummaryStatistics> seen = new HashMap<>();
      for (Resource input : inputs.get(rid)) {
        holds
            .get(input.rid())
            .forEach(
                (source, range) ->
                    seen.computeIfAbsent(source, key -> new IntSummaryStatistics()).combine(range));
      }
      return seen;
    }

    private Map<String, IntSummaryStatistics> only(String rid, int number) {
      return Map.of(rid, new IntSummaryStatistics(1, number, number, number));
    }

    private List<Build> numbered(List<Build> builds) {
      builds.forEach(build -> numbers.putIfAbsent(build.rid(), numbers.size() + 1));
      return builds;
    }

    private List<Resource> some(List<Resource> all) {
      return random.ints(3, 0, all.size()).distinct().mapToObj(all::get).toList();
    }
  }
}
