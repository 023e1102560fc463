package dev.culvert.worker.sources;

import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to log in to a source database.
 *
 * @param name the connection's apiName, for messages
 * @param caCertificate PEM text; null trusts the Java runtime's public authorities
 */
public record Source(
    String name,
    String url,
    String username,
    String password,
    TlsChoice tls,
    @Nullable String caCertificate,
    Dialer dialer) {

  @Override
  public String toString() {
    return name;
  }
}
