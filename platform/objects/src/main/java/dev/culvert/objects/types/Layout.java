package dev.culvert.objects.types;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.culvert.objects.values.Conversion;
import dev.culvert.objects.values.PropertyType;
import dev.culvert.objects.values.Tokens;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Spelling;
import dev.culvert.store.json.Json;
import dev.culvert.store.types.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A definition with the place of each property among an object's {@link Tokens}. A name keeps its
 * slot for good, so objects and changes that were written under earlier definitions stay readable.
 */
public final class Layout {
  /** Holds the key as a string, which outlasts a change of the primary key. */
  public static final int KEY_SLOT = 0;

  /** A property and its place. */
  public record Slot(int index, String name, Property property) {
    public PropertyType type() {
      return property.type();
    }

    /** The token of a value that a user typed. Unless it is a string, "" and "null" are null. */
    public @Nullable String parse(@Nullable String text) {
      if (text == null
          || (type().kind() != ColumnType.Kind.STRING && (text.isBlank() || text.equals("null")))) {
        return null;
      }
      String token = Conversion.token(type(), text);
      if (token == null) {
        throw new CulvertException(
            ErrorCode.VALUE_NOT_REPRESENTABLE,
            "%s does not fit the %s property \"%s\"".formatted(Tokens.shown(text), type(), name),
            "Give " + Conversion.example(type()) + ".");
      }
      return token;
    }
  }

  /** A column or field, and the property that it fills. */
  public record Mapping(String field, Slot slot) {}

  /**
   * A datasource with its place in the definition.
   *
   * @param mappings all but the primary key's
   */
  public record Source(
      int index, String rid, Datasource datasource, String keyField, List<Mapping> mappings) {}

  record Stored(
      long version, ObjectTypeDefinition definition, List<String> slots, List<String> sourceRids) {}

  private final Stored stored;
  private final Map<String, Slot> byName = new HashMap<>();
  private final List<Slot> properties;
  private final List<Source> sources = new ArrayList<>();
  private final Slot primaryKey;
  private final List<Source> streams;
  private final boolean upsertOnly;
  private final Supplier<Derivations> derivations;

  private Layout(Stored stored) {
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

  static Layout of(
      long version, ObjectTypeDefinition type, List<String> sourceRids, @Nullable Layout earlier) {
    Set<String> slots = new LinkedHashSet<>(earlier == null ? List.of("") : earlier.slotNames());
    slots.addAll(type.properties().keySet());
    return new Layout(new Stored(version, type, List.copyOf(slots), sourceRids));
  }

  static Layout fromJson(String json) {
    return new Layout(Json.read(json, Stored.class));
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
