package dev.culvert.proto.trust;

import java.security.cert.CertificateException;

/** Why the other end of a connection was not accepted as the relay. The message is a clause. */
public final class UntrustedRelayException extends CertificateException {
  private static final long serialVersionUID = 1L;

  private final boolean clock;

  UntrustedRelayException(boolean clock, String reason) {
    super(reason);
    this.clock = clock;
  }

  /** Whether the certificate is the relay's, and only its dates disagree with the clock. */
  public boolean isAboutTheClock() {
    return clock;
  }
}
