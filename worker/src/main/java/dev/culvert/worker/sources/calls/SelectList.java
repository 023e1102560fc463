package dev.culvert.worker.sources.calls;

import dev.culvert.proto.v1.WireTableNote;
import dev.culvert.worker.sources.dialect.CatalogQueries.Access;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The select list that gives all that an account can read of a table. It has a star wherever that
 * works and will go on working, so that an import follows new columns.
 *
 * @param columns in the table's order
 */
record SelectList(Map<String, Access> columns, boolean star) {
  /** With nothing to list, the star lets the source say why. */
  static SelectList of(Map<String, Access> columns) {
    SelectList listed = new SelectList(columns, false);
    boolean whole =
        columns.values().stream().allMatch(each -> each == Access.STAR || each == Access.HIDDEN);
    return new SelectList(columns, whole || listed.named().isEmpty());
  }

  SelectList withoutStar() {
    return new SelectList(columns, false);
  }

  String sql(UnaryOperator<String> quote) {
    List<String> parts = new ArrayList<>(star ? List.of("*") : List.of());
    named().stream().map(quote).forEach(parts::add);
    return String.join(", ", parts);
  }

  List<WireTableNote> notes() {
    List<WireTableNote> notes = new ArrayList<>();
    if (!star) {
      notes.add(WireTableNote.WIRE_TABLE_NOTE_COLUMNS_LISTED);
    }
    if (columns.containsValue(Access.MISENCODED)) {
      notes.add(WireTableNote.WIRE_TABLE_NOTE_COLUMN_MISENCODED);
    }
    return notes;
  }

  private List<String> named() {
    return columns.entrySet().stream()
        .filter(column -> isNamed(column.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private boolean isNamed(Access access) {
    return switch (access) {
      case STAR -> !star;
      case HIDDEN, GRANTED -> true;
      case DENIED, MISENCODED -> false;
    };
  }
}
