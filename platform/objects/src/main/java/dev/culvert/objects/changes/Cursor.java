package dev.culvert.objects.changes;

import com.google.common.primitives.Longs;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;

/**
 * A place in a type's change log: just after the change of this number. Its text names the type's
 * rid in part, so it is refused by another type, and by one that was deleted and put again.
 */
public record Cursor(String typeRid, long change) {
  private static final int TAG_LENGTH = 8;

  /** Reads the form that {@link #toString} writes. */
  public static Cursor parse(String typeRid, String text) {
    String typed = text.strip();
    String prefix = prefix(typeRid);
    Long change =
        typed.startsWith(prefix) ? Longs.tryParse(typed.substring(prefix.length())) : null;
    if (change == null || change < 0) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "\"" + text + "\" is not a cursor of this object type",
          "Give the cursor of one of its changes or listings, or leave it out to start from now.");
    }
    return new Cursor(typeRid, change);
  }

  private static String prefix(String typeRid) {
    return typeRid.substring(typeRid.length() - TAG_LENGTH) + "-";
  }

  @Override
  public String toString() {
    return prefix(typeRid) + change;
  }
}
