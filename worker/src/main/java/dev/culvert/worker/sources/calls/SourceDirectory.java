package dev.culvert.worker.sources.calls;

import dev.culvert.worker.sources.dialect.SourceConfig;

/** Finds a connection for the server's test and explore calls. */
@FunctionalInterface
public interface SourceDirectory {
  /**
   * Returns the connection with its password opened and its route ready.
   *
   * @param requestRid stands where a build's rid would, in the tunnel's grant and the site's audit
   * @throws dev.culvert.store.errors.CulvertException if it is missing, paused or has no password
   */
  SourceConfig find(String connectionRid, String requestRid);
}
