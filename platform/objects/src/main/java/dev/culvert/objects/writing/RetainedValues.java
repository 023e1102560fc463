package dev.culvert.objects.writing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.culvert.objects.types.TypeLayout;
import dev.culvert.objects.values.ValueTokens;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an object keeps through a full sync, which may be one of a new definition: the values that
 * no datasource can state again. Those are its edits, its last values if it has vanished, and what
 * a stream gave it in a row that has since been deleted or replaced by one that does not fit.
 */
final class RetainedValues {
  private final TypeLayout from;
  private final TypeLayout to;
  private final boolean forced;
  private final List<TypeLayout.Slot> dropped = new ArrayList<>();
  private final List<TypeLayout.Slot> kept = new ArrayList<>();

  /**
   * @param forced whether edits may be discarded
   */
  RetainedValues(TypeLayout from, TypeLayout to, boolean forced) {
    this.forced = forced;
    this.from = from;
    this.to = to;
    for (TypeLayout.Slot slot : from.properties()) {
      if (slot.property().writeback()) {
        to.at(slot.index())
            .filter(next -> next.property().writeback())
            .ifPresentOrElse(kept::add, () -> dropped.add(slot));
      }
    }
    for (TypeLayout.Source stream : to.streams()) {
      List<TypeLayout.Mapping> earlier =
          from.stream(stream.rid()).map(TypeLayout.Source::mappings).orElse(List.of());
      for (TypeLayout.Mapping mapping : stream.mappings()) {
        if (earlier.stream().anyMatch(old -> old.isContinuedBy(mapping))) {
          kept.add(mapping.slot());
        }
      }
    }
  }

  /** The object before the inputs, which are all that its datasources hold for it, are applied. */
  PendingObject draft(StoredObject object, List<DatasourceInput> inputs) {
    @Nullable String[] old =
        ValueTokens.split(requireNonNullElse(object.waiting(), object.shown()), to.width());
    @Nullable String[] tokens = convert(old, kept);
    String key = old[TypeLayout.KEY_SLOT];
    if (!forced) {
      dropped.forEach(slot -> requireNoEdit(old, slot));
    }
    // A key keeps its spelling, unless its type changes and a row gives it another.
    if (key != null
        && (from.primaryKey().type().equals(to.primaryKey().type())
            || inputs.stream().noneMatch(input -> input.kind() == DatasourceInput.Kind.ROW))) {
      tokens[to.primaryKey().index()] = to.primaryKey().type().token(ValueTokens.text(key));
    }
    String lastShown =
        from == to
            ? object.shown()
            : ValueTokens.join(
                convert(ValueTokens.split(object.shown(), to.width()), to.properties()));
    PendingObject draft = new PendingObject(to, object, tokens, lastShown, holders(object));
    for (TypeLayout.Source stream : to.streams()) {
      boolean misfit =
          inputs.stream()
              .anyMatch(
                  each ->
                      each.source() == stream.index()
                          && each.kind() == DatasourceInput.Kind.MISFIT);
      if (!misfit || !draft.isHeldBy(stream.index())) {
        draft.release(stream);
      }
    }
    return draft;
  }

  /** The put found none, but one may have been made since. */
  private static void requireNoEdit(@Nullable String[] tokens, TypeLayout.Slot slot) {
    if (tokens[slot.index()] != null) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "the new definition would discard the edit of \"%s\" in the object %s"
              .formatted(
                  slot.name(), ValueTokens.shortened(requireNonNull(tokens[TypeLayout.KEY_SLOT]))),
          "Put the type with that writeback property again, or with --force to discard its edits.");
    }
  }

  private long holders(StoredObject object) {
    long holders = 0;
    for (TypeLayout.Source stream : to.streams()) {
      boolean held =
          from.stream(stream.rid())
              .filter(old -> (object.holders() & 1L << old.index()) != 0)
              .isPresent();
      if (held && stream.datasource().holdsKeys()) {
        holders |= 1L << stream.index();
      }
    }
    return holders;
  }

  private @Nullable String[] convert(@Nullable String[] old, List<TypeLayout.Slot> slots) {
    @Nullable String[] tokens = new String[old.length];
    tokens[TypeLayout.KEY_SLOT] = old[TypeLayout.KEY_SLOT];
    for (TypeLayout.Slot slot : slots) {
      String token = old[slot.index()];
      if (token != null) {
        tokens[slot.index()] = convert(token, slot, requireNonNull(old[TypeLayout.KEY_SLOT]));
      }
    }
    return tokens;
  }

  /** An edit exists nowhere else, so one that does not fit fails the sync unless that is forced. */
  private @Nullable String convert(String token, TypeLayout.Slot slot, String key) {
    TypeLayout.Slot earlier = from.at(slot.index()).orElseThrow();
    if (slot.property().writeback() && !earlier.property().writeback()) {
      return null;
    }
    if (earlier.type().equals(slot.type())) {
      return token;
    }
    String text = ValueTokens.text(token);
    String converted = slot.type().token(text);
    if (converted == null && slot.property().writeback() && !forced) {
      throw new CulvertException(
          ErrorCode.VALUE_NOT_REPRESENTABLE,
          "the edit %s of the object %s does not fit the %s property \"%s\""
              .formatted(
                  ValueTokens.shown(text),
                  ValueTokens.shown(ValueTokens.text(key)),
                  slot.type(),
                  slot.name()),
          "Edit that object and put the type again, put it with --force to discard such edits, or keep the property's type "
              + earlier.type()
              + ".");
    }
    return converted;
  }
}
