package dev.culvert.datasets.write;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Which columns a dataset can have, and which changes of them it follows by itself. */
public final class SchemaRules {
  private static final int INTEGER_DIGITS = 10;
  private static final int LONG_DIGITS = 19;

  private SchemaRules() {}

  /** Refuses names that other engines could not tell apart or spell. */
  public static void checkNames(List<Column> columns) {
    if (columns.isEmpty()) {
      throw CulvertException.invalidDefinition("the rows have no column", "Select at least one.");
    }
    Map<String, String> seen = new HashMap<>();
    for (Column column : columns) {
      String name = column.name();
      if (name.isEmpty() || name.indexOf('\0') >= 0) {
        throw CulvertException.invalidDefinition(
            "column " + (seen.size() + 1) + " has no name, or a NUL character in it",
            "Give it a name with AS.");
      }
      String other = seen.put(name.toLowerCase(Locale.ROOT), name);
      if (other != null) {
        throw CulvertException.invalidDefinition(
            "the columns \"" + other + "\" and \"" + name + "\" differ at most in letter case",
            "Rename one of them with AS.");
      }
    }
  }

  /** Refuses a column that is gone or has changed its kind, as SCHEMA_CHANGED. */
  public static void checkChange(List<Column> before, List<Column> after) {
    Map<String, ColumnType> types = new HashMap<>();
    after.forEach(column -> types.put(column.name(), column.type()));
    List<String> problems = new ArrayList<>();
    for (Column column : before) {
      ColumnType now = types.get(column.name());
      String named = "the column \"" + column.name() + "\" ";
      if (now == null) {
        problems.add(named + "is gone");
      } else if (!isFollowed(column.type(), now)) {
        problems.add(named + "was " + column.type() + " and is now " + now);
      }
    }
    if (!problems.isEmpty()) {
      throw new CulvertException(
          ErrorCode.SCHEMA_CHANGED,
          String.join("; ", problems),
          "Restore the columns in the query, or set allowSchemaChanges to true to follow them.");
    }
  }

  /**
   * Another size of the same kind of number, a decimal that holds every whole number before, or the
   * widest decimal for numbers that were kept as text.
   */
  static boolean isFollowed(ColumnType before, ColumnType after) {
    Kind kind = after.kind();
    int wholeDigits = after.precision() - after.scale();
    return switch (before.kind()) {
      case INTEGER -> isWhole(kind) || wholeDigits >= INTEGER_DIGITS;
      case LONG -> isWhole(kind) || wholeDigits >= LONG_DIGITS;
      case FLOAT, DOUBLE -> kind == Kind.FLOAT || kind == Kind.DOUBLE;
      case STRING -> kind == Kind.STRING || after.precision() == ColumnType.MAX_PRECISION;
      default -> kind == before.kind();
    };
  }

  private static boolean isWhole(Kind kind) {
    return kind == Kind.INTEGER || kind == Kind.LONG;
  }
}
