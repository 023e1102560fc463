package dev.culvert.packaging.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/** Iceberg's locations, which are not percent-encoded as a {@code URI} would be. */
public final class Locations {
  private Locations() {}

  public static Path onDisk(String location) {
    assertThat(location).startsWith("file:///");
    return Path.of(location.substring("file://".length()));
  }
}
