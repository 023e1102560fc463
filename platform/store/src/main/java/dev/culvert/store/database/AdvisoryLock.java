package dev.culvert.store.database;

import org.jdbi.v3.core.Handle;

/**
 * Every advisory lock that the platform takes in its own database. A key never changes: processes
 * of two releases, and operators' scripts, must exclude each other. Where a key has a parameter,
 * there is one lock for each {@code subject}.
 */
public enum AdvisoryLock {
  /** Held by a backup, and shared by whatever deletes files. */
  BACKUP("hashtext('culvert.backup')"),
  /** Held to change a sealing key, and shared by a backup. */
  KEYS("hashtext('culvert keys')"),
  /** Held to change the list of relays. */
  RELAYS("hashtext('culvert.relays')"),
  /** Held to claim a build. */
  BUILD_CLAIMS("hashtext('culvert.claims')"),
  /** Held to begin a refresh. The subject is the ontology's rid. */
  REFRESHES("hashtext('culvert.freshness'), hashtext(?)"),
  /** Held to commit to a dataset or add a follower. The subject is the dataset's rid. */
  DATASET_FOLLOWERS("hashtextextended(?, 0)"),
  /** Held to index an object type's table. The subject is the table's name. */
  OBJECT_INDEXES("hashtext(?)"),
  /** Shared by each process that uses the datasets' storage, and held to move it. */
  STORAGE_USERS("hashtext('culvert.storage-users')"),
  /** Held to claim or move the datasets' storage. */
  STORAGE_MOVER("hashtext('culvert.storage-mover')");

  private final String key;

  AdvisoryLock(String key) {
    this.key = key;
  }

  public void lockForTransaction(Handle handle, Object... subject) {
    handle.execute(call("pg_advisory_xact_lock"), subject);
  }

  public boolean tryShareForTransaction(Handle handle) {
    return handle.select(call("pg_try_advisory_xact_lock_shared")).mapTo(boolean.class).one();
  }

  public void lockForSession(Handle session) {
    session.execute(call("pg_advisory_lock"));
  }

  public boolean tryLockForSession(Handle session, Object... subject) {
    return session.select(call("pg_try_advisory_lock"), subject).mapTo(boolean.class).one();
  }

  public void unlock(Handle session, Object... subject) {
    session.execute(call("pg_advisory_unlock"), subject);
  }

  public void shareForSession(Handle session) {
    session.execute(call("pg_advisory_lock_shared"));
  }

  public void unshare(Handle session) {
    session.execute(call("pg_advisory_unlock_shared"));
  }

  /** Frees all that the session holds or shares, before it goes back to the pool. */
  public static void unlockAll(Handle session) {
    session.execute("SELECT pg_advisory_unlock_all()");
  }

  private String call(String function) {
    return "SELECT %s(%s)".formatted(function, key);
  }
}
