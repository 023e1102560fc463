package dev.culvert.worker.sources.values;

import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;

/**
 * A column of a query's result.
 *
 * @param sourceType the source's own name for the type, such as {@code varchar(40)}
 * @param nullable false only if the source says that the column holds no null
 * @param rowVersion whether it is SQL Server's type of that name, which arrives as a long
 * @param scaleVaries whether it is a decimal whose values each have a scale of their own
 */
public record SourceColumn(
    String name,
    String sourceType,
    ColumnType type,
    boolean nullable,
    boolean rowVersion,
    boolean scaleVaries) {

  public SourceColumn(
      String name, String sourceType, ColumnType type, boolean nullable, boolean rowVersion) {
    this(name, sourceType, type, nullable, rowVersion, false);
  }

  public SourceColumn(String name, String sourceType, ColumnType type, boolean nullable) {
    this(name, sourceType, type, nullable, false);
  }

  public Column column() {
    return new Column(name, type);
  }

  public SourceColumn withType(ColumnType other) {
    return new SourceColumn(name, sourceType, other, nullable, rowVersion);
  }

  public SourceColumn withScale(int scale) {
    ColumnType decimal = ColumnType.decimal(type.precision(), scale);
    return new SourceColumn(name, sourceType, decimal, nullable, rowVersion, scaleVaries);
  }
}
