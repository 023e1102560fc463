package dev.culvert.relay.publishing;

import com.google.common.primitives.Bytes;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.v1.PublishReply;
import dev.culvert.proto.v1.PublishRequest;
import dev.culvert.proto.v1.PublishingGrpc;
import dev.culvert.proto.v1.SignedRelayList;
import dev.culvert.relay.control.RelayListCache;
import dev.culvert.relay.port.SiteConnection;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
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
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Passes publishers' calls on to the server as bytes. A message is asked of one side only when the
 * other can take it, so the relay holds at most one each way. The server does the authentication,
 * and its first response is what admits the connection.
 */
public final class PublishProxy extends HandlerRegistry
    implements ServerCallHandler<byte[], byte[]> {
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

  private final RelayListCache relayList;
  private final io.grpc.Channel server;

  public PublishProxy(RelayListCache relayList, io.grpc.Channel server) {
    this.relayList = relayList;
    this.server = server;
  }

  @Override
  public @Nullable ServerMethodDefinition<?, ?> lookupMethod(
      String method, @Nullable String authority) {
    if (!method.equals(PublishingGrpc.getPublishMethod().getFullMethodName())) {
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
    FlowControl fromSite = new FlowControl(onward::isReady, () -> site.request(1));
    FlowControl fromServer = new FlowControl(site::isReady, () -> onward.request(1));
    FromServer replies = new FromServer(site, fromServer, fromSite);
    onward.start(replies, headers);
    fromSite.want();
    fromServer.want();
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(byte[] message) {
        replies.noteKey(message);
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

  private final class FromServer extends ClientCall.Listener<byte[]> {
    private final ServerCall<byte[], byte[]> site;
    private final SiteConnection client = SiteConnection.current();
    private final Context call = Context.current();
    private final FlowControl fromServer;
    private final FlowControl fromSite;
    private volatile @Nullable String key;
    private SignedRelayList told = SignedRelayList.getDefaultInstance();

    FromServer(ServerCall<byte[], byte[]> site, FlowControl fromServer, FlowControl fromSite) {
      this.site = site;
      this.fromServer = fromServer;
      this.fromSite = fromSite;
    }

    /** The first message is the hello, whose key the connection is counted against. */
    void noteKey(byte[] message) {
      if (key == null) {
        try {
          String secret = PublishRequest.parseFrom(message).getHello().getSecret();
          key = HexFormat.of().formatHex(Invitation.hash(secret));
        } catch (InvalidProtocolBufferException serverRefusesIt) {
          key = "";
        }
      }
    }

    @Override
    public void onHeaders(Metadata headers) {
      String accepted = key;
      if (accepted != null) {
        client.slot().belongTo(accepted);
        client.slot().admitFor(call);
      }
      site.sendHeaders(headers);
    }

    @Override
    public void onMessage(byte[] message) {
      site.sendMessage(withRelays(message));
      fromServer.want();
    }

    /** Two encoded messages in a row read as one with the fields of both. */
    private byte[] withRelays(byte[] reply) {
      SignedRelayList relays = relayList.current();
      if (relays.equals(told)) {
        return reply;
      }
      told = relays;
      return Bytes.concat(reply, PublishReply.newBuilder().setRelays(relays).build().toByteArray());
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
