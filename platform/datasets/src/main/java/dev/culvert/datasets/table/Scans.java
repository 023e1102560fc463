package dev.culvert.datasets.table;

import static java.util.stream.Collectors.joining;

import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.store.types.ColumnType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;

/**
 * The SQL that reads a table's files. Each query gives every field under its stored name, and an
 * {@code id}: the place of the row's file in the layout, times 2^32, plus its position in the file.
 */
public final class Scans {
  private static final int FEW_POSITIONS = 512;

  private final DatasetFolder storage;
  private final TableSchema schema;

  public Scans(DatasetFolder storage, TableSchema schema) {
    this.storage = storage;
    this.schema = schema;
  }

  /** Every row of these files. */
  public String files(List<String> locations) {
    return locations.isEmpty() ? nothing() : read(locations, "file_index");
  }

  /** The rows of the table. */
  public String live(TableFiles layout) {
    return live(layout, layout.data(), Map.of());
  }

  /** The table's rows in some whole files, and at some positions, in order, of others. */
  public String live(TableFiles layout, List<DataFile> whole, Map<DataFile, int[]> positions) {
    List<String> parts = new ArrayList<>();
    if (!whole.isEmpty()) {
      String places = Sql.list(whole, file -> Integer.toString(layout.data().indexOf(file)));
      parts.add(read(TableFiles.locations(whole), "[" + places + "][file_index::BIGINT + 1]"));
    }
    positions.forEach(
        (file, rows) ->
            parts.add(
                read(List.of(file.location()), Integer.toString(layout.data().indexOf(file)))
                    + " WHERE "
                    + at(rows)));
    if (parts.isEmpty()) {
      return nothing();
    }
    String rows = String.join(" UNION ALL ", parts);
    return layout.deletes().isEmpty()
        ? rows
        : "SELECT * FROM (%s) ANTI JOIN (%s) USING (id)".formatted(rows, deleted(layout));
  }

  /** The ids of the rows that the layout's delete files name in its data files. */
  public String deleted(TableFiles layout) {
    return "SELECT (place << 32) + pos AS id FROM %s JOIN %s USING (file_path)"
        .formatted(
            Sql.readParquet(storage.local(TableFiles.locations(layout.deletes()))), places(layout));
  }

  /** A relation of each data file's {@code file_path} and {@code place}. There must be one. */
  public static String places(TableFiles layout) {
    return IntStream.range(0, layout.data().size())
        .mapToObj(i -> "(" + Sql.literal(layout.data().get(i).location()) + ", " + i + "::BIGINT)")
        .collect(joining(", ", "(VALUES ", ") AS places (file_path, place)"));
  }

  /** Streams some fields of one of these queries, under the names that users know. */
  public static RowStream stream(Engine engine, String rows, List<Field> fields, long widestRow) {
    return engine.stream(
        "SELECT " + names(fields) + " FROM (" + rows + ")",
        fields.stream().map(Field::column).toList(),
        widestRow);
  }

  public static String names(List<Field> fields) {
    return Sql.list(fields, Field::storedName);
  }

  /** What to group by, so that rows fall together only if these fields are exactly the same. */
  public static String identity(List<Field> fields) {
    return fields.stream().flatMap(field -> identity(field, "")).collect(joining(", "));
  }

  /** The condition that these fields are exactly the same in the rows of two aliases. */
  public static String same(List<Field> fields, String a, String b) {
    return fields.stream()
        .flatMap(
            field ->
                identity(field, "%1$s.")
                    .map(it -> it.formatted(a) + " IS NOT DISTINCT FROM " + it.formatted(b)))
        .collect(joining(" AND "));
  }

  /** SQL takes -0.0 for 0.0, so the sign is compared too. */
  private static Stream<String> identity(Field field, String qualifier) {
    String name = qualifier + field.storedName();
    Kind kind = field.type().kind();
    return kind == Kind.FLOAT || kind == Kind.DOUBLE
        ? Stream.of(name, "signbit(" + name + ")")
        : Stream.of(name);
  }

  /** IN skips row groups. The function is applied within the scan, and so skips decoding too. */
  private static String at(int[] positions) {
    String list = IntStream.of(positions).mapToObj(Integer::toString).collect(joining(","));
    String in = "file_row_number IN (" + list + ")";
    return positions.length > FEW_POSITIONS
        ? in
        : in + " AND list_contains([" + list + "]::BIGINT[], file_row_number)";
  }

  private String read(List<String> locations, String place) {
    return "SELECT %s, (%s::BIGINT << 32) + file_row_number AS id FROM %s"
        .formatted(names(schema.fields()), place, Sql.readParquet(storage.local(locations)));
  }

  private String nothing() {
    return "SELECT %s, 0::BIGINT AS id WHERE false"
        .formatted(
            Sql.list(
                schema.fields(),
                field -> "NULL::" + Sql.type(field.type()) + " AS " + field.storedName()));
  }
}
