package dev.culvert.datasets.sql;

import com.google.common.base.Ascii;
import dev.culvert.datasets.engine.Sql;

/**
 * A table as SQL names it. DuckDB takes names that differ in the case of ASCII letters for one.
 *
 * @param schema empty for a plain name
 */
public record TableName(String schema, String name) {
  public static TableName of(String name) {
    return new TableName("", name);
  }

  /** Equal for names that are the same to DuckDB. */
  public TableName folded() {
    return new TableName(Ascii.toLowerCase(schema), Ascii.toLowerCase(name));
  }

  public String sql() {
    return (schema.isEmpty() ? "" : Sql.identifier(schema) + ".") + Sql.identifier(name);
  }

  @Override
  public String toString() {
    return schema.isEmpty() ? name : schema + "." + name;
  }
}
