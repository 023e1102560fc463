package dev.culvert.store.tasks;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Faults;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Work that a process does for itself until it closes, on a thread of its own and under no lease. A
 * step that fails is tried again after a whole period, however often the task is woken, and is
 * logged when the failures begin.
 */
public final class LocalTask implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalTask.class);
  private static final Duration GRACE = Duration.ofSeconds(2);

  /** One piece of the work. */
  public interface Step {
    /** Returns whether there may be more to do at once. */
    boolean run();
  }

  private final Duration period;
  private final Step step;
  private final Thread thread;
  private final Semaphore woken = new Semaphore(0);
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile Notifications.@Nullable Watch watch;

  /** The name completes "cannot ...", as in "send mail". */
  public LocalTask(String name, Duration period, Step step) {
    this.period = period;
    this.step = step;
    thread = new Thread(this::run, name);
    thread.setDaemon(true);
  }

  /** Starts a task that does the work after each period. */
  public static LocalTask every(Duration period, String name, Runnable work) {
    LocalTask task =
        new LocalTask(
            name,
            period,
            () -> {
              work.run();
              return false;
            });
    task.thread.start();
    return task;
  }

  /** Takes a step now, at each notification of the topic, and after a period without one. */
  public LocalTask start(Notifications notifications, String topic) {
    watch = notifications.watch(topic, this::wake);
    wake();
    thread.start();
    return this;
  }

  /** Has a step begin after this call. It does not wait. */
  public void wake() {
    if (woken.availablePermits() == 0) {
      woken.release();
    }
  }

  /** Takes no further step. The one in hand gets two seconds to end, and is then interrupted. */
  @Override
  public void close() {
    stop();
    Uninterruptibles.joinUninterruptibly(thread, GRACE);
    thread.interrupt();
  }

  /** As {@link #close}, but it interrupts at once and does not wait. */
  public void cancel() {
    stop();
    thread.interrupt();
  }

  private void stop() {
    closed.countDown();
    wake();
    Notifications.Watch open = watch;
    if (open != null) {
      open.close();
    }
  }

  private void run() {
    boolean failing = false;
    try {
      while (awaitTurn(failing)) {
        try {
          boolean more = step.run();
          failing = false;
          if (more) {
            wake();
          }
        } catch (RuntimeException e) {
          if (!failing && closed.getCount() > 0) {
            logFailure(thread.getName(), e);
          }
          failing = true;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns false once the task is closed. */
  private boolean awaitTurn(boolean failing) throws InterruptedException {
    boolean unused =
        failing
            ? closed.await(period.toNanos(), TimeUnit.NANOSECONDS)
            : woken.tryAcquire(period.toNanos(), TimeUnit.NANOSECONDS);
    woken.drainPermits();
    return closed.getCount() > 0;
  }

  /** A known failure gets a line, and any other its stack too. */
  static void logFailure(String name, Throwable failure) {
    LOG.warn(
        "Cannot {} for now: {}",
        name,
        Throwables.getRootCause(failure).toString(),
        Faults.explain(failure).code() == ErrorCode.INTERNAL ? failure : null);
  }
}
