package dev.culvert.datasets.table;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Spelling;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A table's columns.
 *
 * @param lastId the greatest field id ever given out, since none may be used twice
 */
public record TableSchema(List<Field> fields, int lastId) {
  public static final TableSchema NONE = new TableSchema(List.of(), 0);

  /** The schema with these columns. A column keeps its id while its name and type stay. */
  public TableSchema evolve(List<Column> columns) {
    List<Field> next = new ArrayList<>();
    int id = lastId;
    for (Column column : columns) {
      Optional<Field> same = find(column.name()).filter(field -> field.column().equals(column));
      next.add(same.isPresent() ? same.get() : new Field(++id, column));
    }
    return new TableSchema(List.copyOf(next), id);
  }

  public List<Column> columns() {
    return fields.stream().map(Field::column).toList();
  }

  public Optional<Field> find(String name) {
    return fields.stream().filter(field -> field.name().equals(name)).findFirst();
  }

  /** The fields of these names, in that order, or INVALID_DEFINITION. */
  public List<Field> select(List<String> names) {
    return names.stream().map(name -> find(name).orElseThrow(() -> missing(name))).toList();
  }

  /** Where each of these fields stands in a row. */
  public int[] places(List<Field> some) {
    return some.stream().mapToInt(fields::indexOf).toArray();
  }

  static TableSchema of(Schema schema, int lastId) {
    return new TableSchema(
        schema.columns().stream()
            .map(each -> new Field(each.fieldId(), new Column(each.name(), type(each.type()))))
            .toList(),
        lastId);
  }

  Schema toIceberg() {
    return new Schema(
        fields.stream()
            .map(field -> Types.NestedField.optional(field.id(), field.name(), type(field.type())))
            .toList());
  }

  static Type.PrimitiveType type(ColumnType type) {
    return type.equals(ColumnType.INTEGER)
        ? Types.IntegerType.get()
        : Types.fromPrimitiveString(type.toString());
  }

  private static ColumnType type(Type type) {
    return type.equals(Types.IntegerType.get())
        ? ColumnType.INTEGER
        : ColumnType.parse(type.toString());
  }

  private CulvertException missing(String name) {
    List<String> names = fields.stream().map(Field::name).toList();
    return CulvertException.invalidDefinition(
        "there is no column \"" + name + "\"",
        Spelling.suggestion(name, names) + "The columns are: " + String.join(", ", names));
  }
}
