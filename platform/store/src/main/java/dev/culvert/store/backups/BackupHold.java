package dev.culvert.store.backups;

import dev.culvert.store.database.AdvisoryLock;
import org.jdbi.v3.core.Handle;

/**
 * Keeps what a backup is about to copy from being deleted. It is a lock of the backup's session, so
 * it ends with the backup, however that ends.
 */
public final class BackupHold {

  private BackupHold() {}

  /** Waits for any other backup. Call it before taking the database's snapshot. */
  public static void take(Handle session) {
    AdvisoryLock.BACKUP.lockForSession(session);
  }

  /**
   * Whether what is known to be unneeded may be deleted. Ask after finding that out: a backup that
   * begins later does not need it either. In a transaction, none begins until that has ended.
   */
  public static boolean allowsDeleting(Handle handle) {
    return AdvisoryLock.BACKUP.tryShareForTransaction(handle);
  }
}
