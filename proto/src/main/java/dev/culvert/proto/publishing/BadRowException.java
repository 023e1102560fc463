package dev.culvert.proto.publishing;

/** Says why a value cannot be a row. The message completes "it was set aside because ...". */
public final class BadRowException extends Exception {
  private static final long serialVersionUID = 1L;

  BadRowException(String reason) {
    super(reason, null, false, false);
  }
}
