package dev.culvert.relay;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.proto.v1.PresenceReply;
import dev.culvert.proto.v1.PresenceReport;
import dev.culvert.proto.v1.RegistryGrpc;
import dev.culvert.proto.wire.WireException;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the server who is connected, and ends the sessions that it says are revoked. A report holds
 * only what has changed, unless the one before it may have been lost.
 */
final class Presence {
  private static final Logger LOG = LoggerFactory.getLogger(Presence.class);

  private final Sessions sessions;
  private final Roster roster;
  private final io.grpc.Channel server;
  private final Set<Session> reported = new HashSet<>();
  private long mark = new SecureRandom().nextLong();
  private boolean inStep;
  private boolean failing;

  Presence(Sessions sessions, Roster roster, io.grpc.Channel server) {
    this.sessions = sessions;
    this.roster = roster;
    this.server = server;
  }

  synchronized void report() {
    send(draft(), RegistryCalls.registry(server));
  }

  /**
   * Takes the relay out of use at once. A server that is away does not hold up the stop for long.
   */
  synchronized void signOff() {
    send(draft().setStopping(true), RegistryCalls.registry(server).withDeadlineAfter(5, SECONDS));
  }

  private PresenceReport.Builder draft() {
    PresenceReport.Builder report = PresenceReport.newBuilder();
    Collection<Session> news = sessions.takeChanged();
    if (inStep) {
      report.setAfter(mark);
    } else {
      reported.clear();
      news = sessions.all();
    }
    for (Session session : news) {
      if (!session.hasEnded()) {
        reported.add(session);
        report.addSessions(session.report());
      } else if (reported.remove(session)) {
        report.addSessions(session.report()).addEndedSessionIds(session.id());
      }
    }
    if (!inStep || report.getSessionsCount() > 0) {
      mark++;
    }
    return report.setMark(mark);
  }

  private void send(PresenceReport.Builder report, RegistryGrpc.RegistryBlockingStub registry) {
    try {
      PresenceReply reply = registry.report(report.build());
      inStep = !reply.getOutOfStep();
      failing = false;
      end(Set.copyOf(reply.getRevokedSessionIdsList()));
      roster.offer(reply.getRelays());
    } catch (RuntimeException e) {
      if (!failing && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Cannot report to the server, and will keep trying: {}", e.toString());
      }
      inStep = false;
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
