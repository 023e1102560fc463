package dev.culvert.datasets.storage;

import dev.culvert.store.database.AdvisoryLock;
import dev.culvert.store.database.Database;
import dev.culvert.store.tasks.LocalTask;
import java.sql.SQLException;
import java.time.Duration;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Shows that a process is using the platform's storage, by a shared lock in PostgreSQL that ends
 * with the process. The storage can only be moved by a process that finds no other.
 */
public final class StorageUseLock implements AutoCloseable {
  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final int RENEW_SECONDS = 5;

  private final Database database;
  private volatile @Nullable LocalTask renewal;
  private @Nullable Handle session;

  StorageUseLock(Database database) {
    this.database = database;
  }

  /** Waits while the storage is being moved. */
  synchronized void enter() {
    hold();
    renewal = LocalTask.every(Duration.ofSeconds(RENEW_SECONDS), "hold the storage", this::renew);
  }

  /** Of processes that start together on a new storage, one claims it and the rest find it so. */
  synchronized void inTurn(Runnable work) {
    AdvisoryLock.STORAGE_MOVER.lockForSession(session());
    work.run();
    AdvisoryLock.STORAGE_MOVER.unlock(session());
  }

  /** False if another process is present. One that has just ended gets a moment to be gone. */
  synchronized boolean ifAlone(Runnable work) {
    try {
      session()
          .useTransaction(
              handle -> {
                handle.execute("SET LOCAL lock_timeout = '3s'");
                AdvisoryLock.STORAGE_USERS.lockForSession(handle);
              });
    } catch (JdbiException e) {
      if (e.getCause() instanceof SQLException cause
          && LOCK_NOT_AVAILABLE.equals(cause.getSQLState())) {
        return false;
      }
      throw e;
    }
    work.run();
    AdvisoryLock.STORAGE_USERS.unlock(session());
    return true;
  }

  @Override
  public void close() {
    LocalTask task = renewal;
    renewal = null;
    if (task != null) {
      task.cancel();
    }
    leave();
  }

  /** From here on no call waits long, so that a link that has gone silent holds up no shutdown. */
  private void hold() {
    AdvisoryLock.STORAGE_USERS.shareForSession(session());
    try {
      session().getConnection().setNetworkTimeout(Runnable::run, RENEW_SECONDS * 1000);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The lock is lost when PostgreSQL restarts. */
  private synchronized void renew() {
    try {
      if (session != null) {
        session.execute("SELECT 1");
      } else if (renewal != null) {
        hold();
      }
    } catch (RuntimeException e) {
      leave();
    }
  }

  private Handle session() {
    if (session == null) {
      session = database.openHandle();
    }
    return session;
  }

  private synchronized void leave() {
    try (Handle ending = session) {
      session = null;
      if (ending != null) {
        AdvisoryLock.unlockAll(ending);
      }
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(StorageUseLock.class)
          .debug("the connection was lost, and its locks", e);
    }
  }
}
