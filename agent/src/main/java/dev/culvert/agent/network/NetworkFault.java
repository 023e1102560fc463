package dev.culvert.agent.network;

import dev.culvert.proto.wire.WireException;

/** What stands between this site and the relay, and the remedy. */
public final class NetworkFault extends Exception {
  private static final long serialVersionUID = 1L;

  /** The steps of a connection, in order. */
  public enum Step {
    DNS,
    FIREWALL,
    PROXY,
    TLS,
    CLOCK
  }

  private final Step step;
  private final String detail;
  private final String hint;

  NetworkFault(Step step, String detail, String hint) {
    super(detail);
    this.step = step;
    this.detail = detail;
    this.hint = hint;
  }

  public Step step() {
    return step;
  }

  public String detail() {
    return detail;
  }

  public String hint() {
    return hint;
  }

  public WireException toWire() {
    return WireException.retryable("UNAVAILABLE", detail, hint);
  }
}
