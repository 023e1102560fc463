package dev.culvert.server.sql;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.io.CountingOutputStream;
import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.datasets.rows.RowJson;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.server.objects.SyncStatus;
import dev.culvert.store.json.Json;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The result of a query, as {@code {columns, rows}}, with {@code sync} if it read objects. It waits
 * in a file, so that a late failure is still an error reply, and a slow client holds neither memory
 * nor a turn to run SQL.
 */
final class SqlAnswer {
  private SqlAnswer() {}

  /** Reads all the rows. The stream goes on working after its file has been deleted. */
  static InputStream spool(RowSource source, @Nullable SyncStatus sync, Path file, Limits limits) {
    try {
      try (CountingOutputStream text = new CountingOutputStream(Files.newOutputStream(file));
          JsonGenerator json = Json.MAPPER.createGenerator(text)) {
        json.writeStartObject();
        json.writePOJOField("columns", source.columns());
        json.writeArrayFieldStart("rows");
        for (RowCursor cursor = new RowCursor(source); cursor.next(); ) {
          RowJson.writeRow(cursor, json);
          limits.check(
              Limit.SQL_REPLY_BYTES,
              text.getCount() + json.getOutputBuffered(),
              "the result's size in bytes");
        }
        json.writeEndArray();
        if (sync != null) {
          json.writePOJOField("sync", sync);
        }
        json.writeEndObject();
      }
      return Files.newInputStream(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
