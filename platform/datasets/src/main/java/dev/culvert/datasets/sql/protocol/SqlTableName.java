package dev.culvert.datasets.sql.protocol;

import com.google.common.base.Ascii;
import dev.culvert.datasets.engine.Sql;

/**
 * A table as SQL names it. DuckDB takes names that differ in the case of ASCII letters for one.
 *
 * @param schema empty for a plain name
 */
public record SqlTableName(String schema, String name) {
  public static SqlTableName of(String name) {
    return new SqlTableName("", name);
  }

  /** Equal for names that are the same to DuckDB. */
  public SqlTableName folded() {
    return new SqlTableName(Ascii.toLowerCase(schema), Ascii.toLowerCase(name));
  }

  public String sql() {
    return (schema.isEmpty() ? "" : Sql.identifier(schema) + ".") + Sql.identifier(name);
  }

  @Override
  public String toString() {
    return schema.isEmpty() ? name : schema + "." + name;
  }
}
