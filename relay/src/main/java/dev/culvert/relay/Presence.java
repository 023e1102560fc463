package dev.culvert.relay;

import dev.culvert.proto.v1.PresenceReport;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the server who is connected, and ends the sessions that it says are revoked. */
final class Presence {
  private static final Logger LOG = LoggerFactory.getLogger(Presence.class);

  private final HostPort address;
  private final Sessions sessions;
  private final io.grpc.Channel server;
  private long reported = -1;
  private boolean failing;

  Presence(HostPort address, Sessions sessions, io.grpc.Channel server) {
    this.address = address;
    this.sessions = sessions;
    this.server = server;
  }

  synchronized void report() {
    long changes = sessions.changes();
    PresenceReport.Builder report = PresenceReport.newBuilder().setRelay(address.toString());
    if (changes != reported) {
      report
          .setComplete(true)
          .addAllSessions(sessions.all().stream().map(Session::report).toList());
    }
    try {
      end(
          Set.copyOf(
              RegistryCalls.registry(server).report(report.build()).getRevokedSessionIdsList()));
      reported = changes;
      failing = false;
    } catch (RuntimeException e) {
      if (!failing && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Cannot report to the server, and will keep trying: {}", e.toString());
      }
      reported = -1;
      failing = true;
    }
  }

  private void end(Set<String> revoked) {
    if (revoked.isEmpty()) {
      return;
    }
    for (Session session : sessions.all()) {
      if (revoked.contains(session.id())) {
        session.end(
            new WireException(
                "UNAUTHENTICATED",
                "Agent " + session.agentName() + " was revoked.",
                "Ask the platform's admin for a new token, and run `culvert-agent enroll --replace`."));
      }
    }
  }
}
