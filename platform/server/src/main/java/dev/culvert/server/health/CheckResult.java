package dev.culvert.server.health;

/**
 * What one run of a check found.
 *
 * @param detail holds states, counts and the names of columns, and never a value from a row
 */
record CheckResult(CheckStatus status, String detail) {
  static CheckResult passed(String detail) {
    return new CheckResult(CheckStatus.PASSED, detail);
  }

  static CheckResult failed(String detail) {
    return new CheckResult(CheckStatus.FAILED, detail);
  }
}
