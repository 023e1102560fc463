package dev.culvert.datasets.storage;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs requests side by side, since S3 is slow to answer one and quick to answer many. */
final class Transfers {
  private static final int AT_ONCE = 6;
  private static final int CHECKPOINT_MILLIS = 100;
  private static final int STOP_SECONDS = 5;

  private Transfers() {}

  /**
   * The first failure interrupts the rest. A checkpoint that throws first gives the requests under
   * way a moment to end, so that the caller learns what they stored.
   */
  static <T> void forEach(Collection<T> items, Runnable checkpoint, Consumer<T> request) {
    ExecutorService threads =
        Executors.newFixedThreadPool(
            AT_ONCE, new ThreadFactoryBuilder().setNameFormat("s3").setDaemon(true).build());
    try {
      CompletionService<T> done = new ExecutorCompletionService<>(threads);
      List<Future<T>> all =
          items.stream().map(item -> done.submit(() -> request.accept(item), item)).toList();
      for (int left = items.size(); left > 0; ) {
        try {
          checkpoint.run();
        } catch (RuntimeException stop) {
          all.forEach(each -> each.cancel(false));
          threads.shutdown();
          threads.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
          throw stop;
        }
        Future<T> next = done.poll(CHECKPOINT_MILLIS, TimeUnit.MILLISECONDS);
        if (next != null) {
          next.get();
          left--;
        }
      }
    } catch (ExecutionException e) {
      throw EngineFailures.explain(Objects.requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      throw interrupted();
    } finally {
      threads.shutdownNow();
    }
  }

  static CulvertException interrupted() {
    Thread.currentThread().interrupt();
    return new CulvertException(
        ErrorCode.CANCELLED, "a transfer of a dataset's files was interrupted", "Run it again.");
  }
}
