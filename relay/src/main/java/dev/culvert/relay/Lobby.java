package dev.culvert.relay;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;

/**
 * Holds each new connection until it has shown a right to be here, with a limit on its time, its
 * bytes and the number of its kind. Strangers thus cost a bounded amount, and crowd out only one
 * another: when the lobby is full, the address with the most connections loses its oldest.
 */
final class Lobby {
  private static final int CAPACITY = 512;
  private static final int BYTE_LIMIT = 256 * 1024;

  private final Duration timeLimit;
  private final Map<InetAddress, Set<Seat>> seats = new HashMap<>();
  private int taken;

  Lobby(Duration timeLimit) {
    this.timeLimit = timeLimit;
  }

  /** The seat belongs first in the channel's pipeline. */
  Seat enter(Channel channel) {
    Seat seat = new Seat(channel);
    add(seat).ifPresent(crowdedOut -> Connections.drop(crowdedOut.channel));
    channel.closeFuture().addListener(closed -> seat.admit());
    return seat;
  }

  private synchronized Optional<Seat> add(Seat seat) {
    seats.computeIfAbsent(seat.address, address -> new LinkedHashSet<>()).add(seat);
    if (++taken <= CAPACITY) {
      return Optional.empty();
    }
    Seat oldest =
        Collections.max(seats.values(), Comparator.comparingInt(Set::size)).iterator().next();
    remove(oldest);
    return Optional.of(oldest);
  }

  private synchronized void remove(Seat seat) {
    Set<Seat> ofAddress = seats.get(seat.address);
    if (ofAddress != null && ofAddress.remove(seat)) {
      taken--;
      if (ofAddress.isEmpty()) {
        seats.remove(seat.address);
      }
    }
  }

  final class Seat extends ChannelInboundHandlerAdapter {
    private final Channel channel;
    private final InetAddress address;
    private final Future<?> deadline;
    private volatile boolean admitted;
    private long bytes;

    private Seat(Channel channel) {
      this.channel = channel;
      this.address =
          channel.remoteAddress() instanceof InetSocketAddress remote
              ? remote.getAddress()
              : InetAddress.getLoopbackAddress();
      this.deadline = dropLater();
    }

    /** Lifts the limits. */
    void admit() {
      if (!admitted) {
        admitted = true;
        deadline.cancel(false);
        remove(this);
      }
    }

    /** What the connection was admitted for is over, so it has a stranger's time left. */
    void dismiss() {
      if (admitted && channel.isOpen() && !channel.eventLoop().isShuttingDown()) {
        Future<?> end = dropLater();
        channel.closeFuture().addListener(closed -> end.cancel(false));
      }
    }

    private Future<?> dropLater() {
      return channel
          .eventLoop()
          .schedule(() -> Connections.drop(channel), timeLimit.toMillis(), MILLISECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      bytes += ((ByteBuf) message).readableBytes();
      if (admitted || bytes <= BYTE_LIMIT) {
        context.fireChannelRead(message);
      } else {
        ReferenceCountUtil.release(message);
        Connections.drop(channel);
      }
    }
  }
}
