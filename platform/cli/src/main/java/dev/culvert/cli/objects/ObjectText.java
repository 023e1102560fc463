package dev.culvert.cli.objects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.client.TextLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Describes objects for people. */
final class ObjectText {
  private ObjectText() {}

  /** The headings are spelt as --where takes them. */
  static String table(JsonNode objects, boolean withVanished) {
    if (objects.isEmpty()) {
      return "No objects.";
    }
    List<String> headings = new ArrayList<>();
    objects.get(0).path("properties").fieldNames().forEachRemaining(headings::add);
    headings.add("");
    List<List<String>> rows = new ArrayList<>(List.of(headings));
    for (JsonNode object : objects) {
      List<String> cells = new ArrayList<>();
      object.path("properties").forEach(value -> cells.add(TextLayout.cell(value)));
      cells.add(withVanished && object.path("sourceVanished").asBoolean() ? "(vanished)" : "");
      rows.add(cells);
    }
    return TextLayout.grid(rows);
  }

  static String details(JsonNode object) {
    List<List<String>> rows = new ArrayList<>();
    for (Map.Entry<String, JsonNode> property : object.path("properties").properties()) {
      rows.add(List.of("  " + property.getKey(), TextLayout.cell(property.getValue())));
    }
    return "%s, version %s%s\n%s"
        .formatted(
            TextLayout.cell(object.path("key")),
            object.path("version").asText(),
            object.path("sourceVanished").asBoolean() ? ", vanished from its source" : "",
            TextLayout.grid(rows));
  }

  static String history(JsonNode changes) {
    if (changes.isEmpty()) {
      return "None of its changes is kept any more.";
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("VERSION", "TIME", "CHANGE", "VALUES"));
    for (JsonNode change : changes) {
      StringJoiner values = new StringJoiner(", ");
      for (JsonNode property : change.path("changed")) {
        String name = property.asText();
        JsonNode before = change.path("before");
        String old = before.isNull() ? "" : TextLayout.cell(before.path(name)) + " -> ";
        values.add(name + ": " + old + TextLayout.cell(change.path("after").path(name)));
      }
      rows.add(
          List.of(
              change.path("version").asText(),
              change.path("time").asText(),
              change.path("change").asText(),
              values.toString()));
    }
    return TextLayout.grid(rows);
  }
}
