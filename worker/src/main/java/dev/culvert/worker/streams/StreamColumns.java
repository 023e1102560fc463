package dev.culvert.worker.streams;

import com.fasterxml.jackson.core.JsonToken;
import dev.culvert.datasets.rows.ColumnVector;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.store.json.Json;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.types.Column;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns of a stream's dataset: its key, then every other field in the order first seen. */
final class StreamColumns {
  private final List<String> key;
  private final Limits limits;
  private final Map<String, FieldType> fields = new LinkedHashMap<>();

  /** As stored with the dataset's position. */
  record Saved(List<String> names, List<FieldType> types) {}

  StreamColumns(List<String> key, @Nullable String saved, Limits limits) {
    this.key = key;
    this.limits = limits;
    key.forEach(name -> fields.put(name, FieldType.UNKNOWN));
    if (saved != null) {
      Saved known = Json.read(saved, Saved.class);
      for (int i = 0; i < known.names().size(); i++) {
        fields.put(known.names().get(i), known.types().get(i));
      }
    }
  }

  String save() {
    return Json.write(new Saved(List.copyOf(fields.keySet()), List.copyOf(fields.values())));
  }

  void widenFor(byte[] row) {
    FieldValue.fieldsOf(row, key).forEach(this::widen);
    limits.check(Limit.IMPORT_COLUMNS, fields.size(), "the number of different fields in the rows");
  }

  void widenForKeyOf(byte[] row) {
    Map<String, FieldValue> values = FieldValue.fieldsOf(row, key);
    values.keySet().retainAll(key);
    values.forEach(this::widen);
  }

  private void widen(String name, FieldValue value) {
    fields.put(name, fields.getOrDefault(name, FieldType.UNKNOWN).with(value));
  }

  /** A field whose name no column can have, as beside one in another case, gets a number. */
  List<Column> columns() {
    List<Column> columns = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    fields.forEach(
        (field, type) -> {
          String base = field.isEmpty() ? "_" : field.replace('\0', '_');
          String name = base;
          for (int n = 2; !taken.add(name.toLowerCase(Locale.ROOT)); n++) {
            name = base + "_" + n;
          }
          columns.add(new Column(name, type.columnType()));
        });
    return columns;
  }

  List<String> primaryKey() {
    return columns().stream().limit(key.size()).map(Column::name).toList();
  }

  /** The rows must be ones that the columns were widened for. */
  RowSource rows(Iterator<byte[]> rows) {
    return source(columns(), rows);
  }

  RowSource keys(Iterator<byte[]> rows) {
    return source(columns().subList(0, key.size()), rows);
  }

  private RowSource source(List<Column> columns, Iterator<byte[]> rows) {
    List<String> names = List.copyOf(fields.keySet());
    return new RowSource() {
      @Override
      public List<Column> columns() {
        return columns;
      }

      @Override
      public boolean fill(RowBatch batch) {
        while (!batch.isFull() && rows.hasNext()) {
          Map<String, FieldValue> values = FieldValue.fieldsOf(rows.next(), key);
          for (int i = 0; i < columns.size(); i++) {
            put(batch.column(i), values.get(names.get(i)));
          }
          batch.endRow();
        }
        return rows.hasNext();
      }
    };
  }

  private static void put(ColumnVector column, @Nullable FieldValue value) {
    if (value == null || value.kind() == JsonToken.VALUE_NULL) {
      column.putNull();
      return;
    }
    switch (column.column().type().kind()) {
      case BOOLEAN -> column.putBoolean(value.kind() == JsonToken.VALUE_TRUE);
      case LONG -> column.putLong(new BigDecimal(value.text()).longValueExact());
      case DECIMAL -> column.put(new BigDecimal(value.text()));
      case DOUBLE -> column.putDouble(Double.parseDouble(value.text()));
      default -> column.putString(value.text());
    }
  }
}
