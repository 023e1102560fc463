package dev.culvert.store.database;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jdbi.v3.core.Handle;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wakes those who wait for a change in the database, in any process. A notification carries only
 * its topic and may be lost, so a waiter looks for itself when it wakes or its wait runs out. The
 * session that listens also carries the process's {@linkplain DatabaseSessions#beat beats}.
 */
public final class Notifications implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Notifications.class);
  private static final Duration BETWEEN_BEATS = Duration.ofSeconds(1);

  private final DatabaseSessions sessions;
  private final Runnable afterLoss;
  private final Map<String, Set<Watch>> watches = new ConcurrentHashMap<>();
  private volatile boolean closed;

  Notifications(DatabaseSessions sessions, Runnable afterLoss) {
    this.afterLoss = afterLoss;
    this.sessions = sessions;
    Thread listener = new Thread(this::listen, "notifications");
    listener.setDaemon(true);
    listener.start();
  }

  /** Wakes the topic's watches when the handle's transaction commits. */
  public static void send(Handle handle, String topic) {
    handle.execute("SELECT pg_notify('culvert', ?)", topic);
  }

  /** Open the watch first and look second, so that no change falls between the two. */
  public Watch watch(String topic) {
    return watch(topic, () -> {});
  }

  /** Also runs an action at each notification, on a thread that it must not hold up. */
  public Watch watch(String topic, Runnable action) {
    Watch watch = new Watch(topic, action);
    watches.compute(
        topic,
        (key, present) -> {
          Set<Watch> all = present == null ? ConcurrentHashMap.newKeySet() : present;
          all.add(watch);
          return all;
        });
    return watch;
  }

  @Override
  public void close() {
    closed = true;
  }

  private void listen() {
    while (!closed) {
      try {
        listenOn(sessions.beating());
      } catch (SQLException e) {
        if (sessions.dropAll() && !closed) {
          LOG.warn("lost the platform's database, and will connect again: {}", e.getMessage());
          afterLoss.run();
        }
        LockSupport.parkNanos(BETWEEN_BEATS.toNanos());
      } catch (RuntimeException e) {
        LOG.warn("a notification was not passed on", e);
        LockSupport.parkNanos(BETWEEN_BEATS.toNanos());
      }
    }
    sessions.dropAll();
  }

  private void listenOn(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("LISTEN culvert");
    }
    watches.values().forEach(all -> all.forEach(Watch::wake));
    while (!closed) {
      sessions.beat(connection);
      passOnUntilNextBeat(connection.unwrap(PGConnection.class));
    }
  }

  private void passOnUntilNextBeat(PGConnection connection) throws SQLException {
    long start = System.nanoTime();
    while (System.nanoTime() - start < BETWEEN_BEATS.toNanos()) {
      for (PGNotification each : connection.getNotifications((int) BETWEEN_BEATS.toMillis())) {
        watches.getOrDefault(each.getParameter(), Set.of()).forEach(Watch::wake);
      }
    }
  }

  /** One waiter's interest in a topic. */
  public final class Watch implements AutoCloseable {
    private final String topic;
    private final Runnable action;
    private final Semaphore woken = new Semaphore(0);

    private Watch(String topic, Runnable action) {
      this.topic = topic;
      this.action = action;
    }

    /** Returns whether it was woken since the last call, waiting no longer than the limit. */
    public boolean await(Duration limit) throws InterruptedException {
      boolean result = woken.tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS);
      woken.drainPermits();
      return result;
    }

    public void wake() {
      if (woken.availablePermits() == 0) {
        woken.release();
      }
      action.run();
    }

    @Override
    public void close() {
      watches.computeIfPresent(topic, (key, all) -> all.remove(this) && all.isEmpty() ? null : all);
    }
  }
}
