package dev.culvert.relay.control;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.proto.v1.PresenceReply;
import dev.culvert.proto.v1.PresenceReport;
import dev.culvert.proto.v1.RegistryGrpc;
import dev.culvert.proto.wire.WireException;
import dev.culvert.relay.registry.RegistryCalls;
import dev.culvert.relay.tunnels.AgentSession;
import dev.culvert.relay.tunnels.AgentSessions;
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
public final class PresenceReporter {
  private static final Logger LOG = LoggerFactory.getLogger(PresenceReporter.class);

  private final AgentSessions sessions;
  private final RelayListCache relayList;
  private final io.grpc.Channel server;
  private final Set<AgentSession> reported = new HashSet<>();
  private long mark = new SecureRandom().nextLong();
  private boolean inStep;
  private boolean failing;

  public PresenceReporter(
      AgentSessions sessions, RelayListCache relayList, io.grpc.Channel server) {
    this.sessions = sessions;
    this.relayList = relayList;
    this.server = server;
  }

  public synchronized void report() {
    send(draft(), RegistryCalls.registry(server));
  }

  /**
   * Takes the relay out of use at once. A server that is away does not hold up the stop for long.
   */
  public synchronized void signOff() {
    send(draft().setStopping(true), RegistryCalls.registry(server).withDeadlineAfter(5, SECONDS));
  }

  private PresenceReport.Builder draft() {
    PresenceReport.Builder report = PresenceReport.newBuilder();
    Collection<AgentSession> news = sessions.takeChanged();
    if (inStep) {
      report.setAfter(mark);
    } else {
      reported.clear();
      news = sessions.all();
    }
    for (AgentSession session : news) {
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
      relayList.offer(reply.getRelays());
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
    for (AgentSession session : sessions.all()) {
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
