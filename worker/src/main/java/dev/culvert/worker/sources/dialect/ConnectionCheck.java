package dev.culvert.worker.sources.dialect;

/**
 * One line of a connection's test.
 *
 * @param warning imports work, but the hint is worth following
 * @param hint empty when there is nothing to do
 */
public record ConnectionCheck(
    String name, boolean ok, boolean warning, String detail, String hint) {
  public static ConnectionCheck passed(String name, String detail) {
    return new ConnectionCheck(name, true, false, detail, "");
  }

  public static ConnectionCheck warning(String name, String detail, String hint) {
    return new ConnectionCheck(name, true, true, detail, hint);
  }

  public static ConnectionCheck failed(String name, String detail, String hint) {
    return new ConnectionCheck(name, false, false, detail, hint);
  }
}
