package dev.culvert.objects.types;

import static dev.culvert.store.resources.Loss.count;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.culvert.objects.values.ValueTokens;
import dev.culvert.store.resources.Loss;
import dev.culvert.store.resources.Resource;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Counts the values that exist only in a type's objects, and that a new layout or a delete would
 * take: edits, the last values of vanished objects, and what an upsert stream said in rows that it
 * no longer has. It foretells what a sync's {@code RetainedValues} leaves behind.
 */
final class ObjectLosses {
  private static final int FETCH_ROWS = 100;

  /**
   * @param latest the values that it has, or would have if it were live
   * @param inStream for each upsert stream, whether that has a row of its key
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Stored(
      boolean vanished, @Nullable String[] shown, @Nullable String[] latest, boolean[] inStream) {}

  /**
   * @param effect has a place for the number of objects
   * @param candidates SQL that is true of every object that suffers it, and of few others
   */
  private record Risk(String effect, String noun, String candidates, Predicate<Stored> suffers) {}

  private final TypeLayout from;
  private final @Nullable TypeLayout to;
  private final List<TypeLayout.Source> upserts;
  private final List<Risk> risks = new ArrayList<>();

  private ObjectLosses(TypeLayout from, @Nullable TypeLayout to) {
    this.from = from;
    this.to = to;
    upserts = from.streams().stream().filter(each -> !each.datasource().holdsKeys()).toList();
    addEdits();
    addStreamValues();
    addLastValues();
  }

  /**
   * @param to null for a delete
   */
  static List<Loss> find(Handle handle, Resource type, TypeState state, @Nullable TypeLayout to) {
    TypeLayout from = state.layout();
    return from == null ? List.of() : new ObjectLosses(from, to).tally(handle, type, state);
  }

  private void addEdits() {
    List<TypeLayout.Slot> edited =
        from.properties().stream().filter(slot -> slot.property().writeback()).toList();
    for (TypeLayout.Slot slot : edited) {
      Optional<TypeLayout.Slot> next = successor(slot).filter(each -> each.property().writeback());
      if (mayLose(slot, next)) {
        risks.add(
            new Risk(
                "discard the edits of \"" + slot.name() + "\" in %s" + cause(slot, next),
                "object",
                hasValue(slot),
                object -> isLost(object.latest()[slot.index()], next)));
      }
    }
    if (to != null && !edited.isEmpty() && !to.hasKeysOf(from)) {
      risks.add(
          new Risk(
              "change the primary key, and so part the edits from %s or move them to others",
              "object",
              edited.stream().map(ObjectLosses::hasValue).collect(joining(" OR ")),
              object -> edited.stream().anyMatch(slot -> object.latest()[slot.index()] != null)));
    }
  }

  private void addStreamValues() {
    for (TypeLayout.Source stream : upserts) {
      int place = upserts.indexOf(stream);
      List<TypeLayout.Mapping> later =
          Optional.ofNullable(to)
              .flatMap(layout -> layout.stream(stream.rid()))
              .filter(source -> !source.datasource().holdsKeys())
              .map(TypeLayout.Source::mappings)
              .orElse(List.of());
      for (TypeLayout.Mapping mapping : stream.mappings()) {
        TypeLayout.Slot slot = mapping.slot();
        Optional<TypeLayout.Slot> next =
            later.stream().filter(mapping::isContinuedBy).map(TypeLayout.Mapping::slot).findAny();
        if (mayLose(slot, next)) {
          risks.add(
              new Risk(
                  "lose the values of \"%s\" in %%s, which %s no longer holds"
                      .formatted(slot.name(), stream.datasource().described()),
                  "object",
                  "s" + place + ".key IS NULL AND " + hasValue(slot),
                  object ->
                      !object.inStream()[place] && isLost(object.latest()[slot.index()], next)));
        }
      }
    }
  }

  private void addLastValues() {
    for (TypeLayout.Slot slot : from.properties()) {
      Property property = slot.property();
      Optional<TypeLayout.Slot> next = successor(slot).filter(each -> !each.property().writeback());
      boolean mapped = !property.writeback() && property.derived() == null;
      if (mapped && !slot.equals(from.primaryKey()) && mayLose(slot, next)) {
        risks.add(
            new Risk(
                "lose the last values of \"" + slot.name() + "\" in %s",
                "vanished object",
                "waiting IS NOT NULL",
                object -> object.vanished() && isLost(object.shown()[slot.index()], next)));
      }
    }
  }

  private Optional<TypeLayout.Slot> successor(TypeLayout.Slot slot) {
    return to == null ? Optional.empty() : to.at(slot.index());
  }

  private String cause(TypeLayout.Slot slot, Optional<TypeLayout.Slot> next) {
    if (next.isPresent()) {
      return ", which do not fit the type " + next.get().type();
    } else if (successor(slot).isPresent()) {
      return ", as it is no longer writeback";
    }
    return to == null ? "" : " (to rename a property, give it renamedFrom)";
  }

  private static boolean mayLose(TypeLayout.Slot slot, Optional<TypeLayout.Slot> next) {
    return next.isEmpty() || !next.get().type().equals(slot.type());
  }

  private static boolean isLost(@Nullable String token, Optional<TypeLayout.Slot> next) {
    return token != null
        && next.map(slot -> slot.type().convert(ValueTokens.text(token))).isEmpty();
  }

  private static String hasValue(TypeLayout.Slot slot) {
    return ValueTokens.sql("coalesce(waiting, shown)", slot.index()) + " <> ''";
  }

  private List<Loss> tally(Handle handle, Resource type, TypeState state) {
    if (risks.isEmpty()) {
      return List.of();
    }
    long[] counts = new long[risks.size()];
    handle
        .select(query(state), upserts.stream().map(TypeLayout.Source::rid).toArray())
        .setFetchSize(FETCH_ROWS)
        .map((row, context) -> stored(row))
        .forEach(
            object -> {
              for (int i = 0; i < counts.length; i++) {
                counts[i] += risks.get(i).suffers().test(object) ? 1 : 0;
              }
            });
    return IntStream.range(0, counts.length)
        .filter(i -> counts[i] > 0)
        .mapToObj(
            i ->
                new Loss(
                    type, risks.get(i).effect().formatted(count(counts[i], risks.get(i).noun()))))
        .toList();
  }

  /** A key that JSON escapes matches no stream's row here, which errs on the safe side. */
  private String query(TypeState state) {
    StringBuilder columns = new StringBuilder();
    StringBuilder joins = new StringBuilder();
    for (int i = 0; i < upserts.size(); i++) {
      columns.append(", s%s.key IS NOT NULL".formatted(i));
      joins.append(
          """
          LEFT JOIN stream_row s%1$s ON s%1$s.stream_id = (SELECT id FROM stream WHERE rid = ?)
            AND s%1$s.key = convert_to(btrim(%2$s, '"'), 'UTF8')
          """
              .formatted(i, ValueTokens.sql("coalesce(waiting, shown)", TypeLayout.KEY_SLOT)));
    }
    return "SELECT version, shown, waiting%s FROM %s %s WHERE %s"
        .formatted(
            columns,
            state.objectTable(),
            joins,
            risks.stream().map(Risk::candidates).distinct().collect(joining(" OR ")));
  }

  private Stored stored(ResultSet row) throws SQLException {
    String shown = row.getString("shown");
    String waiting = row.getString("waiting");
    boolean[] inStream = new boolean[upserts.size()];
    for (int i = 0; i < inStream.length; i++) {
      inStream[i] = row.getBoolean(4 + i);
    }
    return new Stored(
        waiting != null && row.getLong("version") > 0,
        ValueTokens.split(shown, from.width()),
        ValueTokens.split(requireNonNullElse(waiting, shown), from.width()),
        inStream);
  }
}
