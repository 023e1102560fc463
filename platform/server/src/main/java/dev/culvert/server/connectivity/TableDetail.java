package dev.culvert.server.connectivity;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.culvert.proto.v1.WireReference;
import dev.culvert.proto.v1.WireSourceColumn;
import dev.culvert.proto.v1.WireTableDetail;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source's table or view.
 *
 * @param primaryKey the key of its import: empty if one of the notes says why
 * @param query what its import selects
 * @param rows a preview, if one was asked for; it passes through and is never stored
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TableDetail(
    String schema,
    String name,
    String kind,
    List<SourceColumn> columns,
    List<String> primaryKey,
    List<Reference> foreignKeys,
    List<Reference> referencedBy,
    String query,
    List<TableNote> notes,
    @Nullable List<RawValue> rows) {
  /** A column, with the dataset type that it arrives as. */
  public record SourceColumn(String name, String sourceType, String type, boolean nullable) {
    static SourceColumn of(WireSourceColumn wire) {
      return new SourceColumn(
          wire.getName(), wire.getSourceType(), wire.getType(), wire.getNullable());
    }
  }

  /** A foreign key: the table at its other end, and the columns that refer and are referred to. */
  public record Reference(String table, List<String> columns, List<String> referencedColumns) {
    static Reference of(WireReference wire) {
      return new Reference(wire.getTable(), wire.getColumnsList(), wire.getReferencedColumnsList());
    }
  }

  static TableDetail of(WireTableDetail wire, boolean withRows) {
    return new TableDetail(
        wire.getTable().getSchema(),
        wire.getTable().getName(),
        wire.getTable().getKind(),
        wire.getColumnsList().stream().map(SourceColumn::of).toList(),
        wire.getPrimaryKeyList(),
        wire.getForeignKeysList().stream().map(Reference::of).toList(),
        wire.getReferencedByList().stream().map(Reference::of).toList(),
        wire.getQuery(),
        TableNote.of(wire),
        withRows ? wire.getPreviewRowsList().stream().map(RawValue::new).toList() : null);
  }
}
