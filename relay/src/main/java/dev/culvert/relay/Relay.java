package dev.culvert.relay;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.proto.wire.Timers;
import dev.culvert.proto.wire.WireException;
import dev.culvert.relay.control.ControlEndpoint;
import dev.culvert.relay.control.EnrollmentEndpoint;
import dev.culvert.relay.control.PresenceReporter;
import dev.culvert.relay.control.RelayListCache;
import dev.culvert.relay.downloads.PackageDownloads;
import dev.culvert.relay.port.AdmissionControl;
import dev.culvert.relay.port.CallLimit;
import dev.culvert.relay.port.RelayCounters;
import dev.culvert.relay.port.RelaySettings;
import dev.culvert.relay.port.SiteConnection;
import dev.culvert.relay.publishing.PublishProxy;
import dev.culvert.relay.registry.RelayCertificate;
import dev.culvert.relay.tunnels.AgentSession;
import dev.culvert.relay.tunnels.AgentSessions;
import dev.culvert.relay.tunnels.GrantCheck;
import dev.culvert.relay.tunnels.RelayedTunnels;
import dev.culvert.relay.tunnels.TunnelOpener;
import io.grpc.Codec;
import io.grpc.DecompressorRegistry;
import io.grpc.Server;
import io.grpc.netty.InternalNettyServerCredentials;
import io.grpc.netty.NettyServerBuilder;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A port that sites dial. It joins workers' tunnels to agents', and passes enrolment and publishing
 * on to the server. It holds no database connection, password or authority's key.
 */
public final class Relay implements AutoCloseable, MeterBinder {
  private final ScheduledExecutorService deadlines = Timers.named("relay-deadlines");
  private final ScheduledExecutorService upkeep = Timers.named("relay-upkeep");
  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(
          Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
          new DefaultThreadFactory("relay", true),
          NioIoHandler.newFactory());
  private final RelayCounters counters = new RelayCounters();
  private final AgentSessions sessions = new AgentSessions(counters);
  private final AdmissionControl admission;
  private final ProtocolSelector selector;
  private final PresenceReporter presence;
  private final Server listener;

  /**
   * Listens from now on.
   *
   * @param server leads to the server's {@code Registry} and to the services that are passed on
   */
  public Relay(RelaySettings settings, io.grpc.Channel server, Clock clock) throws IOException {
    RelayCertificate certificate = new RelayCertificate(server, clock);
    RelayedTunnels tunnels = new RelayedTunnels();
    admission = new AdmissionControl(settings.strangerTimeout(), counters);
    selector =
        new ProtocolSelector(
            certificate::tls, admission, tunnels, new PackageDownloads(server, counters));
    GrantCheck grants = new GrantCheck(certificate.authority(), certificate.name(), clock);
    RelayListCache relayList =
        new RelayListCache(sessions, Fingerprint.of(certificate.authority()));
    presence = new PresenceReporter(sessions, relayList, server);
    listener =
        listener(settings)
            // The interceptor that is added last runs first.
            .intercept(new CallLimit())
            .intercept(SiteConnection.intoContext())
            .addService(new EnrollmentEndpoint(server))
            .addService(new ControlEndpoint(sessions, relayList, server, clock))
            .addService(new TunnelOpener(settings, grants, sessions, tunnels, server, deadlines))
            .fallbackHandlerRegistry(new PublishProxy(relayList, server))
            .build();
    try {
      listener.start();
    } catch (IOException e) {
      stopThreads();
      throw e;
    }
    presence.report();
    Timers.repeat(upkeep, Duration.ofMillis(500), presence::report);
    Timers.repeat(upkeep, Duration.ofMillis(500), certificate::renewIfDue);
  }

  private NettyServerBuilder listener(RelaySettings settings) {
    return NettyServerBuilder.forAddress(
            settings.listen(), InternalNettyServerCredentials.create(selector))
        .channelType(NioServerSocketChannel.class)
        .bossEventLoopGroup(loops)
        .workerEventLoopGroup(loops)
        .withOption(ChannelOption.SO_BACKLOG, 4096)
        // To gRPC a tunnel is a handshake that never ends. Admission control sets the real limit.
        .handshakeTimeout(Long.MAX_VALUE, MILLISECONDS)
        .keepAliveTime(settings.liveness().pingInterval().toMillis(), MILLISECONDS)
        .keepAliveTimeout(settings.liveness().timeout().toMillis(), MILLISECONDS)
        .permitKeepAliveTime(5, SECONDS)
        .maxConnectionIdle(5, TimeUnit.MINUTES)
        .maxConcurrentCallsPerConnection(1024)
        // With gzip, the few bytes that a stranger may send would unpack to a thousand times more.
        .decompressorRegistry(DecompressorRegistry.emptyInstance().with(Codec.Identity.NONE, false))
        .maxInboundMessageSize(RelayChannels.MAX_MESSAGE_BYTES);
  }

  public int port() {
    return listener.getPort();
  }

  /** Tunnels that are open or being opened. */
  public int openTunnels() {
    return sessions.all().stream().mapToInt(AgentSession::openTunnels).sum();
  }

  @Override
  public void bindTo(MeterRegistry meters) {
    gauge(meters, "agents", "Agents that have a box connected", sessions::agents);
    gauge(meters, "tunnels", "Tunnels that are open", this::openTunnels);
    gauge(meters, "connections", "Connections of every kind", selector::connections);
    gauge(
        meters,
        "strangers",
        "Connections that have yet to show who they are",
        admission::strangers);
    counters.bindTo(meters);
  }

  private static void gauge(
      MeterRegistry meters, String name, String what, Supplier<Number> value) {
    Gauge.builder("culvert.relay." + name, value).description(what).register(meters);
  }

  @Override
  public void close() {
    selector.close();
    listener.shutdownNow();
    sessions
        .all()
        .forEach(
            session ->
                session.end(WireException.retryable("UNAVAILABLE", "The relay is stopping.", "")));
    stopThreads();
    presence.signOff();
  }

  private void stopThreads() {
    upkeep.shutdownNow();
    loops.shutdownGracefully(0, 2, SECONDS).awaitUninterruptibly(5, SECONDS);
    deadlines.shutdownNow();
  }
}
