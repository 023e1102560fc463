package dev.culvert.agent.publisher;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * The one thing that a publisher's threads wait on. Whoever changes what another may be waiting for
 * raises it. Once the publisher stops, every wait ends in a {@link CancellationException}.
 */
final class Signal {
  private final CountDownLatch stopped = new CountDownLatch(1);

  synchronized void raise() {
    notifyAll();
  }

  synchronized void stop() {
    stopped.countDown();
    notifyAll();
  }

  /** Returns whether the condition came to hold in time. It must take no lock. */
  synchronized boolean await(BooleanSupplier condition, long nanos) {
    long start = System.nanoTime();
    try {
      while (stopped.getCount() > 0 && !condition.getAsBoolean()) {
        long left = nanos - (System.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      stop();
    }
    if (stopped.getCount() == 0) {
      throw stopping();
    }
    return true;
  }

  void await(BooleanSupplier condition) {
    await(condition, Long.MAX_VALUE);
  }

  /** Is not woken by {@link #raise}, which a busy publisher calls for each line. */
  void sleep(long nanos) {
    if (Uninterruptibles.awaitUninterruptibly(stopped, nanos, TimeUnit.NANOSECONDS)) {
      throw stopping();
    }
  }

  private static CancellationException stopping() {
    return new CancellationException("the publisher is stopping");
  }
}
