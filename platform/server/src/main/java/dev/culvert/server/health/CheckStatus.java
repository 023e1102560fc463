package dev.culvert.server.health;

/** How a check stands. */
public enum CheckStatus {
  PASSED,
  FAILED,
  CRITICAL
}
