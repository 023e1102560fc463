package dev.culvert.proto.wire;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** Timers that do not keep a program alive, and let go of a cancelled task at once. */
public final class Timers {
  private Timers() {}

  public static ScheduledExecutorService named(String name) {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(1, new DefaultThreadFactory(name, true));
    timer.setRemoveOnCancelPolicy(true);
    return timer;
  }
}
