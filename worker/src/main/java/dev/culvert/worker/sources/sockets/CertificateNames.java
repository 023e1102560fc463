package dev.culvert.worker.sources.sockets;

import com.google.common.net.InetAddresses;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;

/**
 * The hosts that a certificate is for. The runtime's own check cannot be used, since one driver
 * must be given a placeholder for the host.
 */
record CertificateNames(List<String> names, List<String> addresses) {
  private static final Integer DNS_NAME = 2;
  private static final Integer IP_ADDRESS = 7;

  /** The common name counts only if there is no alternative name, as RFC 6125 has it. */
  static CertificateNames of(X509Certificate certificate) throws CertificateException {
    List<String> names = new ArrayList<>();
    List<String> addresses = new ArrayList<>();
    Collection<List<?>> alternatives = certificate.getSubjectAlternativeNames();
    for (List<?> each : alternatives == null ? List.<List<?>>of() : alternatives) {
      if (DNS_NAME.equals(each.get(0))) {
        names.add((String) each.get(1));
      } else if (IP_ADDRESS.equals(each.get(0))) {
        addresses.add((String) each.get(1));
      }
    }
    if (names.isEmpty() && addresses.isEmpty()) {
      try {
        for (Rdn part : new LdapName(certificate.getSubjectX500Principal().getName()).getRdns()) {
          if (part.getType().equals("CN") && part.getValue() instanceof String name) {
            (InetAddresses.isInetAddress(name) ? addresses : names).add(name);
          }
        }
      } catch (InvalidNameException e) {
        throw new CertificateException(e);
      }
    }
    return new CertificateNames(names, addresses);
  }

  boolean cover(String host) {
    if (InetAddresses.isInetAddress(host)) {
      return addresses.stream()
          .filter(InetAddresses::isInetAddress)
          .map(InetAddresses::forString)
          .anyMatch(InetAddresses.forString(host)::equals);
    }
    int dot = host.indexOf('.');
    String wildcard = dot > 0 && host.indexOf('.', dot + 1) > 0 ? "*" + host.substring(dot) : host;
    return names.stream()
        .anyMatch(name -> name.equalsIgnoreCase(host) || name.equalsIgnoreCase(wildcard));
  }

  @Override
  public String toString() {
    List<String> all = Stream.concat(names.stream(), addresses.stream()).toList();
    return all.isEmpty() ? "no host" : String.join(", ", all);
  }
}
