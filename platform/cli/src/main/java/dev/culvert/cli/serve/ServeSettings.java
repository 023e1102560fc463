package dev.culvert.cli.serve;

import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.api.ServerCertificate;
import dev.culvert.server.mail.Mailer;
import dev.culvert.store.limits.Limits;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What {@code serve} was told.
 *
 * @param installation the folder that holds {@code bin}, {@code lib} and {@code share}
 * @param relayAddress what agents and publishers dial
 * @param mailer null if there is no mail server
 */
record ServeSettings(
    Path installation,
    Path data,
    HostPort listen,
    @Nullable ServerCertificate certificate,
    boolean behindProxy,
    HostPort relayListen,
    HostPort relayAddress,
    @Nullable String databaseUrl,
    @Nullable Mailer mailer,
    Limits limits) {

  /** The API's address, as a command on this machine reaches it. */
  String localUrl() {
    boolean everywhere = listen.host().equals("0.0.0.0") || listen.host().equals("::");
    HostPort address = everywhere ? new HostPort("127.0.0.1", listen.port()) : listen;
    return (certificate == null ? "http://" : "https://") + address;
  }
}
