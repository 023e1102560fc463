package dev.culvert.store.nodes;

import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** The fingerprint of the certificate authority that the platform's first server made. */
public final class KnownAuthority {
  private KnownAuthority() {}

  public static Optional<String> find(Handle handle) {
    return handle.select("SELECT fingerprint FROM authority").mapTo(String.class).findOne();
  }

  public static void set(Handle handle, String fingerprint) {
    handle.execute(
        """
        INSERT INTO authority (fingerprint) VALUES (?)
        ON CONFLICT (single) DO UPDATE SET fingerprint = excluded.fingerprint
        """,
        fingerprint);
  }
}
