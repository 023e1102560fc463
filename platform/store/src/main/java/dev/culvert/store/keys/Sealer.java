package dev.culvert.store.keys;

import org.jdbi.v3.core.Handle;

/** Seals secrets with the key in use. */
public interface Sealer {
  /** The result must be stored in the handle's transaction, which a rotation then waits for. */
  String seal(Handle handle, byte[] secret, String context);
}
