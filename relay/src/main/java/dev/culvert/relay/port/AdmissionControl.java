package dev.culvert.relay.port;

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
 * another: when there is no room, the address with the most connections loses its oldest. In the
 * same way a box or a publish key crowds out only its own connections.
 */
public final class AdmissionControl {
  private static final int CAPACITY = 512;
  private static final int BYTE_LIMIT = 256 * 1024;

  /** Room for `doctor`, and for links that have died without the relay having noticed yet. */
  private static final int PER_HOLDER = 8;

  private final Duration timeLimit;
  private final RelayCounters counters;
  private final ConnectionsByOwner<String> strangers = new ConnectionsByOwner<>();
  private final ConnectionsByOwner<String> known = new ConnectionsByOwner<>();

  public AdmissionControl(Duration timeLimit, RelayCounters counters) {
    this.timeLimit = timeLimit;
    this.counters = counters;
  }

  /** The slot belongs first in the channel's pipeline. */
  public Slot enter(Channel channel) {
    Slot slot = new Slot(channel);
    addStranger(channel).ifPresent(oldest -> turnOut(oldest, RelayCounters.Refusal.STRANGER));
    channel.closeFuture().addListener(closed -> slot.leave());
    return slot;
  }

  public synchronized int strangers() {
    return strangers.size();
  }

  private void turnOut(Channel channel, RelayCounters.Refusal reason) {
    counters.refused(reason);
    Disconnects.drop(channel);
  }

  private synchronized Optional<Channel> addStranger(Channel channel) {
    strangers.add(ConnectionsByOwner.origin(channel), channel);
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

  private synchronized void remove(ConnectionsByOwner<String> from, Channel channel) {
    from.remove(channel);
  }

  public final class Slot extends ChannelInboundHandlerAdapter {
    private final Channel channel;
    private Future<?> deadline;
    private int uses;
    private volatile boolean admitted;
    private long bytes;

    private Slot(Channel channel) {
      this.channel = channel;
      this.deadline = dropLater();
    }

    /**
     * Counts the connection among those of a box or a key, and no longer among the strangers. So
     * thousands of boxes can wait for the server's word at once. Its time and bytes stay limited.
     */
    public void belongTo(String holder) {
      addKnown(holder, channel)
          .ifPresent(oldest -> turnOut(oldest, RelayCounters.Refusal.CONNECTIONS));
    }

    /** Lifts the limits. */
    public void admit() {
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
              () -> turnOut(channel, RelayCounters.Refusal.STRANGER),
              timeLimit.toMillis(),
              MILLISECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      bytes += ((ByteBuf) message).readableBytes();
      if (admitted || bytes <= BYTE_LIMIT) {
        context.fireChannelRead(message);
      } else {
        ReferenceCountUtil.release(message);
        turnOut(channel, RelayCounters.Refusal.STRANGER);
      }
    }

    /** Lifts the limits for as long as the call of this context lasts, however it ends. */
    public void admitFor(Context call) {
      admit();
      call.addListener(ended -> dismiss(), Runnable::run);
    }
  }
}
