package dev.culvert.worker.sources.session;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import dev.culvert.datasets.write.SchemaRules;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
import dev.culvert.worker.sources.values.SourceColumn;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How a result's columns become a dataset's. A column that the user wants as a string is asked for
 * as text, as is a number of no fixed scale that is given any type, since only the source can write
 * all of its values; strings and binaries are the same bytes; any other choice is a conversion.
 *
 * @param columns with the types that the user gets
 * @param delivered with the types that the dialect delivers
 */
record ColumnPlan(List<SourceColumn> columns, List<Column> delivered, BitSet asText) {
  private static final Set<ColumnType> BYTES = Set.of(ColumnType.STRING, ColumnType.BINARY);

  private static final Set<Kind> NUMBERS =
      EnumSet.of(Kind.BOOLEAN, Kind.INTEGER, Kind.LONG, Kind.DECIMAL, Kind.FLOAT, Kind.DOUBLE);
  private static final Set<Kind> WALL_CLOCK = EnumSet.of(Kind.DATE, Kind.TIMESTAMP);

  static ColumnPlan of(List<SourceColumn> found, SourceQuery query, int maxColumns) {
    new Limits(Map.of(Limit.IMPORT_COLUMNS, (long) maxColumns))
        .check(
            Limit.IMPORT_COLUMNS,
            found.size(),
            "The query's number of columns, " + found.size() + ",");
    SchemaRules.checkNames(found.stream().map(SourceColumn::column).toList());
    Map<String, ColumnType> chosen = bySourceSpelling(query.columnTypes(), found);
    ColumnPlan plan = new ColumnPlan(new ArrayList<>(), new ArrayList<>(), new BitSet());
    for (SourceColumn column : found) {
      ColumnType type = chosen.get(column.name());
      if (type == null) {
        plan.columns.add(query.scaled(column));
        plan.delivered.add(query.scaled(column).column());
        continue;
      }
      boolean sameBytes = BYTES.contains(type) && BYTES.contains(column.type());
      boolean text = column.scaleVaries() || (type.equals(ColumnType.STRING) && !sameBytes);
      if (!text && !sameBytes && !converts(column.type(), type)) {
        throw invalidDefinition(
            "columnTypes makes \"%s\" %s, but it is %s in the source"
                .formatted(column.name(), type, column.sourceType()),
            "Convert it in the query, or choose " + column.type() + " or string.");
      }
      plan.asText.set(plan.columns.size(), text);
      plan.columns.add(column.withType(type));
      plan.delivered.add(
          new Column(column.name(), text ? ColumnType.STRING : sameBytes ? type : column.type()));
    }
    return plan;
  }

  private static boolean converts(ColumnType from, ColumnType to) {
    Set<Kind> both = EnumSet.of(from.kind(), to.kind());
    return both.size() == 1
        || from.kind() == Kind.STRING
        || NUMBERS.containsAll(both)
        || WALL_CLOCK.containsAll(both);
  }

  /** Letter case does not matter, as in primaryKey, but the exact spelling wins. */
  private static Map<String, ColumnType> bySourceSpelling(
      Map<String, ColumnType> typed, List<SourceColumn> found) {
    List<String> names = found.stream().map(SourceColumn::name).toList();
    Map<String, ColumnType> chosen = new HashMap<>();
    typed.forEach(
        (name, type) -> {
          String spelling =
              names.contains(name)
                  ? name
                  : names.stream()
                      .filter(name::equalsIgnoreCase)
                      .findFirst()
                      .orElseThrow(
                          () ->
                              invalidDefinition(
                                  "columnTypes names \""
                                      + name
                                      + "\", which the query does not return",
                                  "Spell it as one of: " + String.join(", ", names) + "."));
          if (chosen.put(spelling, type) != null) {
            throw invalidDefinition("columnTypes names \"" + spelling + "\" twice", "Keep one.");
          }
        });
    return chosen;
  }
}
