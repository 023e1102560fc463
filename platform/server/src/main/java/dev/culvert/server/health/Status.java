package dev.culvert.server.health;

/** How a check stands. */
public enum Status {
  PASSED,
  FAILED,
  CRITICAL
}
