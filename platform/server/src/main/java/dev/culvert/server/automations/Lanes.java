package dev.culvert.server.automations;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does each key's work on a thread of its own, one step at a time, so that no key waits for
 * another.
 */
final class Lanes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lanes.class);

  /** Returns whether there may be more to do at once. */
  interface Step {
    boolean take(String key) throws InterruptedException;
  }

  private final String name;
  private final Step step;
  private final ExecutorService threads;

  /** The keys that have a thread, and whether each was woken again since its step began. */
  private final Map<String, Boolean> busy = new ConcurrentHashMap<>();

  Lanes(String name, Step step) {
    this.name = name;
    this.step = step;
    threads =
        Executors.newCachedThreadPool(
            new ThreadFactoryBuilder().setNameFormat(name + "-%d").setDaemon(true).build());
  }

  /** Has a step begin after this call. It does not wait. */
  void wake(String key) {
    if (busy.put(key, true) == null) {
      try {
        threads.execute(() -> work(key));
      } catch (RejectedExecutionException closed) {
        busy.remove(key);
      }
    }
  }

  /** Gives the steps that are under way a moment to end, so that a restart need not repeat them. */
  @Override
  public void close() {
    threads.shutdown();
    if (!Uninterruptibles.awaitTerminationUninterruptibly(threads, Duration.ofSeconds(3))) {
      threads.shutdownNow();
    }
  }

  private void work(String key) {
    boolean released = false;
    try {
      while (!released && !threads.isShutdown()) {
        busy.put(key, false);
        released = !step.take(key) && busy.remove(key, false);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      LOG.warn("{} of {} failed, and will be tried again", name, key, e);
    } finally {
      if (!released) {
        busy.remove(key);
      }
    }
  }
}
