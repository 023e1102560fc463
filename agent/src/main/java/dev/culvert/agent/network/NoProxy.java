package dev.culvert.agent.network;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.culvert.proto.wire.HostPort;
import java.math.BigInteger;
import java.util.Locale;

/** The rules of {@code NO_PROXY}: {@code *}, domains, addresses and CIDR ranges, and a port. */
final class NoProxy {
  private NoProxy() {}

  static boolean exempts(String list, HostPort target) {
    return Splitter.onPattern("[,\\s]+")
        .omitEmptyStrings()
        .splitToStream(list.toLowerCase(Locale.ROOT))
        .anyMatch(entry -> entry.equals("*") || matches(entry, target));
  }

  private static boolean matches(String entry, HostPort target) {
    try {
      if (entry.contains("/")) {
        return inRange(entry, target.host());
      }
      HostAndPort rule = HostAndPort.fromString(entry.replaceFirst("^\\*?\\.", ""));
      HostPort named = new HostPort(rule.getHost(), rule.getPortOrDefault(target.port()));
      boolean inDomain =
          !InetAddresses.isInetAddress(target.host()) && target.host().endsWith("." + named.host());
      return named.port() == target.port() && (inDomain || named.host().equals(target.host()));
    } catch (IllegalArgumentException e) {
      // The variable is shared with other programs, and may hold forms that only they know.
      return false;
    }
  }

  private static boolean inRange(String range, String host) {
    int slash = range.indexOf('/');
    byte[] network = InetAddresses.forString(range.substring(0, slash)).getAddress();
    byte[] address = InetAddresses.forString(host).getAddress();
    int hostBits = network.length * 8 - Integer.parseInt(range.substring(slash + 1));
    return network.length == address.length
        && new BigInteger(1, network).xor(new BigInteger(1, address)).bitLength() <= hostBits;
  }
}
