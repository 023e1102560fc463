package dev.culvert.agent.publisher;

import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * The one thing that a publisher's threads wait on. Whoever changes what another may be waiting for
 * raises it. Once the publisher stops, every wait ends in a {@link CancellationException}.
 */
final class Signal {
  private boolean stopped;

  synchronized void raise() {
    notifyAll();
  }

  synchronized void stop() {
    stopped = true;
    notifyAll();
  }

  /** Returns whether the condition came to hold in time. It must take no lock. */
  synchronized boolean await(BooleanSupplier condition, long nanos) {
    long start = System.nanoTime();
    try {
      while (!stopped && !condition.getAsBoolean()) {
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
    if (stopped) {
      throw new CancellationException("the publisher is stopping");
    }
    return true;
  }

  void await(BooleanSupplier condition) {
    await(condition, Long.MAX_VALUE);
  }

  void sleep(long nanos) {
    await(() -> false, nanos);
  }
}
