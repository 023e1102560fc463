package dev.culvert.worker.sources;

/** How the worker and the database protect their session. No setting falls back to another. */
public enum Tls {
  /** Encrypted, with the certificate's chain and host name checked. */
  VERIFY,
  /** Encrypted, whatever certificate the server shows. */
  UNVERIFIED,
  OFF
}
