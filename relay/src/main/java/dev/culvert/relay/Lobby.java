package dev.culvert.relay;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.grpc.Context;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Holds each new connection until it has shown a right to be here, with a limit on its time, its
 * bytes and the number of its kind. Strangers thus cost a bounded amount, and crowd out only one
 * another: when the lobby is full, the address with the most connections loses its oldest. In the
 * same way a box or a publish key crowds out only its own connections.
 */
final class Lobby {
  private static final int CAPACITY = 512;
  private static final int BYTE_LIMIT = 256 * 1024;

  /** Room for `doctor`, and for links that have died without the relay having noticed yet. */
  private static final int PER_HOLDER = 8;

  private final Duration timeLimit;
  private final Tally tally;
  private final Shares<String> strangers = new Shares<>();
  private final Shares<String> known = new Shares<>();

  Lobby(Duration timeLimit, Tally tally) {
    this.timeLimit = timeLimit;
    this.tally = tally;
  }

  /** The seat belongs first in the channel's pipeline. */
  Seat enter(Channel channel) {
    Seat seat = new Seat(channel);
    addStranger(channel).ifPresent(oldest -> turnOut(oldest, Tally.Refusal.STRANGER));
    channel.closeFuture().addListener(closed -> seat.leave());
    return seat;
  }

  synchronized int strangers() {
    return strangers.size();
  }

  private void turnOut(Channel channel, Tally.Refusal reason) {
    tally.refused(reason);
    Connections.drop(channel);
  }

  private synchronized Optional<Channel> addStranger(Channel channel) {
    strangers.add(Shares.origin(channel), channel);
    if (strangers.size() <= CAPACITY) {
      return Optional.empty();
    }
    Channel oldest = strangers.largest().get(0);
    strangers.remove(oldest);
    return Optional.of(oldest);
  }

  private synchronized Optional<Channel> addKnown(String holder, Channel channel) {
    strangers.remove(channel);
    if (channel.isOpen()) {
      known.add(holder, channel);
    }
    List<Channel> held = known.of(holder);
    if (held.size() <= PER_HOLDER) {
      return Optional.empty();
    }
    known.remove(held.get(0));
    return Optional.of(held.get(0));
  }

  private synchronized void remove(Shares<String> from, Channel channel) {
    from.remove(channel);
  }

  final class Seat extends ChannelInboundHandlerAdapter {
    private final Channel channel;
    private Future<?> deadline;
    private int uses;
    private volatile boolean admitted;
    private long bytes;

    private Seat(Channel channel) {
      this.channel = channel;
      this.deadline = dropLater();
    }

    /**
     * Counts the connection among those of a box or a key, and no longer among the strangers. So
     * thousands of boxes can wait for the server's word at once. Its time and bytes stay limited.
     */
    void belongTo(String holder) {
      addKnown(holder, channel).ifPresent(oldest -> turnOut(oldest, Tally.Refusal.CONNECTIONS));
    }

    /** Lifts the limits. */
    void admit() {
      synchronized (this) {
        uses++;
        admitted = true;
        deadline.cancel(false);
      }
      remove(strangers, channel);
    }

    /** What the connection was admitted for is over, so it has a stranger's time left. */
    private synchronized void dismiss() {
      if (--uses == 0 && channel.isOpen() && !channel.eventLoop().isShuttingDown()) {
        deadline = dropLater();
      }
    }

    private void leave() {
      admit();
      remove(known, channel);
    }

    private Future<?> dropLater() {
      return channel
          .eventLoop()
          .schedule(
              () -> turnOut(channel, Tally.Refusal.STRANGER), timeLimit.toMillis(), MILLISECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      bytes += ((ByteBuf) message).readableBytes();
      if (admitted || bytes <= BYTE_LIMIT) {
        context.fireChannelRead(message);
      } else {
        ReferenceCountUtil.release(message);
        turnOut(channel, Tally.Refusal.STRANGER);
      }
    }

    /** Lifts the limits for as long as the call of this context lasts, however it ends. */
    void admitFor(Context call) {
      admit();
      call.addListener(ended -> dismiss(), Runnable::run);
    }
  }
}
