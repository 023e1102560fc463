package dev.culvert.store.backups;

import org.jdbi.v3.core.Handle;

/**
 * Keeps what a backup is about to copy from being deleted. It is a lock of the backup's session, so
 * it ends with the backup, however that ends.
 */
public final class BackupHold {
  private static final String LOCK = "(hashtext('culvert.backup'))";

  private BackupHold() {}

  /** Waits for any other backup. Call it before taking the database's snapshot. */
  public static void take(Handle session) {
    session.execute("SELECT pg_advisory_lock" + LOCK);
  }

  /**
   * Whether what is known to be unneeded may be deleted. Ask after finding that out: a backup that
   * begins later does not need it either. In a transaction, none begins until that has ended.
   */
  public static boolean allowsDeleting(Handle handle) {
    return handle
        .select("SELECT pg_try_advisory_xact_lock_shared" + LOCK)
        .mapTo(Boolean.class)
        .one();
  }
}
