package dev.culvert.store.formats;

import com.google.common.primitives.Ints;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;

/** Refuses what is stored in a format that this program does not know. */
public final class Formats {
  private Formats() {}

  /**
   * Checks a stored version against the one that this program writes.
   *
   * @param thing such as "the data directory /srv/culvert"
   */
  public static void require(String thing, String stored, int known) {
    Integer version = Ints.tryParse(stored.replace("\uFEFF", "").strip());
    if (version == null || version < 1) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          thing + " has no readable format version",
          "Check that it is Culvert's. If so it is damaged: use a backup.");
    }
    if (version > known) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "%s was written by a newer version of Culvert: it is in format %s, and this one reads format %s"
              .formatted(thing, version, known),
          "Run that version or a later one.");
    }
  }
}
