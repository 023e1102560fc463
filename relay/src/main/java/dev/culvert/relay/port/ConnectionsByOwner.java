package dev.culvert.relay.port;

import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Open connections by whose they are, each one's oldest first. The caller holds a lock. */
public final class ConnectionsByOwner<K> {
  private final Map<K, Set<Channel>> byHolder = new HashMap<>();
  private final Map<Channel, K> holders = new HashMap<>();

  /** Whom a connection counts for. A host with IPv6 has a whole /64 to choose addresses from. */
  public static String origin(Channel channel) {
    if (!(channel.remoteAddress() instanceof InetSocketAddress remote)) {
      return "";
    }
    byte[] address = remote.getAddress().getAddress();
    return HexFormat.of().formatHex(address, 0, Math.min(8, address.length));
  }

  /** A connection has one holder, the first. */
  public void add(K holder, Channel channel) {
    if (holders.putIfAbsent(channel, holder) == null) {
      byHolder.computeIfAbsent(holder, key -> new LinkedHashSet<>()).add(channel);
    }
  }

  public void remove(Channel channel) {
    K holder = holders.remove(channel);
    if (holder != null) {
      byHolder.computeIfPresent(
          holder, (key, held) -> held.remove(channel) && held.isEmpty() ? null : held);
    }
  }

  public int size() {
    return holders.size();
  }

  public List<Channel> of(K holder) {
    return List.copyOf(byHolder.getOrDefault(holder, Set.of()));
  }

  /** The connections of whoever has the most. There must be one. */
  public List<Channel> largest() {
    return List.copyOf(Collections.max(byHolder.values(), Comparator.comparingInt(Set::size)));
  }
}
