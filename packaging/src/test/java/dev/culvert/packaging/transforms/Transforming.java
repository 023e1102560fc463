package dev.culvert.packaging.transforms;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A plant, with short ways to define and build its transforms. */
record Transforming(Plant plant) implements AutoCloseable {
  static final Map<String, Object> APPEND = Map.of("output", "append");
  static final Map<String, Object> MERGE =
      Map.of("output", "mergeAndReplace", "key", List.of("item"));

  /** Each input is known by its dataset's name. {@code incremental} may be null. */
  static Map<String, Object> transform(
      String name, String sql, Map<String, Object> incremental, String... inputs) {
    Map<String, Object> byAlias = new HashMap<>();
    Stream.of(inputs).forEach(input -> byAlias.put(input, Map.of("dataset", input)));
    Map<String, Object> definition = with(Map.of("apiName", name, "sql", sql), "inputs", byAlias);
    return incremental == null ? definition : with(definition, "incremental", incremental);
  }

  static Map<String, Object> with(Map<String, Object> fields, String name, Object value) {
    Map<String, Object> more = new HashMap<>(fields);
    more.put(name, value);
    return more;
  }

  Client cli() {
    return plant.cli();
  }

  JsonNode put(Object definition, Object... flags) {
    return cli().put("transforms put", definition, flags);
  }

  JsonNode build(Map<String, Object> definition) {
    return cli().json("transforms build", put(definition).path("apiName").asText(), "--wait");
  }

  String refusal(Object definition) {
    JsonNode error = cli().refusal("transforms put", definition);
    return error.path("code").asText()
        + ": "
        + error.path("message").asText()
        + ". "
        + error.path("hint").asText();
  }

  /** Changes the source, imports a table, and returns the builds that this set off. */
  JsonNode change(String sql, String table) {
    plant.sql(sql);
    return plant.execute(table).path("downstream");
  }

  /** Each row as its values, joined by spaces. */
  List<String> rows(String dataset) {
    return plant.rows(dataset).stream()
        .map(row -> row.valueStream().map(JsonNode::asText).collect(joining(" ")))
        .toList();
  }

  @Override
  public void close() {
    plant.close();
  }
}
