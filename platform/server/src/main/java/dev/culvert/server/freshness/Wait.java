package dev.culvert.server.freshness;

import dev.culvert.store.resources.ResourceKind;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What one reader with {@code --fresh} still waits for. It follows what was owed when the reader
 * came, step by step down the chain, so that changes which keep arriving do not keep it waiting.
 */
final class Wait {
  private final Instant cameAt;
  private final Map<String, Long> published = new HashMap<>();

  /** By rid. A build that started after this time has read all that the reader is owed from it. */
  private final Map<String, Instant> settled = new HashMap<>();

  Wait(Chain first) {
    cameAt = first.now();
    first.feeds().forEach(feed -> published.put(feed.rid(), feed.version()));
  }

  /** Whether all has arrived that can. Give it each later state of the chain, in order. */
  boolean isOver(Chain chain) {
    for (Feed feed : chain.feeds()) {
      if (!feed.isCommitting(published.getOrDefault(feed.rid(), 0L))) {
        settled.putIfAbsent(feed.rid(), chain.now());
      }
    }
    List<Step> due = chain.due(cameAt);
    Set<String> stuck = new HashSet<>();
    // These will not succeed now, or lie below one that will not.
    Set<String> failing = new HashSet<>();
    for (Step step : chain.steps()) {
      if (isStuck(step, stuck)) {
        stuck.add(step.rid());
      }
      boolean underWay =
          due.contains(step)
              || (step.activity() != Step.Activity.IDLE && !stuck.contains(step.rid()));
      boolean belowFailure =
          step.inputs().stream().anyMatch(input -> failing.contains(input.producerRid()));
      if (belowFailure || (step.isFailing() && !underWay)) {
        failing.add(step.rid());
      }
      if (belowFailure && step.activity() == Step.Activity.WAITING) {
        underWay = false;
      }
      if (inputsSettled(step) && (!underWay || hasDelivered(step, chain))) {
        settled.putIfAbsent(
            step.rid(), step.success() == null ? Instant.EPOCH : step.success().endedAt());
      }
    }
    return chain.steps().stream().allMatch(step -> settled.containsKey(step.rid()));
  }

  /** It failed last time and is failing again, or it is a transform queued behind such a step. */
  private static boolean isStuck(Step step, Set<String> stuck) {
    return (step.isFailing() && step.activity() == Step.Activity.RETRYING)
        || (step.kind() == ResourceKind.TRANSFORM
            && step.inputs().stream().anyMatch(input -> stuck.contains(input.producerRid())));
  }

  private boolean inputsSettled(Step step) {
    return step.inputs().stream()
        .allMatch(input -> input.producerRid() == null || settled.containsKey(input.producerRid()));
  }

  private boolean hasDelivered(Step step, Chain chain) {
    if (!step.lags(cameAt, chain.maxAge())) {
      return true;
    }
    Step.Success success = step.success();
    return step.kind() != ResourceKind.IMPORT
        && success != null
        && step.followsDefinition()
        && !step.isOlderThan(chain.maxAge(), cameAt)
        && step.inputs().stream()
            .filter(Step.Input::unread)
            .allMatch(
                input ->
                    success.startedAt().isAfter(settled.getOrDefault(input.producerRid(), cameAt)));
  }
}
