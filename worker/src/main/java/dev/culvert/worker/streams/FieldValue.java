package dev.culvert.worker.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.culvert.proto.publishing.RowParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A field's value in a stored row.
 *
 * @param text a string's content, or the JSON of anything else
 */
record FieldValue(JsonToken kind, String text) {
  private static final JsonFactory JSON = RowParser.newJsonFactory();

  /** The fields of a row in their order. Numbers in its key have their plainest spelling. */
  static Map<String, FieldValue> fieldsOf(byte[] row, List<String> key) {
    Map<String, FieldValue> fields = new LinkedHashMap<>();
    try (JsonParser parser = JSON.createParser(row)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        JsonToken kind = parser.nextToken();
        String text = parser.getText();
        if (kind.isStructStart()) {
          int start = (int) parser.currentTokenLocation().getByteOffset();
          int end = (int) parser.skipChildren().currentLocation().getByteOffset();
          text = new String(row, start, end - start, UTF_8);
        } else if (kind.isNumeric() && key.contains(name)) {
          text = RowParser.numberAsKey(text);
        }
        fields.put(name, new FieldValue(kind, text));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return fields;
  }
}
