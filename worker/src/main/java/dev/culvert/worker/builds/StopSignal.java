package dev.culvert.worker.builds;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells a running build to stop: it was cancelled, ran out of time or lost its lease. */
public final class StopSignal {
  private final Executor executor;
  private final Set<Runnable> actions = new HashSet<>();
  private final CountDownLatch raised = new CountDownLatch(1);
  private volatile @Nullable Failure reason;

  /** Withdraws an action. */
  public interface Registration extends AutoCloseable {
    @Override
    void close();
  }

  StopSignal(Executor executor) {
    this.executor = executor;
  }

  /**
   * Runs the action on another thread when the build must stop, or now if it already must. The
   * action makes a blocked call fail; whatever that throws, the build ends for the stop's reason.
   */
  public synchronized Registration onStop(Runnable action) {
    if (reason == null) {
      actions.add(action);
    } else {
      executor.execute(action);
    }
    return () -> withdraw(action);
  }

  /** Throws if the build must stop. Cheap enough to call for each batch. */
  public void check() {
    Failure failure = reason;
    if (failure != null) {
      throw new CulvertException(failure, false, null);
    }
  }

  synchronized void raise(Failure why) {
    if (reason == null) {
      reason = why;
      raised.countDown();
      actions.forEach(executor::execute);
    }
  }

  @Nullable Failure reason() {
    return reason;
  }

  /** Waits for the pause to pass, or for a stop. */
  void sleep(Duration pause) throws InterruptedException {
    raised.await(pause.toNanos(), TimeUnit.NANOSECONDS);
  }

  private synchronized void withdraw(Runnable action) {
    actions.remove(action);
  }
}
