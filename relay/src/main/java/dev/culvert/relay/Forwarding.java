package dev.culvert.relay;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.HandlerRegistry;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Passes calls of the named services on to the server as bytes. A message is asked of one side only
 * when the other can take it, so the relay holds at most one each way. The server does the
 * authentication, and its first response is what lets the connection out of the lobby.
 */
final class Forwarding extends HandlerRegistry implements ServerCallHandler<byte[], byte[]> {
  private static final MethodDescriptor.Marshaller<byte[]> BYTES =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] value) {
          return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
          try {
            return stream.readAllBytes();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      };

  private final Set<String> services;
  private final io.grpc.Channel server;

  Forwarding(Set<String> services, io.grpc.Channel server) {
    this.services = services;
    this.server = server;
  }

  @Override
  public @Nullable ServerMethodDefinition<?, ?> lookupMethod(
      String method, @Nullable String authority) {
    String service = MethodDescriptor.extractFullServiceName(method);
    if (service == null || !services.contains(service)) {
      return null;
    }
    return ServerMethodDefinition.create(
        MethodDescriptor.newBuilder(BYTES, BYTES)
            .setType(MethodDescriptor.MethodType.UNKNOWN)
            .setFullMethodName(method)
            .build(),
        this);
  }

  @Override
  public ServerCall.Listener<byte[]> startCall(ServerCall<byte[], byte[]> site, Metadata headers) {
    ClientCall<byte[], byte[]> onward =
        server.newCall(site.getMethodDescriptor(), CallOptions.DEFAULT);
    Demand fromSite = new Demand(onward::isReady, () -> site.request(1));
    Demand fromServer = new Demand(site::isReady, () -> onward.request(1));
    onward.start(new FromServer(site, Visitor.current(), fromServer, fromSite), headers);
    fromSite.want();
    fromServer.want();
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(byte[] message) {
        onward.sendMessage(message);
        fromSite.want();
      }

      @Override
      public void onHalfClose() {
        onward.halfClose();
      }

      @Override
      public void onCancel() {
        onward.cancel("The site has gone", null);
      }

      @Override
      public void onReady() {
        fromServer.retry();
      }
    };
  }

  private static final class FromServer extends ClientCall.Listener<byte[]> {
    private final ServerCall<byte[], byte[]> site;
    private final Visitor visitor;
    private final Demand fromServer;
    private final Demand fromSite;

    FromServer(
        ServerCall<byte[], byte[]> site, Visitor visitor, Demand fromServer, Demand fromSite) {
      this.site = site;
      this.visitor = visitor;
      this.fromServer = fromServer;
      this.fromSite = fromSite;
    }

    @Override
    public void onHeaders(Metadata headers) {
      visitor.seat().admit();
      site.sendHeaders(headers);
    }

    @Override
    public void onMessage(byte[] message) {
      site.sendMessage(message);
      fromServer.want();
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      site.close(status, trailers);
    }

    @Override
    public void onReady() {
      fromSite.retry();
    }
  }
}
