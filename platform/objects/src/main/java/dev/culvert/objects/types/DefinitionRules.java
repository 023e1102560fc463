package dev.culvert.objects.types;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Spelling;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ColumnType.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What makes an object type sound. */
public final class DefinitionRules {
  /** An object keeps which datasources hold its key in the bits of one number. */
  private static final int MAX_DATASOURCES = Long.SIZE;

  /** As many as a dataset has columns. */
  private static final int MAX_PROPERTIES = 1_600;

  private static final Pattern TYPE_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9]*");
  private static final Pattern PROPERTY_NAME = Pattern.compile("[a-z][A-Za-z0-9]*");

  private static final Set<Kind> NUMBERS =
      Set.of(Kind.INTEGER, Kind.LONG, Kind.DECIMAL, Kind.FLOAT, Kind.DOUBLE);

  private DefinitionRules() {}

  static void check(ObjectTypeDefinition type) {
    checkNames(type);
    checkPrimaryKey(type);
    checkRenames(type);
    if (type.sources().size() > MAX_DATASOURCES || type.properties().size() > MAX_PROPERTIES) {
      throw invalidDefinition(
          "an object type has %s datasources and %s properties at most"
              .formatted(MAX_DATASOURCES, MAX_PROPERTIES),
          "Join datasources in a transform, or split the type.");
    }
    Map<String, Datasource> mappedBy = new HashMap<>();
    Set<String> streams = new HashSet<>();
    for (Datasource source : type.sources()) {
      if (source instanceof Datasource.FromStream && !streams.add(source.name())) {
        throw invalidDefinition(
            source.described() + " is a datasource twice",
            "Put all of its properties in one propertyMapping.");
      }
      for (String name : source.propertyMapping().keySet()) {
        checkMappable(type, source, name);
        Datasource other = mappedBy.put(name, source);
        if (other != null && !name.equals(type.primaryKey())) {
          throw invalidDefinition(
              "both %s and %s map the property \"%s\""
                  .formatted(other.described(), source.described(), name),
              "Only the primary key is shared. Give each datasource a property of its own.");
        }
      }
      if (!source.propertyMapping().containsKey(type.primaryKey())) {
        throw invalidDefinition(
            source.described() + " does not map the primary key \"" + type.primaryKey() + "\"",
            "Add it to the propertyMapping.");
      }
    }
  }

  /** Refuses, with the given code, a mapping of a column that the dataset lacks. */
  public static void checkColumns(Datasource source, List<Column> columns, ErrorCode code) {
    List<String> names = columns.stream().map(Column::name).toList();
    source
        .propertyMapping()
        .forEach(
            (property, column) -> {
              if (!names.contains(column)) {
                throw new CulvertException(
                    code,
                    "%s has no column \"%s\" for the property \"%s\""
                        .formatted(source.described(), column, property),
                    Spelling.suggestion(column, names)
                        + "Map one of its columns: culvert datasets show "
                        + source.name());
              }
            });
  }

  /**
   * Why the type would no longer sync if its datasets had other columns.
   *
   * @param before the known columns by the name of their dataset, as is {@code after}
   */
  public static List<String> misfits(
      ObjectTypeDefinition type,
      Map<String, List<Column>> before,
      Map<String, List<Column>> after) {
    List<String> misfits = new ArrayList<>();
    for (Datasource source : type.sources()) {
      if (source instanceof Datasource.FromDataset) {
        Map<String, ColumnType> earlier = types(before.getOrDefault(source.name(), List.of()));
        Map<String, ColumnType> later = types(after.getOrDefault(source.name(), List.of()));
        source
            .propertyMapping()
            .forEach(
                (property, column) -> {
                  ColumnType was = earlier.get(column);
                  ColumnType now = later.get(column);
                  if (was != null && (now == null || !takes(type.property(property), was, now))) {
                    misfits.add(
                        "its property \"%s\" reads the column \"%s\" of %s, which would be %s"
                            .formatted(
                                property, column, source.described(), now == null ? "gone" : now));
                  }
                });
      }
    }
    return misfits;
  }

  private static Map<String, ColumnType> types(List<Column> columns) {
    return columns.stream().collect(Collectors.toMap(Column::name, Column::type));
  }

  /** Whether values may still convert. Only a sync can tell whether each one does. */
  private static boolean takes(Property property, ColumnType was, ColumnType now) {
    Kind wanted = property.type().kind();
    return now.kind() == was.kind()
        || now.kind() == wanted
        || now.kind() == Kind.STRING
        || wanted == Kind.STRING
        || NUMBERS.containsAll(List.of(wanted, now.kind()));
  }

  static void checkStreamKey(ObjectTypeDefinition type, Datasource source, List<String> key) {
    if (!key.equals(List.of(type.keyField(source)))) {
      throw invalidDefinition(
          "the key of %s is %s, but the primary key \"%s\" is mapped to \"%s\""
              .formatted(source.described(), key, type.primaryKey(), type.keyField(source)),
          "Map the stream's one key field to the primary key. If several rows belong to one object,"
              + " keep the stream as a dataset (--dataset) and sum it in a transform.");
    }
  }

  private static void checkNames(ObjectTypeDefinition type) {
    if (!TYPE_NAME.matcher(type.apiName()).matches()) {
      throw invalidDefinition(
          "the object type's name \"" + type.apiName() + "\" is not camelCase",
          "Use the letters A to Z and digits, as in WorkOrder; displayName takes any text.");
    }
    Map<String, String> byLowerCase = new HashMap<>();
    for (String name : type.properties().keySet()) {
      if (!PROPERTY_NAME.matcher(name).matches()) {
        throw invalidDefinition(
            "the property's name \"" + name + "\" is not camelCase",
            "Start with a small letter and use A to Z and digits, as in qtyPlanned; displayName"
                + " takes any text.");
      }
      String twin = byLowerCase.put(name.toLowerCase(Locale.ROOT), name);
      if (twin != null) {
        throw invalidDefinition(
            "the properties \"" + twin + "\" and \"" + name + "\" differ only in case",
            "Rename one, so that SQL can tell them apart.");
      }
    }
  }

  private static void checkRenames(ObjectTypeDefinition type) {
    Map<String, String> newNames = new HashMap<>();
    type.properties()
        .forEach(
            (name, property) -> {
              String old = property.renamedFrom();
              if (name.equals(old)) {
                throw invalidDefinition(
                    "the property \"" + name + "\" is renamedFrom itself",
                    "Give its earlier name, or leave renamedFrom out.");
              }
              String other = old == null ? null : newNames.put(old, name);
              if (other != null) {
                throw invalidDefinition(
                    "both \"%s\" and \"%s\" are renamedFrom \"%s\"".formatted(other, name, old),
                    "Only one property can keep its values. Take renamedFrom off the other.");
              }
            });
  }

  private static void checkPrimaryKey(ObjectTypeDefinition type) {
    Property key = type.properties().get(type.primaryKey());
    if (key == null) {
      throw invalidDefinition(
          "the primaryKey \"" + type.primaryKey() + "\" is not one of the properties",
          Spelling.suggestion(type.primaryKey(), type.properties().keySet())
              + "Name exactly one property; join several columns into one in the query.");
    }
    if (key.writeback() || key.derived() != null) {
      throw invalidDefinition(
          "the primary key \"" + type.primaryKey() + "\" cannot be writeback or derived",
          "Its values come from the datasources.");
    }
  }

  private static void checkMappable(ObjectTypeDefinition type, Datasource source, String name) {
    Property property = type.properties().get(name);
    if (property == null) {
      throw invalidDefinition(
          source.described() + " maps \"" + name + "\", which is not one of the properties",
          Spelling.suggestion(name, type.properties().keySet())
              + "A propertyMapping is written {\"property\": \"column\"}.");
    }
    if (property.writeback() || property.derived() != null) {
      throw invalidDefinition(
          "%s maps \"%s\", which is a %s property"
              .formatted(source.described(), name, property.writeback() ? "writeback" : "derived"),
          "A property has one origin. Take it out of the propertyMapping.");
    }
  }
}
