package dev.culvert.server.freshness;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.database.Database;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.resources.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns this server's reads into builds. All the readers of a type share one look at its chain, on
 * a few threads of its own, so a reader costs no query, and one who waits holds no thread.
 */
public final class Readers {
  private static final Logger LOG = LoggerFactory.getLogger(Readers.class);
  private static final int THREADS = 3;

  /** Between looks, unless a waiting reader comes or a build that one waits for may have ended. */
  private static final Duration PAUSE = Duration.ofMillis(250);

  private final Database database;
  private final Duration longestWait;
  private final ScheduledThreadPoolExecutor threads =
      new ScheduledThreadPoolExecutor(
          THREADS,
          new ThreadFactoryBuilder().setNameFormat("freshness-%d").setDaemon(true).build());

  /** The types that have had a reader lately. Its monitor guards what their fields say it does. */
  private final Map<String, Demand> demands = new HashMap<>();

  public Readers(Database database, Duration longestWait) {
    this.database = database;
    this.longestWait = longestWait;
    // With these there is nothing to close: the threads end when there are no readers.
    threads.setKeepAliveTime(1, TimeUnit.MINUTES);
    threads.allowCoreThreadTimeOut(true);
  }

  /** Has the steps that lag started, and returns at once. */
  public void note(Resource type) {
    synchronized (demands) {
      demand(type).read = true;
    }
  }

  /** Completes normally once all that lags has arrived or cannot, or the longest wait is over. */
  public CompletableFuture<@Nullable Void> whenFresh(Resource type) {
    CompletableFuture<@Nullable Void> over = new CompletableFuture<>();
    synchronized (demands) {
      Demand demand = demand(type);
      demand.read = true;
      demand.arrivals.add(over);
      demand.hurry();
    }
    return over.completeOnTimeout(null, longestWait.toMillis(), TimeUnit.MILLISECONDS);
  }

  private Demand demand(Resource type) {
    return demands.computeIfAbsent(type.rid(), rid -> new Demand(type).lookIn(Duration.ZERO));
  }

  private record Waiter(CompletableFuture<@Nullable Void> over, Wait progress) {}

  /** One type's readers. One look is scheduled or running at any time. */
  private final class Demand {
    private final Resource type;

    // Guarded by the monitor.
    private final List<CompletableFuture<@Nullable Void>> arrivals = new ArrayList<>();
    private boolean read;
    private boolean hurried;
    private boolean looking;
    private long round;

    // Only looks use these.
    private final List<Waiter> waiters = new ArrayList<>();
    private Instant lastReadAt = Instant.EPOCH;
    private Notifications.@Nullable Watch builds;

    Demand(Resource type) {
      this.type = type;
    }

    /** Takes the place of the look that was scheduled before. */
    Demand lookIn(Duration pause) {
      long scheduled = ++round;
      var unused = threads.schedule(() -> run(scheduled), pause.toNanos(), TimeUnit.NANOSECONDS);
      return this;
    }

    void hurry() {
      synchronized (demands) {
        if (!hurried && !looking) {
          lookIn(Duration.ZERO);
        }
        hurried = true;
      }
    }

    private void run(long scheduled) {
      List<CompletableFuture<@Nullable Void>> came;
      boolean wasRead;
      synchronized (demands) {
        if (scheduled != round) {
          return;
        }
        if (!read && builds == null) {
          demands.remove(type.rid(), this);
          return;
        }
        came = List.copyOf(arrivals);
        arrivals.clear();
        wasRead = read;
        read = false;
        hurried = false;
        looking = true;
      }
      try {
        look(wasRead, came);
      } catch (RuntimeException e) {
        LOG.warn("cannot bring {} up to date: {}", type.described(), e.toString());
        came.forEach(over -> over.complete(null));
      } finally {
        waiters.removeIf(waiter -> waiter.over().isDone());
        watchBuilds(!waiters.isEmpty());
        synchronized (demands) {
          looking = false;
          lookIn(hurried ? Duration.ZERO : PAUSE);
        }
      }
    }

    private void look(boolean wasRead, List<CompletableFuture<@Nullable Void>> came) {
      watchBuilds(!came.isEmpty() || !waiters.isEmpty());
      Chain chain = database.query(handle -> ChainReader.read(handle, type.rid(), null));
      // Imports are judged as of the last read, or one who waits would have them run over and over.
      lastReadAt = wasRead ? chain.now() : lastReadAt;
      if (!chain.due(lastReadAt).isEmpty()) {
        database.useTransaction(handle -> Refresh.startForReader(handle, type, lastReadAt));
      }
      came.forEach(over -> waiters.add(new Waiter(over, new Wait(chain))));
      for (Waiter waiter : waiters) {
        if (waiter.progress().isOver(chain)) {
          waiter.over().complete(null);
        }
      }
    }

    private void watchBuilds(boolean wanted) {
      if (wanted && builds == null) {
        builds = database.notifications().watch(Builds.TOPIC, this::hurry);
      } else if (!wanted && builds != null) {
        builds.close();
        builds = null;
      }
    }
  }
}
