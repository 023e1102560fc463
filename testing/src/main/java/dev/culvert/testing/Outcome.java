package dev.culvert.testing;

/** How a program ended, and what it printed. */
public record Outcome(String command, int exit, String out, String err) {
  /** The standard output of a program that must have succeeded. */
  public String succeeded() {
    if (exit != 0) {
      throw new AssertionError(command + " exited " + exit + ":\n" + out + "\n" + err);
    }
    return out;
  }
}
