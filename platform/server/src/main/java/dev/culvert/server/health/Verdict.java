package dev.culvert.server.health;

/**
 * What one run of a check found.
 *
 * @param detail holds states, counts and the names of columns, and never a value from a row
 */
record Verdict(Status status, String detail) {
  static Verdict passed(String detail) {
    return new Verdict(Status.PASSED, detail);
  }

  static Verdict failed(String detail) {
    return new Verdict(Status.FAILED, detail);
  }
}
