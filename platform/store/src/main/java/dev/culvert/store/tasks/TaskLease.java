package dev.culvert.store.tasks;

import dev.culvert.store.database.Database;
import dev.culvert.store.database.Notifications;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.time.Duration;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;

/** The right to do one run of a {@link LeasedTask}. */
public final class TaskLease {
  private final Database database;
  private final TaskRows rows;
  private final String name;
  private final Notifications.Watch watch;
  private volatile int failures;
  private volatile boolean stopped;

  TaskLease(
      Database database, TaskRows rows, String name, int failures, Notifications.Watch watch) {
    this.database = database;
    this.rows = rows;
    this.name = name;
    this.failures = failures;
    this.watch = watch;
  }

  /**
   * Does the work in a transaction that commits only under this lease, which it keeps. If this
   * throws, the commit may have happened all the same: let the run end, and have the next one go on
   * from what is stored. That run cannot begin while the commit is in doubt.
   */
  public void commit(Consumer<Handle> work) {
    commitFailure(work);
    failures = 0;
  }

  /** As {@link #commit}, for the record of why the run fails, which does not end the back-off. */
  public void commitFailure(Consumer<Handle> work) {
    database.useTransaction(
        handle -> {
          if (!rows.lockIfHeld(handle, name)) {
            stopped = true;
            throw givenUp();
          }
          work.accept(handle);
        });
  }

  /**
   * Waits for a notification of the scheduler's topic, but no longer than the period.
   *
   * @return false if the run must end, since the lease is lost or the process is stopping
   */
  public boolean awaitNext(Duration period) throws InterruptedException {
    if (!stopped) {
      watch.await(period);
    }
    if (!stopped && !database.query(handle -> rows.isHeld(handle, name))) {
      stopped = true;
    }
    return !stopped;
  }

  /** Throws if the run is known to have to end. It asks no database, so call it often. */
  public void checkRunning() {
    if (stopped) {
      throw givenUp();
    }
  }

  void stop() {
    stopped = true;
    watch.wake();
  }

  boolean isStopped() {
    return stopped;
  }

  /** How many runs have failed since one last succeeded or committed. */
  int failures() {
    return failures;
  }

  private static CulvertException givenUp() {
    return CulvertException.retryable(
        ErrorCode.CANCELLED, "this process gave the task up", "Another one takes it.", null);
  }
}
