package dev.culvert.cli;

import java.util.Objects;

/** The version of this build, as its jar's manifest gives it. */
public final class Version {
  private Version() {}

  public static String current() {
    return Objects.requireNonNullElse(
        Version.class.getPackage().getImplementationVersion(), "unpackaged");
  }
}
