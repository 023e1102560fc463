package dev.culvert.packaging.harness;

import dev.culvert.testing.Program;
import java.nio.file.Path;
import java.util.Map;

/** The built programs. */
public final class Installed {
  public static final Path CULVERT =
      Path.of("../packaging/target/culvert/bin/culvert").toAbsolutePath().normalize();
  public static final Path AGENT =
      Path.of("../packaging/target/culvert-agent/bin/culvert-agent").toAbsolutePath().normalize();

  /** A zone with daylight saving and an ASCII locale: neither may change a value. */
  static final Map<String, String> AWKWARD = Map.of("TZ", "America/New_York", "LC_ALL", "C");

  private Installed() {}

  public static Program culvert(Object... words) {
    return Program.of(CULVERT, words).env(AWKWARD);
  }

  public static Program agent(Object... words) {
    return Program.of(AGENT, words).env(AWKWARD);
  }
}
