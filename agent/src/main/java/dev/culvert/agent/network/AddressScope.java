package dev.culvert.agent.network;

import com.google.common.net.InetAddresses;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Comparator;
import java.util.stream.Stream;

/** How far inside a site an address lies, from the outside in. */
public enum AddressScope {
  PUBLIC,
  PRIVATE,
  /** Loopback, link-local and multicast. */
  LOCAL;

  /** The innermost of the host's addresses. Behind a proxy, only the spelling can tell. */
  public static AddressScope of(RelayAccess relay) {
    String host = relay.address().host();
    if (relay.proxy().isPresent() && !InetAddresses.isInetAddress(host)) {
      return relay.address().isLocalOnly() ? LOCAL : PUBLIC;
    }
    try {
      return Stream.of(InetAddress.getAllByName(host))
          .map(AddressScope::of)
          .max(Comparator.naturalOrder())
          .orElseThrow();
    } catch (UnknownHostException dialWillFail) {
      return PUBLIC;
    }
  }

  static AddressScope of(InetAddress address) {
    if (address.isLoopbackAddress()
        || address.isAnyLocalAddress()
        || address.isLinkLocalAddress()
        || address.isMulticastAddress()) {
      return LOCAL;
    }
    byte[] bytes = address.getAddress();
    // Java does not count fc00::/7 and 100.64.0.0/10 as a site's own.
    boolean shared =
        address instanceof Inet6Address
            ? (bytes[0] & 0xFE) == 0xFC
            : bytes[0] == 100 && (bytes[1] & 0xC0) == 64;
    return shared || address.isSiteLocalAddress() ? PRIVATE : PUBLIC;
  }
}
