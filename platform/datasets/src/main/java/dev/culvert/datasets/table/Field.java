package dev.culvert.datasets.table;

import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;

/**
 * A column with its Iceberg field id. Iceberg finds a column in a file by that id, so files and SQL
 * name it after the id, and no name that a user chose can clash with anything.
 */
public record Field(int id, Column column) {
  public String storedName() {
    return "c" + id;
  }

  public Column stored() {
    return new Column(storedName(), type());
  }

  public String name() {
    return column.name();
  }

  public ColumnType type() {
    return column.type();
  }
}
