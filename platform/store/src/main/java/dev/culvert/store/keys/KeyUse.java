package dev.culvert.store.keys;

import org.jdbi.v3.core.Handle;

/** What a key seals. Each use has one key, which only the processes of one role hold. */
public enum KeyUse {
  PASSWORDS("sealing.key", "worker", "connection"),
  SIGNING_SECRETS("automations.key", "server", "automation");

  private final String file;
  private final String holder;
  private final String table;

  KeyUse(String file, String holder, String table) {
    this.file = file;
    this.holder = holder;
    this.table = table;
  }

  /** The name of the key's file, by which users know the key. */
  public String file() {
    return file;
  }

  String holder() {
    return holder;
  }

  /** Holds off a rotation until the transaction ends, so that it misses nothing sealed in it. */
  void lockToSeal(Handle handle) {
    handle.execute("LOCK TABLE " + table + " IN ROW EXCLUSIVE MODE");
  }

  void lockToRotate(Handle handle) {
    handle.execute("LOCK TABLE " + table + " IN EXCLUSIVE MODE");
  }
}
