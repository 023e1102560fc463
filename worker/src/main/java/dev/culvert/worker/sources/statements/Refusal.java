package dev.culvert.worker.sources.statements;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;

/** Why a query is not one read-only SELECT, and what to do about it. */
public enum Refusal {
  NOT_SELECT("stands where SELECT should", "Write one SELECT, with WITH or UNION if need be."),
  MALFORMED_WITH("does not fit a WITH clause", "Write WITH name AS (SELECT ...) SELECT ..."),
  SECOND_STATEMENT("starts a second statement", "Keep one SELECT, and remove the rest."),
  STATEMENT_WORD(
      "belongs to a statement other than SELECT",
      "Keep one SELECT. If this is the name of a column or table, put it in [brackets]."),
  UNCLOSED("is never closed", "Close it, or remove it."),
  UNOPENED("closes nothing", "Remove it, or add the one that opens it."),
  STRAY("has no meaning outside quotes", "Remove it, or put the name that holds it in quotes."),
  RUN_TOGETHER("runs a number into a word", "Put a space after the number."),
  PARAMETER("is a parameter that nothing binds", "Write ? for the watermark of an APPEND import."),
  DRIVER_ESCAPE("is an escape that a driver would rewrite", "Write the database's own SQL."),
  UNICODE_ESCAPE("has an escape that cannot be read", "Write the name in plain double quotes."),
  EXECUTABLE_COMMENT(
      "is a comment that some servers run", "Remove it, or write its text outside a comment."),
  HINT_TEXT("is a hint that servers end in different places", "Take the quotes out of the hint."),
  INTO("writes the result to a table, file or variable", "Remove the INTO clause."),
  LOCK("takes locks that would hold up the source's own work", "Remove it."),
  LOCK_HINT(
      "takes locks that would hold up the source's own work",
      "Remove the hint. If this is a column, put its table's name before it."),
  SEQUENCE("moves a sequence", "Remove it. To number rows, use row_number()."),
  REMOTE("acts outside this database", "Remove it. Give another source a connection of its own."),
  FILE("reaches the server's files", "Remove it."),
  LARGE_OBJECT("opens or changes a large object", "Remove it. To read one, use lo_get."),
  SIGNAL("signals other sessions", "Remove it."),
  SETTING("changes a setting", "Remove it."),
  QUERY_AS_TEXT("runs a query given as text, which cannot be checked", "Write that query itself."),
  ADMINISTRATION("changes the state of the server", "Remove it.");

  private static final int LONGEST_EXCERPT = 40;

  private final String reason;
  private final String hint;

  Refusal(String reason, String hint) {
    this.reason = reason;
    this.hint = hint;
  }

  /** Refuses {@code query} for its characters from {@code start} up to {@code end}. */
  CulvertException at(String query, int start, int end) {
    return new CulvertException(
        ErrorCode.QUERY_NOT_READ_ONLY,
        "The query is not one read-only SELECT: at %s, %s %s"
            .formatted(place(query, start), excerpt(query.substring(start, end)), reason),
        hint);
  }

  static String place(String query, int offset) {
    String before = query.substring(0, offset).replace("\r\n", "\n").replace('\r', '\n');
    long line = 1 + before.chars().filter(c -> c == '\n').count();
    int column = 1 + before.codePointCount(before.lastIndexOf('\n') + 1, before.length());
    return "line " + line + ", column " + column;
  }

  private static String excerpt(String text) {
    if (text.isEmpty()) {
      return "its end";
    }
    int first = text.codePointAt(0);
    if (Character.isISOControl(first) || Character.getType(first) == Character.FORMAT) {
      return "U+%04X".formatted(first);
    }
    String line = text.replaceAll("\\s+", " ");
    return line.codePointCount(0, line.length()) <= LONGEST_EXCERPT
        ? line
        : line.substring(0, line.offsetByCodePoints(0, LONGEST_EXCERPT)) + "...";
  }
}
