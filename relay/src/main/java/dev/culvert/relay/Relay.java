package dev.culvert.relay;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.proto.wire.Timers;
import dev.culvert.proto.wire.WireException;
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
  private final Tally tally = new Tally();
  private final Sessions sessions = new Sessions(tally);
  private final Lobby lobby;
  private final Entrance entrance;
  private final Presence presence;
  private final Server listener;

  /**
   * Listens from now on.
   *
   * @param server leads to the server's {@code Registry} and to the services that are passed on
   */
  public Relay(RelaySettings settings, io.grpc.Channel server, Clock clock) throws IOException {
    RelayCertificate certificate = new RelayCertificate(server, clock);
    Passages passages = new Passages();
    lobby = new Lobby(settings.strangerTimeout(), tally);
    entrance = new Entrance(certificate::tls, lobby, passages, new Downloads(server, tally));
    GrantCheck grants = new GrantCheck(certificate.authority(), certificate.name(), clock);
    Roster roster = new Roster(sessions, Fingerprint.of(certificate.authority()));
    presence = new Presence(sessions, roster, server);
    listener =
        listener(settings)
            // The interceptor that is added last runs first.
            .intercept(new CallLimit())
            .intercept(Visitor.intoContext())
            .addService(new EnrollmentDesk(server))
            .addService(new ControlDesk(sessions, roster, server, clock))
            .addService(new Switchboard(settings, grants, sessions, passages, server, deadlines))
            .fallbackHandlerRegistry(new Forwarding(roster, server))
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
            settings.listen(), InternalNettyServerCredentials.create(entrance))
        .channelType(NioServerSocketChannel.class)
        .bossEventLoopGroup(loops)
        .workerEventLoopGroup(loops)
        .withOption(ChannelOption.SO_BACKLOG, 4096)
        // To gRPC a tunnel is a handshake that never ends. The lobby sets the real limit.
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
    return sessions.all().stream().mapToInt(Session::openTunnels).sum();
  }

  @Override
  public void bindTo(MeterRegistry meters) {
    gauge(meters, "agents", "Agents that have a box connected", sessions::agents);
    gauge(meters, "tunnels", "Tunnels that are open", this::openTunnels);
    gauge(meters, "connections", "Connections of every kind", entrance::connections);
    gauge(meters, "strangers", "Connections that have yet to show who they are", lobby::strangers);
    tally.bindTo(meters);
  }

  private static void gauge(
      MeterRegistry meters, String name, String what, Supplier<Number> value) {
    Gauge.builder("culvert.relay." + name, value).description(what).register(meters);
  }

  @Override
  public void close() {
    entrance.close();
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
