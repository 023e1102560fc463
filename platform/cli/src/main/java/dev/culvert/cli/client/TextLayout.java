package dev.culvert.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** Lays JSON out for people. */
public final class TextLayout {
  private static final int WIDEST_CELL = 80;

  private TextLayout() {}

  /** A table. Each column is a field's name, or a path such as {@code error/code}. */
  public static String table(Iterable<JsonNode> rows, String... columns) {
    List<List<String>> cells = new ArrayList<>();
    cells.add(List.of(columns).stream().map(TextLayout::heading).toList());
    for (JsonNode row : rows) {
      cells.add(List.of(columns).stream().map(column -> cell(row.at("/" + column))).toList());
    }
    return grid(cells);
  }

  /** Aligns rows of cells, the headings first. */
  public static String grid(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], Math.min(WIDEST_CELL, width(row.get(i))));
      }
    }
    StringJoiner lines = new StringJoiner("\n");
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        line.append(row.get(i)).append(" ".repeat(Math.max(0, widths[i] - width(row.get(i))) + 2));
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines.toString();
  }

  /** An object's fields, one a line, with nested ones indented. Empty ones are left out. */
  public static String details(JsonNode object) {
    List<List<String>> rows = new ArrayList<>();
    addDetails(object, "", rows);
    return rows.isEmpty() ? "" : grid(rows);
  }

  /** A value on one line. Text from a source cannot move the cursor or colour the terminal. */
  public static String cell(JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      return "-";
    }
    if (value.isArray() && !value.path(0).isContainerNode()) {
      StringJoiner all = new StringJoiner(", ").setEmptyValue("-");
      value.forEach(element -> all.add(cell(element)));
      return all.toString();
    }
    String text = value.isContainerNode() ? JsonTrees.write(value, false) : value.asText();
    return harmless(text).replace("\n", "\\n").replace("\t", "\\t");
  }

  /** The text with its control characters, other than line ends and tabs, written as escapes. */
  public static String harmless(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c) && c != '\n' && c != '\t') {
        safe.append(String.format(Locale.ROOT, "\\x%02x", (int) c));
      } else {
        safe.append(c);
      }
    }
    return safe.toString();
  }

  private static void addDetails(JsonNode object, String indent, List<List<String>> rows) {
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      JsonNode value = field.getValue();
      String name = indent + harmless(field.getKey());
      if (value.isObject() && !value.isEmpty()) {
        rows.add(List.of(name, ""));
        addDetails(value, indent + "  ", rows);
      } else if (value.path(0).isObject()) {
        for (int i = 0; i < value.size(); i++) {
          rows.add(List.of(i == 0 ? name : "", inline(value.get(i))));
        }
      } else if (!value.isNull() && !(value.isContainerNode() && value.isEmpty())) {
        rows.add(List.of(name, cell(value)));
      }
    }
  }

  private static String inline(JsonNode object) {
    StringJoiner line = new StringJoiner("  ");
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      if (!field.getValue().isNull()) {
        line.add(harmless(field.getKey()) + "=" + cell(field.getValue()));
      }
    }
    return line.toString();
  }

  private static String heading(String column) {
    return column.replaceAll("(?<=[a-z])(?=[A-Z])|/", " ").toUpperCase(Locale.ROOT);
  }

  /** Chinese, Japanese and Korean characters and emoji take two columns of a terminal. */
  private static int width(String text) {
    return text.codePoints()
        .map(
            c ->
                (c >= 0x2E80 && c <= 0xD7A3) || (c >= 0xFF01 && c <= 0xFF60) || c >= 0x1F300
                    ? 2
                    : 1)
        .sum();
  }
}
