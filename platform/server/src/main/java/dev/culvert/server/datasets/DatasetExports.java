package dev.culvert.server.datasets;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.culvert.server.api.Call;
import dev.culvert.server.api.Route;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Exports of datasets, which are too large to wait in a file and so go at their reader's pace. Each
 * holds a thread and a DuckDB meanwhile, so they take turns, and none has a thread of the API's.
 */
final class DatasetExports {
  private static final int AT_ONCE = 24;
  private static final int FOR_ONE_ONTOLOGY = 8;
  private static final int PATIENCE_SECONDS = 60;

  /** The turn completes with whether it came in time. */
  private record Waiter(String ontologyRid, CompletableFuture<Boolean> turn) {}

  private final List<Waiter> waiting = new ArrayList<>();
  private final Multiset<String> running = HashMultiset.create();
  private final Executor threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("download-%d").setDaemon(true).build());

  /** Has the call answered after its handler has returned. */
  void start(Call call, Route.StreamingHandler download) {
    call.answerLater(
        () ->
            enqueue(call.scope().ontologyRid())
                .thenAcceptAsync(inTime -> answer(call, download, inTime), threads));
  }

  private void answer(Call call, Route.StreamingHandler download, boolean inTime) {
    try {
      if (!inTime) {
        throw CulvertException.retryable(
            ErrorCode.UNAVAILABLE,
            "the server is busy with other exports: it sends %s at a time, and %s for one ontology"
                .formatted(AT_ONCE, FOR_ONE_ONTOLOGY),
            "Finish or stop one of them, and try again.",
            null);
      }
      download.handle(call);
    } catch (Exception e) {
      throw new CompletionException(e);
    } finally {
      if (inTime) {
        leave(call.scope().ontologyRid());
      }
    }
  }

  private synchronized CompletableFuture<Boolean> enqueue(String ontologyRid) {
    Waiter waiter = new Waiter(ontologyRid, new CompletableFuture<>());
    waiting.add(waiter);
    admit();
    return waiter.turn().completeOnTimeout(false, PATIENCE_SECONDS, TimeUnit.SECONDS);
  }

  private synchronized void leave(String ontologyRid) {
    running.remove(ontologyRid);
    admit();
  }

  private void admit() {
    for (Waiter waiter : waiting) {
      if (running.size() < AT_ONCE
          && running.count(waiter.ontologyRid()) < FOR_ONE_ONTOLOGY
          && waiter.turn().complete(true)) {
        running.add(waiter.ontologyRid());
      }
    }
    waiting.removeIf(waiter -> waiter.turn().isDone());
  }
}
