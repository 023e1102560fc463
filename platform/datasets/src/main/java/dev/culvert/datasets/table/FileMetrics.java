package dev.culvert.datasets.table;

import dev.culvert.datasets.engine.ParquetWriter.ColumnStats;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.store.types.ValueConverter;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/**
 * A data file's column statistics, by which readers skip it. A bound is always optional, so it is
 * left out wherever it could mislead: for floats (NaN, -0.0), binaries, and dates outside the years
 * 1 to 9999.
 */
public final class FileMetrics {
  private static final int BOUND_CHARACTERS = 32;

  private FileMetrics() {}

  public static Metrics of(TableSchema schema, long rows, Map<String, ColumnStats> stats) {
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (Field field : schema.fields()) {
      values.put(field.id(), rows);
      ColumnStats of = stats.get(field.storedName());
      if (of != null) {
        nulls.put(field.id(), of.nulls());
        Optional<ByteBuffer> min =
            bound(field, of.min(), text -> UnicodeUtil.truncateStringMin(text, BOUND_CHARACTERS));
        Optional<ByteBuffer> max =
            bound(field, of.max(), text -> UnicodeUtil.truncateStringMax(text, BOUND_CHARACTERS));
        if (min.isPresent() && max.isPresent()) {
          lower.put(field.id(), min.get());
          upper.put(field.id(), max.get());
        }
      }
    }
    return new Metrics(rows, null, values, nulls, null, lower, upper);
  }

  /** Those of the files that may hold a row with the same values as one of the others' rows. */
  public static List<DataFile> near(
      List<DataFile> files, List<DataFile> others, List<Field> fields) {
    return files.stream()
        .filter(
            file ->
                others.stream()
                    .anyMatch(other -> fields.stream().allMatch(it -> mayShare(file, other, it))))
        .toList();
  }

  /** False only if no value of this field, null included, can be in both files. */
  private static boolean mayShare(DataFile a, DataFile b, Field field) {
    if (mayHoldNull(a, field) && mayHoldNull(b, field)) {
      return true;
    }
    return !allNull(a, field) && !allNull(b, field) && !below(a, b, field) && !below(b, a, field);
  }

  private static boolean mayHoldNull(DataFile file, Field field) {
    return file.nullValueCounts().getOrDefault(field.id(), 1L) > 0;
  }

  private static boolean allNull(DataFile file, Field field) {
    return file.nullValueCounts().getOrDefault(field.id(), 0L) == file.recordCount();
  }

  private static boolean below(DataFile a, DataFile b, Field field) {
    ByteBuffer upper = a.upperBounds() == null ? null : a.upperBounds().get(field.id());
    ByteBuffer lower = b.lowerBounds() == null ? null : b.lowerBounds().get(field.id());
    if (upper == null || lower == null) {
      return false;
    }
    Type.PrimitiveType type = TableSchema.type(field.type());
    Comparator<Object> order = Comparators.forType(type);
    return order.compare(
            Conversions.fromByteBuffer(type, upper), Conversions.fromByteBuffer(type, lower))
        < 0;
  }

  private static Optional<ByteBuffer> bound(
      Field field, @Nullable String text, UnaryOperator<String> shorten) {
    if (text == null) {
      return Optional.empty();
    }
    Optional<?> value =
        switch (field.type().kind()) {
          case INTEGER, LONG, DECIMAL -> ValueConverter.convert(text, field.type());
          case STRING -> Optional.ofNullable(shorten.apply(text));
          case DATE, TIMESTAMP, TIMESTAMPTZ -> sinceEpoch(field, text);
          case BOOLEAN, FLOAT, DOUBLE, BINARY -> Optional.empty();
        };
    return value.map(each -> Conversions.toByteBuffer(TableSchema.type(field.type()), each));
  }

  private static Optional<Object> sinceEpoch(Field field, String text) {
    return ValueConverter.convert(text, field.type())
        .map(
            time -> {
              var vector = new RowBatch(List.of(field.column()), 1).column(0);
              vector.put(time);
              return vector.width() == Integer.BYTES
                  ? (Object) vector.getInt(0)
                  : (Object) vector.getLong(0);
            });
  }
}
