package dev.culvert.objects.types;

import static com.google.common.collect.ImmutableSetMultimap.toImmutableSetMultimap;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.culvert.objects.values.Decimals;
import dev.culvert.objects.values.ObjectId;
import dev.culvert.objects.values.PropertyType;
import dev.culvert.objects.values.ValueTokens;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Spelling;
import dev.culvert.store.json.Json;
import dev.culvert.store.types.ColumnType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A definition with the place of each property among an object's {@link ValueTokens}. A property
 * keeps its slot for good, also when it is renamed, so objects and changes that were written under
 * earlier definitions stay readable.
 */
public final class TypeLayout {
  /** Holds the key as a string, which outlasts a change of the primary key. */
  public static final int KEY_SLOT = 0;

  private static final Set<ColumnType.Kind> EXACT_NUMBERS =
      Set.of(ColumnType.Kind.INTEGER, ColumnType.Kind.LONG, ColumnType.Kind.DECIMAL);

  /** A property and its place. */
  public record Slot(int index, String name, Property property) {
    public PropertyType type() {
      return property.type();
    }

    /** A token's value, as one of the Java values that datasets hold. */
    public @Nullable Object value(@Nullable String token) {
      return token == null ? null : type().convert(ValueTokens.text(token));
    }

    /** The token of a value that a user typed. Unless it is a string, "" and "null" are null. */
    public @Nullable String parse(@Nullable String text) {
      if (text == null
          || (type().kind() != ColumnType.Kind.STRING && (text.isBlank() || text.equals("null")))) {
        return null;
      }
      String token = type().token(text);
      if (token == null) {
        throw new CulvertException(
            ErrorCode.VALUE_NOT_REPRESENTABLE,
            "%s does not fit the %s property \"%s\"%s"
                .formatted(ValueTokens.shown(text), type(), name, type().whyNot(text)),
            "Give " + type().example() + ".");
      }
      return token;
    }
  }

  /** A column or field, and the property that it fills. */
  public record Mapping(String field, Slot slot) {
    /** Whether a later layout's mapping fills the same property from the same field. */
    public boolean isContinuedBy(Mapping later) {
      return field.equals(later.field) && slot.index() == later.slot.index();
    }
  }

  /**
   * A datasource with its place in the definition.
   *
   * @param mappings all but the primary key's
   */
  public record Source(
      int index, String rid, Datasource datasource, String keyField, List<Mapping> mappings) {}

  record Stored(
      long version,
      ObjectTypeDefinition definition,
      List<String> slots,
      List<String> sourceRids,
      boolean numericKeys) {}

  private final Stored stored;
  private final Map<String, Slot> byName = new HashMap<>();
  private final List<Slot> properties;
  private final List<Source> sources = new ArrayList<>();
  private final Slot primaryKey;
  private final List<Source> streams;
  private final boolean upsertOnly;
  private final Supplier<Derivations> derivations;

  private TypeLayout(Stored stored) {
    this.stored = stored;
    ObjectTypeDefinition definition = stored.definition();
    for (int i = 0; i < stored.slots().size(); i++) {
      String name = stored.slots().get(i);
      Property property = definition.properties().get(name);
      if (property != null) {
        byName.put(name, new Slot(i, name, property));
      }
    }
    properties = definition.properties().keySet().stream().map(this::slot).toList();
    for (Datasource source : definition.sources()) {
      List<Mapping> mappings =
          source.propertyMapping().entrySet().stream()
              .filter(entry -> !entry.getKey().equals(definition.primaryKey()))
              .map(entry -> new Mapping(entry.getValue(), slot(entry.getKey())))
              .toList();
      String rid = stored.sourceRids().get(sources.size());
      sources.add(new Source(sources.size(), rid, source, definition.keyField(source), mappings));
    }
    primaryKey = slot(definition.primaryKey());
    streams =
        sources.stream().filter(s -> s.datasource() instanceof Datasource.FromStream).toList();
    upsertOnly =
        !sources.isEmpty() && definition.sources().stream().noneMatch(Datasource::holdsKeys);
    List<Slot> all = properties;
    derivations = Suppliers.memoize(() -> new Derivations(all));
  }

  /**
   * @param takenSlots the names that an earlier layout's slots have now
   */
  static TypeLayout of(
      long version, ObjectTypeDefinition type, List<String> sourceRids, List<String> takenSlots) {
    Set<String> slots = new LinkedHashSet<>(List.of(""));
    slots.addAll(takenSlots);
    slots.addAll(type.properties().keySet());
    return new TypeLayout(new Stored(version, type, List.copyOf(slots), sourceRids, false));
  }

  /** This layout, with {@link #hasNumericKeys} as given. */
  public TypeLayout withNumericKeys(boolean numeric) {
    return numeric == hasNumericKeys()
        ? this
        : new TypeLayout(
            new Stored(version(), definition(), slotNames(), stored.sourceRids(), numeric));
  }

  static TypeLayout fromJson(String json) {
    return new TypeLayout(Json.read(json, Stored.class));
  }

  public String toJson() {
    return Json.write(stored);
  }

  /** The version of the definition. */
  public long version() {
    return stored.version();
  }

  public ObjectTypeDefinition definition() {
    return stored.definition();
  }

  /** Of every slot, including those of properties that the type no longer has. */
  public List<String> slotNames() {
    return stored.slots();
  }

  public int width() {
    return stored.slots().size();
  }

  /** In the order of the definition. */
  public List<Slot> properties() {
    return properties;
  }

  public Slot primaryKey() {
    return primaryKey;
  }

  public Optional<Slot> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** The property in a slot, which may be one of a later or an earlier layout. */
  public Optional<Slot> at(int index) {
    return index < width() ? find(slotNames().get(index)) : Optional.empty();
  }

  /**
   * Whether the primary key is a string that comes from a decimal column. Then "2.5" and "2.50" are
   * one key, in every datasource, since the column's scale is no part of it.
   */
  public boolean hasNumericKeys() {
    return stored.numericKeys();
  }

  /** The id of a value of the primary key. */
  public ObjectId idOf(Object key) {
    return ObjectId.of(
        hasNumericKeys() && key instanceof String text ? Decimals.shortest(text) : key);
  }

  /** The id of a key in its text form. */
  public ObjectId idOfText(String key) {
    return idOf(requireNonNullElse(primaryKey.type().convert(key), key));
  }

  /** Whether a row stands for the same object as under an earlier layout. */
  boolean hasKeysOf(TypeLayout earlier) {
    Set<ColumnType.Kind> kinds =
        EnumSet.of(primaryKey.type().kind(), earlier.primaryKey.type().kind());
    if (kinds.size() > 1 && !EXACT_NUMBERS.containsAll(kinds)) {
      return false;
    }
    Set<String> shared = Sets.intersection(keyFields().keySet(), earlier.keyFields().keySet());
    return shared.isEmpty()
        ? primaryKey.index() == earlier.primaryKey.index()
        : shared.stream()
            .allMatch(rid -> keyFields().get(rid).equals(earlier.keyFields().get(rid)));
  }

  /** The columns or fields that hold the keys, by the rid of their dataset or stream. */
  public SetMultimap<String, String> keyFields() {
    return sources.stream().collect(toImmutableSetMultimap(Source::rid, Source::keyField));
  }

  /** The property that a user names. */
  public Slot require(String name) {
    return find(name)
        .orElseThrow(
            () ->
                new CulvertException(
                    ErrorCode.INVALID_ARGUMENT,
                    "object type \"%s\" has no property \"%s\""
                        .formatted(definition().apiName(), name),
                    Spelling.suggestion(name, byName.keySet())
                        + "Its properties are: "
                        + String.join(", ", definition().properties().keySet())));
  }

  public List<Source> sources() {
    return sources;
  }

  public List<Source> datasets() {
    return sources.stream().filter(s -> s.datasource() instanceof Datasource.FromDataset).toList();
  }

  public List<Source> streams() {
    return streams;
  }

  public Optional<Source> stream(String rid) {
    return streams().stream().filter(source -> source.rid().equals(rid)).findFirst();
  }

  /**
   * Whether an object is live.
   *
   * @param holders has the bit of each datasource that holds the object's key
   */
  public boolean isLive(long holders) {
    return holders != 0 || upsertOnly;
  }

  /** Compiled when first needed, which readers never do. */
  public Derivations derivations() {
    return derivations.get();
  }

  private Slot slot(String name) {
    return requireNonNull(byName.get(name), name);
  }
}
