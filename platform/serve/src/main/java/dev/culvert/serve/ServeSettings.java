package dev.culvert.serve;

import dev.culvert.cli.Version;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.api.HttpServer;
import dev.culvert.server.api.ServerCertificate;
import dev.culvert.server.mail.Mailer;
import dev.culvert.store.limits.Limits;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code serve} was told.
 *
 * @param installation the folder that holds {@code bin}, {@code lib} and {@code share}
 * @param givenRelayAddress null if the flag was left out
 * @param mailer null if there is no mail server
 */
record ServeSettings(
    Path installation,
    RoleSettings roleSettings,
    Path data,
    HostPort listen,
    @Nullable ServerCertificate certificate,
    boolean behindProxy,
    HostPort relayListen,
    @Nullable HostPort givenRelayAddress,
    @Nullable String databaseUrl,
    StorageOptions storage,
    @Nullable Mailer mailer,
    Limits limits) {

  Set<ProcessRole> roles() {
    return roleSettings.roles();
  }

  /** What agents and publishers dial, for a relay beside a server. */
  HostPort relayAddress() {
    return givenRelayAddress == null ? relayListen : givenRelayAddress;
  }

  HttpServer.Settings http() {
    return new HttpServer.Settings(listen, certificate, limits, Version.current());
  }

  boolean has(ProcessRole role) {
    return roles().contains(role);
  }

  /** Whether other processes have the roles that this one lacks. */
  boolean split() {
    return roles().size() < ProcessRole.values().length;
  }

  /** The API's address, as a command on this machine reaches it. */
  String localUrl() {
    boolean everywhere = listen.host().equals("0.0.0.0") || listen.host().equals("::");
    HostPort address = everywhere ? new HostPort("127.0.0.1", listen.port()) : listen;
    return (certificate == null ? "http://" : "https://") + address;
  }
}
