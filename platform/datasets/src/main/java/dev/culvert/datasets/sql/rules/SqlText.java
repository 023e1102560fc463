package dev.culvert.datasets.sql.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;

/** A user's SQL, in which places are told by line and column. */
public record SqlText(String sql) {

  /** " at line 1, column 8" for an offset in UTF-8, or nothing for one outside the text. */
  public String atByte(long offset) {
    byte[] bytes = sql.getBytes(UTF_8);
    return offset < 0 || offset > bytes.length
        ? ""
        : after(new String(bytes, 0, (int) offset, UTF_8));
  }

  /** The parser, unlike the rest of DuckDB, counts characters. */
  String atCharacter(long offset) {
    return offset < 0 || offset > sql.codePointCount(0, sql.length())
        ? ""
        : after(sql.substring(0, sql.offsetByCodePoints(0, (int) offset)));
  }

  /** The place of a node of the parse tree, if it has one. */
  String at(JsonNode node) {
    return atByte(node.path("query_location").asLong(-1));
  }

  private static String after(String before) {
    long line = 1 + before.chars().filter(c -> c == '\n').count();
    int column = 1 + before.codePointCount(before.lastIndexOf('\n') + 1, before.length());
    return " at line " + line + ", column " + column;
  }
}
