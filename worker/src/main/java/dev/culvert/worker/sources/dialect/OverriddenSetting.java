package dev.culvert.worker.sources.dialect;

import dev.culvert.store.builds.BuildWarning;

/** Words the warning that a query did not run under one of the source's own settings. */
public final class OverriddenSetting {
  private OverriddenSetting() {}

  /** Takes the setting's name, its value at the source, and how the result may differ. */
  public static BuildWarning warning(String name, String value, String effect) {
    return new BuildWarning(
        "SETTING_OVERRIDDEN",
        null,
        0,
        "the query ran without the source's %s of %s, so %s".formatted(name, value, effect));
  }
}
