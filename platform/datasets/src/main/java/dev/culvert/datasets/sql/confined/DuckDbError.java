package dev.culvert.datasets.sql.confined;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.culvert.datasets.sql.rules.SqlText;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;
import dev.culvert.store.limits.Limit;
import java.util.List;

/**
 * An error of DuckDB's, to be told to the author of the SQL.
 *
 * @param text its first line says what is wrong, and any others suggest something
 * @param position in bytes from the start of the statement, or negative
 */
record DuckDbError(String type, String text, long position) {
  private static final int LONGEST_TEXT = 2000;

  /** The driver and Arrow put words of their own before the error's JSON. */
  static DuckDbError of(String message) {
    int start = message.indexOf("{\"exception_type\"");
    if (start < 0) {
      return new DuckDbError(message.split(" Error: ", 2)[0], message, -1);
    }
    JsonNode error = Json.read(message.substring(start), JsonNode.class);
    return new DuckDbError(
        error.path("exception_type").asText(),
        error.path("exception_message").asText(),
        error.path("position").asLong(-1));
  }

  Failure whileChecking(SqlText sql) {
    return explain(
        ErrorCode.INVALID_DEFINITION,
        "the SQL is not valid" + sql.atByte(position),
        "Correct the SQL.");
  }

  /** The SQL was defined by a statement that has so many bytes before it. */
  Failure whileRunning(SqlText sql, int offset) {
    return explain(
        ErrorCode.TRANSFORM_FAILED,
        "the SQL failed" + sql.atByte(position - offset),
        "Correct the SQL, or the rows that it reads.");
  }

  private Failure explain(ErrorCode code, String subject, String otherwise) {
    List<String> lines =
        Splitter.on('\n')
            .trimResults()
            .omitEmptyStrings()
            .splitToList(Ascii.truncate(text, LONGEST_TEXT, "..."));
    String cause = lines.isEmpty() ? type : lines.get(0);
    String suggestion = lines.stream().skip(1).collect(joining(" "));
    if (cause.startsWith(ResultTypes.UNFIT)) {
      return new Failure(
          ErrorCode.VALUE_NOT_REPRESENTABLE,
          cause.substring(ResultTypes.UNFIT.length()),
          suggestion);
    }
    return switch (type) {
      case "Out of Memory" ->
          new Failure(
              ErrorCode.LIMIT_EXCEEDED,
              "the SQL needs more memory than its share ("
                  + Limit.TRANSFORM_MEMORY_BYTES.setting()
                  + "), and cannot spill enough of it to disk",
              "Build smaller lists and strings, free space in the data directory, or raise the limit with culvert serve --limit.");
      case "IO" ->
          new Failure(
              ErrorCode.UNAVAILABLE,
              "the files of the SQL's inputs cannot be read, or what it spills cannot be written",
              "Check that the platform's data directory is intact and has free space.");
      default ->
          new Failure(code, subject + ": " + cause, suggestion.isEmpty() ? otherwise : suggestion);
    };
  }
}
