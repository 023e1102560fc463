package dev.culvert.relay.downloads;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.culvert.proto.v1.PackagePart;
import dev.culvert.proto.v1.PackageRequest;
import dev.culvert.proto.v1.RegistryGrpc;
import dev.culvert.relay.port.Disconnects;
import dev.culvert.relay.port.RelayCounters;
import dev.culvert.relay.port.SiteConnection;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.timeout.WriteTimeoutHandler;
import io.netty.util.ReferenceCountUtil;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Serves the agent's package over HTTPS to anyone, so that a site can install through the one port
 * that it has opened. It holds no secret, and the printed checksum is what a site trusts.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes its channel.
public final class PackageDownloads {
  private static final String PATH = "/culvert-agent.tar.gz";
  private static final int STALL_SECONDS = 60;

  private final DownloadSlots slots = new DownloadSlots();
  private final RelayCounters counters;
  private final io.grpc.Channel server;

  public PackageDownloads(io.grpc.Channel server, RelayCounters counters) {
    this.counters = counters;
    this.server = server;
  }

  public void serve(ChannelPipeline pipeline, SiteConnection client) {
    pipeline.addLast(
        new WriteTimeoutHandler(STALL_SECONDS), new HttpServerCodec(), new Request(client));
  }

  private static void refuse(Channel channel, HttpResponseStatus status, String text) {
    ByteBuf body = Unpooled.copiedBuffer(text + "\n", UTF_8);
    channel.write(head(status, body.readableBytes(), "text/plain; charset=utf-8"));
    channel
        .writeAndFlush(new DefaultLastHttpContent(body))
        .addListener(ChannelFutureListener.CLOSE);
  }

  private static HttpResponse head(HttpResponseStatus status, long length, String type) {
    HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, status);
    head.headers()
        .set("content-length", length)
        .set("content-type", type)
        .set("connection", "close");
    return head;
  }

  private final class Request extends SimpleChannelInboundHandler<HttpRequest> {
    private final SiteConnection client;
    private boolean answered;

    Request(SiteConnection client) {
      this.client = client;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
      Channel channel = context.channel();
      if (answered) {
        Disconnects.drop(channel);
      } else if (!request.method().equals(HttpMethod.GET) || !request.uri().equals(PATH)) {
        refuse(
            channel,
            HttpResponseStatus.NOT_FOUND,
            "This is a Culvert relay. It serves only " + PATH + ".");
      } else if (!slots.take(channel)) {
        counters.refused(RelayCounters.Refusal.DOWNLOAD);
        refuse(
            channel,
            HttpResponseStatus.SERVICE_UNAVAILABLE,
            "Too many downloads; try again shortly.");
      } else {
        client.slot().admit();
        RegistryGrpc.newStub(server)
            .withDeadlineAfter(2, TimeUnit.HOURS)
            .withExecutor(channel.eventLoop())
            .fetchPackage(PackageRequest.getDefaultInstance(), new Transfer(channel));
      }
      answered = true;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
      if (message instanceof HttpRequest) {
        super.channelRead(context, message);
      } else {
        ReferenceCountUtil.release(message);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      Disconnects.drop(context.channel());
    }
  }

  /** Asks the server for each part when the one before has been written. */
  private static final class Transfer
      implements ClientResponseObserver<PackageRequest, PackagePart> {
    private final Channel channel;
    private @Nullable ClientCallStreamObserver<PackageRequest> call;
    private boolean started;

    Transfer(Channel channel) {
      this.channel = channel;
    }

    @Override
    public void beforeStart(ClientCallStreamObserver<PackageRequest> starting) {
      call = starting;
      starting.disableAutoRequestWithInitial(1);
      channel.closeFuture().addListener(closed -> starting.cancel("The download has ended", null));
    }

    @Override
    public void onNext(PackagePart part) {
      if (!started) {
        started = true;
        channel.write(head(HttpResponseStatus.OK, part.getTotalBytes(), "application/gzip"));
      }
      channel
          .writeAndFlush(
              new DefaultHttpContent(
                  Unpooled.wrappedBuffer(part.getContent().asReadOnlyByteBuffer())))
          .addListener(written -> requireNonNull(call).request(1));
    }

    @Override
    public void onError(Throwable cause) {
      if (started) {
        Disconnects.drop(channel);
      } else {
        refuse(
            channel,
            HttpResponseStatus.SERVICE_UNAVAILABLE,
            "The platform cannot serve the package now.");
      }
    }

    @Override
    public void onCompleted() {
      channel
          .writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT)
          .addListener(ChannelFutureListener.CLOSE);
    }
  }
}
