package dev.culvert.relay.port;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import java.util.concurrent.Future;

/** The two ways to end a connection. Any thread may use them. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
public final class Disconnects {
  private static final int FLUSH_SECONDS = 5;

  private Disconnects() {}

  /** Closes at once, without waiting for TLS to say goodbye to a peer that may not be reading. */
  public static void drop(Channel channel) {
    ChannelHandlerContext first = channel.pipeline().firstContext();
    if (first != null) {
      first.close();
    }
  }

  /** Closes once what was written has gone out, or after a few seconds. */
  public static void finish(Channel channel) {
    if (channel.isOpen() && !channel.eventLoop().isShuttingDown()) {
      Future<?> deadline =
          channel.eventLoop().schedule(() -> drop(channel), FLUSH_SECONDS, SECONDS);
      channel.closeFuture().addListener(closed -> deadline.cancel(false));
      channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }
  }
}
