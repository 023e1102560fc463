package dev.culvert.relay;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.proto.trust.Grants;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.v1.DialOrder;
import dev.culvert.proto.v1.Grant;
import dev.culvert.proto.v1.RelayMessage;
import dev.culvert.proto.v1.RelayPing;
import dev.culvert.proto.v1.SignedGrant;
import dev.culvert.proto.v1.SwitchboardGrpc;
import dev.culvert.proto.v1.TunnelTicket;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Replies;
import dev.culvert.proto.wire.WireException;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;

/** Opens a tunnel for a worker: asks the agent's boxes in turn until one has reached the source. */
final class Switchboard extends SwitchboardGrpc.SwitchboardImplBase {
  /** Longer than an agent takes to give up on the source and then on the relay. */
  private static final Duration DIAL_LIMIT = Duration.ofSeconds(25);

  private static final Duration WORKER_LIMIT = Duration.ofSeconds(20);

  private final RelaySettings settings;
  private final GrantCheck grants;
  private final Sessions sessions;
  private final Passages passages;
  private final io.grpc.Channel server;
  private final ScheduledExecutorService timer;

  Switchboard(
      RelaySettings settings,
      GrantCheck grants,
      Sessions sessions,
      Passages passages,
      io.grpc.Channel server,
      ScheduledExecutorService timer) {
    this.settings = settings;
    this.grants = grants;
    this.sessions = sessions;
    this.passages = passages;
    this.server = server;
    this.timer = timer;
  }

  @Override
  public void open(SignedGrant signed, StreamObserver<TunnelTicket> reply) {
    Replies.send(reply, () -> TunnelTicket.newBuilder().setTicket(open(signed).ticket()).build());
  }

  @Override
  public void ping(RelayPing ping, StreamObserver<RelayPing> reply) {
    Replies.send(reply, () -> ping);
  }

  private Passage open(SignedGrant signed) {
    Grants.Verified verified = redeem(signed);
    try {
      Passage passage = connect(signed, verified);
      sessions.tally().opened();
      return passage;
    } catch (WireException e) {
      boolean full = e.code().equals("LIMIT_EXCEEDED");
      sessions.tally().refused(full ? Tally.Refusal.TUNNEL_LIMIT : Tally.Refusal.DIAL);
      Grant grant = verified.grant();
      Passage.log(
          grant.getBuildRid(), "No tunnel to agent " + grant.getAgentRid() + ": " + e.code());
      throw e;
    }
  }

  private Grants.Verified redeem(SignedGrant signed) {
    try {
      Visitor visitor = Visitor.current();
      if (!(visitor.peer() instanceof Peer.Worker)) {
        throw new WireException("FORBIDDEN", "Only a worker may open a tunnel.", "Run a build.");
      }
      Grants.Verified verified = grants.redeem(signed);
      visitor.seat().admit();
      return verified;
    } catch (WireException e) {
      sessions.tally().refused(Tally.Refusal.GRANT);
      throw e;
    }
  }

  private Passage connect(SignedGrant signed, Grants.Verified verified) {
    Grant grant = verified.grant();
    List<Session> boxes =
        sessions.of(grant.getOntologyRid(), grant.getAgentRid()).stream()
            .filter(session -> grant.getCancel() || !session.isDraining())
            .sorted(Comparator.comparing(Session::isSilent))
            .toList();
    WireException failure = null;
    for (Session session : boxes) {
      Passage passage = reserve(session, grant);
      try {
        boolean last = !grant.getHasFallback() && session.equals(boxes.get(boxes.size() - 1));
        dial(
            session,
            passage,
            signed,
            settings.answerTimeout().multipliedBy(last ? 3 : 1),
            verified.target());
        passage.expectWorker(
            timer.schedule(
                () -> passage.abort(session.offline("was left waiting by the worker")),
                WORKER_LIMIT.toSeconds(),
                SECONDS));
        return passage;
      } catch (WireException e) {
        passage.abort(e);
        // What a box found says more than that another is away.
        failure = failure == null || failure.code().equals("AGENT_OFFLINE") ? e : failure;
      }
    }
    throw failure == null ? absence(grant) : failure;
  }

  private WireException absence(Grant grant) {
    try {
      return new WireException(RegistryCalls.registry(server).explainAbsence(grant), null);
    } catch (StatusRuntimeException e) {
      return WireException.retryable(
          "AGENT_OFFLINE",
          "Agent " + grant.getAgentRid() + " is offline.",
          "Run `culvert-agent doctor` on its box.");
    }
  }

  private synchronized Passage reserve(Session session, Grant grant) {
    long open =
        Integer.toUnsignedLong(grant.getOpenElsewhere())
            + sessions.of(grant.getOntologyRid(), grant.getAgentRid()).stream()
                .mapToInt(Session::openTunnels)
                .sum();
    // Each open tunnel may need one more to cancel its query.
    if (open >= settings.tunnelsPerAgent() * (grant.getCancel() ? 2L : 1L)) {
      throw new WireException(
          "LIMIT_EXCEEDED",
          "Agent "
              + session.agentName()
              + " has "
              + open
              + " tunnels open, and the limit is "
              + settings.tunnelsPerAgent()
              + " (agent-tunnels).",
          "Run fewer builds through it at once, or raise it with culvert serve --limit agent-tunnels=N.");
    }
    Passage passage = passages.create(session, grant.getBuildRid());
    session.add(passage);
    return passage;
  }

  private static void dial(
      Session session, Passage passage, SignedGrant grant, Duration answerLimit, HostPort target) {
    DialOrder order = DialOrder.newBuilder().setTicket(passage.ticket()).setGrant(grant).build();
    if (!session.send(RelayMessage.newBuilder().setDial(order).build())) {
      throw session.offline("lost its link to the relay");
    }
    if (joinsWithin(passage, answerLimit)) {
      return;
    }
    if (!passage.isAccepted()) {
      session.markSilent();
      throw session.offline("does not answer");
    }
    if (!joinsWithin(passage, DIAL_LIMIT)) {
      throw new WireException(
          "SOURCE_UNREACHABLE",
          "Agent " + session.agentName() + " did not reach " + target + " in time.",
          "Run `culvert-agent doctor` on its box; the site's DNS may be slow.");
    }
  }

  private static boolean joinsWithin(Passage passage, Duration limit) {
    try {
      Uninterruptibles.getUninterruptibly(passage.agentJoined(), limit.toMillis(), MILLISECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      throw WireException.from(e).orElseThrow();
    }
  }
}
