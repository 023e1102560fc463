package dev.culvert.objects.changes;

import com.google.common.base.Strings;
import dev.culvert.objects.types.Restores;
import dev.culvert.objects.types.TypeState;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a type's change log: just after the change of this number. Its text names the type's
 * rid in part, so it is refused by another type, and by one that was deleted and put again.
 *
 * @param restore {@link Restores#before} that change, since a restore has numbers used again
 */
public record ChangeCursor(String typeRid, long change, long restore) {
  private static final int TAG_LENGTH = 8;
  private static final Pattern TEXT = Pattern.compile("(\\w+)-(\\d{1,18})(-[0-9a-f]{1,15})?");

  /** For a place that is kept in the database, and so is restored with the log. */
  public ChangeCursor(String typeRid, long change) {
    this(typeRid, change, 0);
  }

  static ChangeCursor after(TypeState type, long change) {
    return new ChangeCursor(type.rid(), change, type.restores().before(change));
  }

  /** Reads the form that {@link #toString} writes. */
  public static ChangeCursor parse(TypeState type, String text) {
    Matcher parts = TEXT.matcher(text.strip());
    if (!parts.matches() || !parts.group(1).equals(tag(type.rid()))) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "\"" + text + "\" is not a cursor of this object type",
          "Give the cursor of one of its changes or listings, or leave it out to start from now.");
    }
    ChangeCursor cursor = after(type, Long.parseLong(parts.group(2)));
    if (!cursor.suffix().equals(Strings.nullToEmpty(parts.group(3)))) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "the cursor "
              + parts.group()
              + " follows a change that was undone when the platform was restored from a backup",
          "Drop your copy, list the objects again, and go on from the listing's cursor.");
    }
    return cursor;
  }

  private static String tag(String typeRid) {
    return typeRid.substring(typeRid.length() - TAG_LENGTH);
  }

  private String suffix() {
    return restore == 0 ? "" : "-" + Long.toHexString(restore);
  }

  @Override
  public String toString() {
    return tag(typeRid) + "-" + change + suffix();
  }
}
