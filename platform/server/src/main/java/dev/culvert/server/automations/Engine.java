package dev.culvert.server.automations;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.server.automations.conditions.Feeds;
import dev.culvert.server.automations.conditions.Follower;
import dev.culvert.server.automations.conditions.Timetable;
import dev.culvert.server.automations.definition.Automations;
import dev.culvert.server.automations.effects.Performer;
import dev.culvert.server.automations.runs.Attempts;
import dev.culvert.store.database.AdvisoryLock;
import dev.culvert.store.database.Database;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.errors.Faults;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs all automations, on the one server that holds a lock in the database; the others stand by.
 * The lock only keeps calls in order and saves work: all that must happen once is guarded by the
 * transaction that does it.
 */
public final class Engine implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  /** How late a time, a retry or a change whose notification was lost can be. */
  private static final Duration TICK = Duration.ofSeconds(1);

  private final Database database;
  private final Clock clock;
  private final Lanes feeds;
  private final Lanes times;
  private final Lanes effects;
  private final Map<String, Notifications.Watch> watches = new HashMap<>();
  private final Notifications.Watch news;
  private final Thread thread = new Thread(this::run, "automations");
  private volatile boolean leading;
  private volatile boolean closed;

  public Engine(
      Database database, Follower follower, Timetable timetable, Performer performer, Clock clock) {
    this.database = database;
    this.clock = clock;
    Lanes runs = new Lanes("automation-effects", rid -> leading && performer.performNext(rid));
    effects = runs;
    feeds =
        new Lanes(
            "automation-feed",
            type -> {
              database.inTransaction(handle -> follower.catchUp(handle, type)).forEach(runs::wake);
              return false;
            });
    times =
        new Lanes(
            "automation-timetable",
            rid -> {
              timetable.runDue(rid);
              runs.wake(rid);
              return false;
            });
    news = database.notifications().watch(Automations.TOPIC);
  }

  public void start() {
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    feeds.close();
    times.close();
    effects.close();
    closed = true;
    news.wake();
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(5));
    news.close();
  }

  private void run() {
    try {
      while (!closed) {
        try (Handle session = database.openHandle()) {
          if (AdvisoryLock.AUTOMATIONS.tryLockForSession(session)) {
            lead(session);
          }
        } catch (RuntimeException e) {
          LOG.warn("automations are waiting: {}", Faults.explain(e).getMessage(), e);
        }
        if (!closed) {
          news.await(TICK);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Each tick uses the session that holds the lock, so it fails once the lock is lost. */
  private void lead(Handle session) throws InterruptedException {
    try {
      // The database takes the lock from a server that freezes or vanishes.
      session.execute("SET idle_session_timeout = '30s'");
      leading = true;
      while (!closed) {
        tick(session);
        news.await(TICK);
      }
    } finally {
      leading = false;
      watchOnly(Set.of());
      AdvisoryLock.AUTOMATIONS.unlock(session);
      session.execute("RESET idle_session_timeout");
    }
  }

  private void tick(Handle session) {
    List<Feeds.Followed> followed = Feeds.followed(session);
    watchOnly(followed.stream().map(Feeds.Followed::typeRid).collect(Collectors.toSet()));
    followed.stream()
        .filter(Feeds.Followed::behind)
        .map(Feeds.Followed::typeRid)
        .forEach(feeds::wake);
    Automations.due(session, clock.instant()).forEach(times::wake);
    Attempts.waiting(session, clock.instant()).forEach(effects::wake);
  }

  private void watchOnly(Set<String> types) {
    for (String type : List.copyOf(watches.keySet())) {
      if (!types.contains(type)) {
        requireNonNull(watches.remove(type)).close();
      }
    }
    for (String type : types) {
      if (!watches.containsKey(type)) {
        watches.put(type, database.notifications().watch(type, () -> feeds.wake(type)));
        feeds.wake(type);
      }
    }
  }
}
