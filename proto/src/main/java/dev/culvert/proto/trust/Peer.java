package dev.culvert.proto.trust;

import com.google.common.base.Splitter;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;

/** Whom a certificate belongs to. The authority writes it as the certificate's one URI name. */
public sealed interface Peer {
  String uri();

  record Relay() implements Peer {
    @Override
    public String uri() {
      return "culvert:relay";
    }
  }

  /** A relay that runs apart, as it is known to servers. Sites are shown a {@link Relay}. */
  record RelayHost(String name) implements Peer {
    @Override
    public String uri() {
      return "culvert:relay-host/" + name;
    }
  }

  record Server() implements Peer {
    @Override
    public String uri() {
      return "culvert:server";
    }
  }

  record Worker() implements Peer {
    @Override
    public String uri() {
      return "culvert:worker";
    }
  }

  /** One of the machines that are enrolled under an agent's name. */
  record Box(String ontologyRid, String agentRid, String boxId) implements Peer {
    @Override
    public String uri() {
      return String.join("/", "culvert:box", ontologyRid, agentRid, boxId);
    }
  }

  /** Reads the name only; the caller must have checked who signed the certificate. */
  static Peer of(X509Certificate certificate) throws CertificateException {
    Collection<List<?>> names = certificate.getSubjectAlternativeNames();
    for (List<?> name : names == null ? List.<List<?>>of() : names) {
      List<String> parts = Splitter.on('/').splitToList(String.valueOf(name.get(1)));
      if (parts.equals(List.of(new Relay().uri()))) {
        return new Relay();
      }
      if (parts.equals(List.of(new Worker().uri()))) {
        return new Worker();
      }
      if (parts.equals(List.of(new Server().uri()))) {
        return new Server();
      }
      if (parts.size() == 2 && parts.get(0).equals("culvert:relay-host")) {
        return new RelayHost(parts.get(1));
      }
      if (parts.size() == 4 && parts.get(0).equals("culvert:box")) {
        return new Box(parts.get(1), parts.get(2), parts.get(3));
      }
    }
    throw new CertificateException("The certificate names no server, relay, worker or box");
  }
}
