package dev.culvert.serve;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.InternalTls;
import dev.culvert.proto.v1.PulseGrpc;
import dev.culvert.proto.v1.PulseReply;
import dev.culvert.proto.v1.PulseRequest;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.server.nodes.InternalReplies;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import io.grpc.BindableService;
import io.grpc.Codec;
import io.grpc.DecompressorRegistry;
import io.grpc.Server;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The port at which the roles of other processes call this one. */
final class InternalPort {
  private final List<ServerServiceDefinition> services = new ArrayList<>();

  InternalPort(Database database) {
    forAnyone(
        new PulseGrpc.PulseImplBase() {
          @Override
          public void feel(PulseRequest request, StreamObserver<PulseReply> reply) {
            InternalReplies.send(
                reply,
                () -> {
                  database.execute(handle -> handle.execute("SELECT 1"));
                  return PulseReply.getDefaultInstance();
                });
          }
        });
  }

  void forAnyone(BindableService service) {
    services.add(service.bindService());
  }

  void behind(ServerInterceptor guard, BindableService service) {
    services.add(ServerInterceptors.intercept(service, guard));
  }

  Server open(InetSocketAddress listen, Supplier<Identity> identity) {
    try {
      return NettyServerBuilder.forAddress(listen)
          .sslContext(InternalTls.server(identity))
          .addServices(services)
          .handshakeTimeout(20, SECONDS)
          .keepAliveTime(Liveness.DEFAULT.pingInterval().toSeconds(), SECONDS)
          .keepAliveTimeout(Liveness.DEFAULT.timeout().toSeconds(), SECONDS)
          .permitKeepAliveTime(5, SECONDS)
          .maxConnectionIdle(60, SECONDS)
          .decompressorRegistry(
              DecompressorRegistry.emptyInstance().with(Codec.Identity.NONE, false))
          .maxInboundMessageSize(RelayChannels.MAX_MESSAGE_BYTES)
          .build()
          .start();
    } catch (IOException e) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "cannot listen for other roles on %s:%d: %s"
              .formatted(
                  listen.getHostString(),
                  listen.getPort(),
                  Throwables.getRootCause(e).getMessage()),
          "Stop what holds that port, or give another with --internal-listen.",
          e);
    }
  }
}
