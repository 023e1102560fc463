package dev.culvert.store.keys;

import java.util.List;
import org.jdbi.v3.core.Handle;

/** The place where the secrets of one {@link KeyUse} are stored. */
public interface SealedColumn {
  /**
   * One stored secret.
   *
   * @param context what it was sealed under
   */
  record Secret(String rid, String sealed, String context) {}

  List<Secret> all(Handle handle);

  void replace(Handle handle, String rid, String sealed);
}
