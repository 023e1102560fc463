package dev.culvert.proto.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Timers that do not keep a program alive, and let go of a cancelled task at once. */
public final class Timers {
  private static final Logger LOG = LoggerFactory.getLogger(Timers.class);

  private Timers() {}

  /** Runs the work after each pause until the timer is shut down, also after it has thrown. */
  @SuppressWarnings("FutureReturnValueIgnored") // The future could only report what is logged here.
  public static void repeat(ScheduledExecutorService timer, Duration pause, Runnable work) {
    Runnable guarded =
        () -> {
          try {
            work.run();
          } catch (RuntimeException e) {
            LOG.error("A recurring task failed", e);
          }
        };
    timer.scheduleWithFixedDelay(guarded, pause.toMillis(), pause.toMillis(), MILLISECONDS);
  }

  public static ScheduledExecutorService named(String name) {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(1, new DefaultThreadFactory(name, true));
    timer.setRemoveOnCancelPolicy(true);
    return timer;
  }
}
