package dev.culvert.agent.home;

import dev.culvert.agent.network.RelayAccess;
import dev.culvert.agent.network.WebProxy;
import dev.culvert.proto.trust.Certificates;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.proto.wire.WireException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What enrolment leaves on a box: who it is, and the way to its platform. It is one file, so that a
 * crash cannot leave a key and a certificate that do not belong together.
 *
 * @param relay the address in its token
 * @param tokenHash tells a repeat of the same enrolment from a different one
 */
public record Credentials(
    String agentName,
    HostPort relay,
    Optional<WebProxy> proxy,
    String tokenHash,
    Identity identity) {
  private static final String FILE = "identity.pem";
  private static final String FORMAT = "1";
  private static final Pattern FIELD = Pattern.compile("(?m)^([a-z-]+): (.*)$");

  public static Credentials load(Home home) {
    return find(home)
        .orElseThrow(
            () ->
                new WireException(
                    "NOT_FOUND",
                    "No agent is enrolled in " + home.directory() + ".",
                    "Check --home, or run `culvert-agent enroll` with a token on standard input."));
  }

  public static Optional<Credentials> find(Home home) {
    return home.read(FILE).map(text -> parse(text, home.directory().resolve(FILE)));
  }

  private static Credentials parse(String text, Path file) {
    Map<String, String> fields = new HashMap<>();
    FIELD.matcher(text).results().forEach(field -> fields.put(field.group(1), field.group(2)));
    String format = fields.getOrDefault("format", FORMAT);
    if (!format.equals(FORMAT)) {
      throw new WireException(
          "CONFLICT",
          file + " has format " + format + ", and this agent reads format " + FORMAT + ".",
          "Upgrade the agent.");
    }
    try {
      return new Credentials(
          fields.getOrDefault("agent", ""),
          HostPort.parse(fields.getOrDefault("relay", "")),
          Optional.ofNullable(fields.get("proxy"))
              .map(address -> new WebProxy(HostPort.parse(address), fields.get("proxy-login"))),
          fields.getOrDefault("token-hash", ""),
          new Identity(
              Certificates.keyFromPem(text),
              Certificates.certificateFromPem(text, 0),
              Certificates.certificateFromPem(text, 1)));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new WireException(
          "UNAUTHENTICATED",
          file + " is damaged: " + e.getMessage() + ".",
          "Restore it, or run `culvert-agent enroll --replace` with a new token.",
          e);
    }
  }

  public void save(Home home) {
    StringBuilder text = new StringBuilder();
    text.append(
        "format: "
            + FORMAT
            + "\nagent: "
            + agentName
            + "\nrelay: "
            + relay
            + "\ntoken-hash: "
            + tokenHash
            + "\n");
    proxy.ifPresent(through -> text.append("proxy: " + through.address() + "\n"));
    proxy.map(WebProxy::login).ifPresent(login -> text.append("proxy-login: " + login + "\n"));
    text.append(Certificates.toPem(identity.key()));
    text.append(Certificates.toPem(identity.certificate()))
        .append(Certificates.toPem(identity.authority()));
    home.write(FILE, text.toString());
  }

  public Credentials with(Identity renewed) {
    return new Credentials(agentName, relay, proxy, tokenHash, renewed);
  }

  public Credentials with(Optional<WebProxy> through) {
    return new Credentials(agentName, relay, through, tokenHash, identity);
  }

  public Fingerprint authority() {
    return Fingerprint.of(identity.authority());
  }

  /** Reads what the box has learnt of its platform's relays. */
  public RelayListFile relays(Home home) {
    return new RelayListFile(home, relay, authority());
  }

  /** The way to one of the relays. A remembered proxy comes before the environment's. */
  public RelayAccess access(
      HostPort address, Map<String, String> environment, Liveness liveness, Clock clock) {
    return new RelayAccess(
        address,
        authority(),
        proxy.or(() -> WebProxy.fromEnvironment(environment, address)),
        liveness,
        clock);
  }

  @Override
  public String toString() {
    return "agent " + agentName + " of " + relay;
  }
}
