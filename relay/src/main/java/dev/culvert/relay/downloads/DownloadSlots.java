package dev.culvert.relay.downloads;

import dev.culvert.relay.port.ConnectionsByOwner;
import dev.culvert.relay.port.Disconnects;
import io.netty.channel.Channel;
import java.util.List;
import java.util.Optional;

/** Room for a few downloads at once, of which no address can keep more than its share. */
final class DownloadSlots {
  private static final int SLOTS = 16;

  private final ConnectionsByOwner<String> running = new ConnectionsByOwner<>();

  /** The slot is held until the channel closes. It may be taken from an address that has more. */
  boolean take(Channel channel) {
    String origin = ConnectionsByOwner.origin(channel);
    Optional<Channel> displaced = Optional.empty();
    synchronized (this) {
      if (running.size() == SLOTS) {
        List<Channel> most = running.largest();
        if (most.size() <= running.of(origin).size() + 1) {
          return false;
        }
        // The newest has the least to lose.
        displaced = Optional.of(most.get(most.size() - 1));
        running.remove(displaced.get());
      }
      running.add(origin, channel);
    }
    displaced.ifPresent(Disconnects::drop);
    channel.closeFuture().addListener(closed -> release(channel));
    return true;
  }

  private synchronized void release(Channel channel) {
    running.remove(channel);
  }
}
