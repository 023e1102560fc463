package dev.culvert.proto.wire;

import com.google.common.net.InetAddresses;
import java.net.IDN;
import java.net.InetAddress;
import java.util.Locale;
import java.util.regex.Pattern;

/** A host and a port in one spelling, so that equal targets compare equal. Never asks DNS. */
public record HostPort(String host, int port) {
  private static final Pattern NAME = Pattern.compile("[a-z0-9_][a-z0-9_.-]{0,252}");

  /** Names become lower-case ASCII; IPv6 addresses lose their brackets and take the short form. */
  public HostPort {
    host = canonical(host);
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("the port must be from 1 to 65535, not " + port);
    }
  }

  /** Reads {@code erp.plant:1433}, {@code 10.0.0.5:5432} or {@code [fd00::5]:5432}. */
  public static HostPort parse(String text) {
    String stripped = text.strip();
    int colon = stripped.lastIndexOf(':');
    String host = stripped.substring(0, Math.max(colon, 0));
    String port = stripped.substring(colon + 1);
    if (colon < 1 || !port.matches("[0-9]{1,6}") || (host.contains(":") && !host.startsWith("["))) {
      throw new IllegalArgumentException(
          "'" + text + "' is not HOST:PORT, such as erp.plant:1433 or [fd00::5]:5432");
    }
    return new HostPort(host, Integer.parseInt(port));
  }

  private static String canonical(String host) {
    String bare =
        host.startsWith("[") && host.endsWith("]") ? host.substring(1, host.length() - 1) : host;
    if (InetAddresses.isInetAddress(bare)) {
      return InetAddresses.toAddrString(InetAddresses.forString(bare));
    }
    String name = IDN.toASCII(host).toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException("'" + host + "' is not a host name or an IP address");
    }
    return name;
  }

  /** Whether the address, by its spelling, means "this machine" wherever it is read. */
  public boolean isLocalOnly() {
    if (!InetAddresses.isInetAddress(host)) {
      return host.equals("localhost") || host.endsWith(".localhost");
    }
    InetAddress address = InetAddresses.forString(host);
    return address.isLoopbackAddress() || address.isAnyLocalAddress();
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
