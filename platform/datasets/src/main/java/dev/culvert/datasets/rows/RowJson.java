package dev.culvert.datasets.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ValueText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Rows and values as JSON. The generator must be one that writes to a stream of bytes. */
public final class RowJson {
  private static final JsonFactory JSON = new JsonFactory();

  private RowJson() {}

  /** The first rows of a source, each as the text of a JSON object. No more are read. */
  public static List<String> firstRows(RowSource source, int limit) {
    List<String> rows = new ArrayList<>();
    RowCursor cursor = new RowCursor(source, limit);
    while (rows.size() < limit && cursor.next()) {
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      try (JsonGenerator json = JSON.createGenerator(text)) {
        writeRow(cursor, json);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      rows.add(text.toString(UTF_8));
    }
    return rows;
  }

  /** Writes the current row as an object with a field for each column. */
  public static void writeRow(RowCursor cursor, JsonGenerator json) throws IOException {
    List<Column> columns = cursor.columns();
    json.writeStartObject();
    for (int i = 0; i < columns.size(); i++) {
      json.writeFieldName(columns.get(i).name());
      writeValue(cursor, i, json);
    }
    json.writeEndObject();
  }

  /** Writes one value of the current row. */
  public static void writeValue(RowCursor cursor, int column, JsonGenerator json)
      throws IOException {
    ColumnVector vector = cursor.vector(column);
    int row = cursor.row();
    if (vector.isNull(row)) {
      json.writeNull();
      return;
    }
    switch (vector.column().type().kind()) {
      case BOOLEAN -> json.writeBoolean(vector.bytes()[row] != 0);
      case INTEGER -> json.writeNumber(vector.getInt(row));
      case LONG -> json.writeNumber(vector.getLong(row));
      case STRING -> json.writeUTF8String(vector.bytes(), vector.start(row), vector.length(row));
      case BINARY -> json.writeBinary(vector.bytes(), vector.start(row), vector.length(row));
      case FLOAT, DOUBLE -> {
        Number number = (Number) JavaValues.get(vector, row);
        if (Double.isFinite(number.doubleValue())) {
          json.writeNumber(ValueText.of(number));
        } else {
          json.writeString(ValueText.of(number));
        }
      }
      case DECIMAL, DATE, TIMESTAMP, TIMESTAMPTZ ->
          json.writeString(ValueText.of(JavaValues.get(vector, row)));
    }
  }
}
