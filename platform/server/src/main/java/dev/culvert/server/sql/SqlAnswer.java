package dev.culvert.server.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.datasets.rows.RowJson;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.store.json.Json;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.types.Column;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * The result of a query.
 *
 * @param rows the text of a JSON array, with an object for each row
 */
public record SqlAnswer(List<Column> columns, @JsonRawValue String rows) {

  /** Reads the rows, unless they are over the limit for a reply. */
  static SqlAnswer of(RowSource source, Limits limits) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.MAPPER.createGenerator(text)) {
      json.writeStartArray();
      for (RowCursor cursor = new RowCursor(source); cursor.next(); ) {
        RowJson.writeRow(cursor, json);
        limits.check(
            Limit.SQL_REPLY_BYTES,
            (long) text.size() + json.getOutputBuffered(),
            "the result's size in bytes");
      }
      json.writeEndArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new SqlAnswer(source.columns(), text.toString(UTF_8));
  }
}
