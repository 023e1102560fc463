package dev.culvert.store.tasks;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;

/** Does each key's work one step at a time, on a thread that it has while there is more to do. */
public final class KeyedExecutor implements AutoCloseable {
  /** As many threads as there are keys with work, so that no key waits for another. */
  public static final int THREAD_PER_KEY = Integer.MAX_VALUE;

  /** One piece of a key's work. One that fails counts as having no more to do. */
  public interface Step {
    /** Returns whether there may be more to do at once. */
    boolean run(String key) throws InterruptedException;
  }

  private final String name;
  private final Step step;
  private final ExecutorService threads;

  /**
   * The keys that have a thread or wait for one, and whether each was woken since its step began.
   */
  private final Map<String, Boolean> busy = new ConcurrentHashMap<>();

  public KeyedExecutor(String name, int threadCount, Step step) {
    this.name = name;
    this.step = step;
    ThreadFactory factory =
        new ThreadFactoryBuilder().setNameFormat(name + "-%d").setDaemon(true).build();
    threads =
        threadCount == THREAD_PER_KEY
            ? Executors.newCachedThreadPool(factory)
            : Executors.newFixedThreadPool(threadCount, factory);
  }

  /** Has a step begin after this call. It does not wait. */
  public void wake(String key) {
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
        released = !attempt(key) && busy.remove(key, false);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      if (!released) {
        busy.remove(key);
      }
    }
  }

  private boolean attempt(String key) throws InterruptedException {
    try {
      return step.run(key);
    } catch (RuntimeException e) {
      LocalTask.logFailure("run " + name + " for " + key, e);
      return false;
    }
  }
}
