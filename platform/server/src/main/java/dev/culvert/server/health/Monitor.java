package dev.culvert.server.health;

import dev.culvert.datasets.Datasets;
import dev.culvert.server.mail.Outbox;
import dev.culvert.store.database.Database;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs checks as they fall due. Any number of threads and servers may. */
public final class Monitor {
  /** Notified by the commit that gives a check something to see. */
  public static final String TOPIC = "health";

  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

  /** After a start, sites get this long to dial again, since it was the platform that was away. */
  private static final Duration TIME_TO_RETURN = Duration.ofSeconds(45);

  private static final Duration MAIL_KEPT = Duration.ofDays(30);

  private final Database database;
  private final Datasets datasets;
  private final Clock clock;
  private final Instant startedAt;

  public Monitor(Database database, Datasets datasets, Clock clock) {
    this.database = database;
    this.datasets = datasets;
    this.clock = clock;
    startedAt = clock.instant();
  }

  /** Runs the checks of one resource, and returns whether any was due. */
  public boolean checkNext() {
    return database.inTransaction(
        handle -> {
          Instant now = clock.instant();
          Optional<MonitoredResource> due = MonitoredResource.claim(handle, now);
          due.ifPresent(monitored -> check(handle, monitored, now));
          return due.isPresent();
        });
  }

  /** Forgets the events of deleted resources, and mail that no server would take for a month. */
  public void tidy() {
    database.execute(MonitoredResource::dropOrphanedEvents);
    int dropped = database.query(handle -> Outbox.expire(handle, MAIL_KEPT));
    if (dropped > 0) {
      LOG.warn(
          "gave up on {} mails that could not be sent in {} days", dropped, MAIL_KEPT.toDays());
    }
  }

  private void check(Handle handle, MonitoredResource monitored, Instant now) {
    CheckRun run = new CheckRun(handle, datasets, monitored, now);
    if (!run.replay()) {
      run.checkLatest();
    }
    run.checkTime(
        lastSeen -> lastSeen.isBefore(startedAt) && now.isBefore(startedAt.plus(TIME_TO_RETURN)));
    run.finish();
  }
}
