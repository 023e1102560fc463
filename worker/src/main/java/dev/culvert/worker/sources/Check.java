package dev.culvert.worker.sources;

/**
 * One line of a connection's test.
 *
 * @param warning imports work, but the hint is worth following
 * @param hint empty when there is nothing to do
 */
public record Check(String name, boolean ok, boolean warning, String detail, String hint) {
  public static Check passed(String name, String detail) {
    return new Check(name, true, false, detail, "");
  }

  public static Check warning(String name, String detail, String hint) {
    return new Check(name, true, true, detail, hint);
  }

  public static Check failed(String name, String detail, String hint) {
    return new Check(name, false, false, detail, hint);
  }
}
