package dev.culvert.serve.backup;

import java.time.Instant;
import org.jdbi.v3.core.Handle;

/**
 * The first entry of a backup.
 *
 * @param takenAt the moment whose state it holds
 * @param postgresVersion the major version that wrote the dump, which no older one can read
 */
record Manifest(int format, String culvertVersion, Instant takenAt, int postgresVersion) {
  static final int FORMAT = 1;

  static int postgresVersion(Handle session) {
    return session.select("SHOW server_version_num").mapTo(Integer.class).one() / 10_000;
  }
}
