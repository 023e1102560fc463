package dev.culvert.datasets.sql.rules;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.culvert.datasets.sql.protocol.SqlTableName;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Spelling;
import dev.culvert.store.json.Json;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks, on DuckDB's parse tree, that SQL is one SELECT that reads nothing but named tables.
 * DuckDB's own confinement would still let it open its inputs' files by path and read the catalog,
 * so this comes before any name is looked up. A kind of table that is not known here is refused.
 */
public final class SelectRules {
  /** These make rows from their arguments alone. */
  private static final Set<String> TABLE_FUNCTIONS =
      Set.of("range", "generate_series", "unnest", "json_each", "json_tree");

  /** The parser takes these for columns. */
  private static final Set<String> CLOCKS =
      Set.of("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp");

  private static final String ONLY_INPUTS =
      "SQL sees its inputs by name, and no file, URL, extension or setting.";
  private static final String SAME_RESULT =
      "An incremental result must equal a full one. Leave it out, or remove \"incremental\".";

  private final SqlText text;
  private final Function<String, JsonNode> parser;
  private final DuckDbFunctions functions;
  private final boolean repeatable;
  private final Map<SqlTableName, JsonNode> tables = new LinkedHashMap<>();
  private final Set<String> expanded = new HashSet<>();

  /** The user's call of the macro whose definition is being checked. */
  private @Nullable JsonNode macroCall;

  private JsonNode select = MissingNode.getInstance();
  private boolean readsClock;

  private SelectRules(
      SqlText text,
      Function<String, JsonNode> parser,
      DuckDbFunctions functions,
      boolean repeatable) {
    this.text = text;
    this.parser = parser;
    this.functions = functions;
    this.repeatable = repeatable;
  }

  /**
   * Throws INVALID_DEFINITION, or returns what the SQL was found to read.
   *
   * @param repeatable whether to refuse clocks, random functions and samples too
   */
  public static SelectRules check(
      SqlText text,
      Function<String, JsonNode> parser,
      DuckDbFunctions functions,
      boolean repeatable) {
    SelectRules rules = new SelectRules(text, parser, functions, repeatable);
    JsonNode statement = rules.onlyStatement();
    rules.walk(statement, Set.of());
    rules.select = statement.path("node");
    return rules;
  }

  public List<SqlTableName> tables() {
    return List.copyOf(tables.keySet());
  }

  /** Whether it uses a value that moves with time, itself or through a macro. */
  public boolean readsClock() {
    return readsClock;
  }

  /** Whether the result is groups in the order of a hash table, which no two runs share. */
  public boolean givesUnorderedGroups() {
    boolean grouped =
        !select.path("group_expressions").isEmpty()
            || select.path("aggregate_handling").asText().equals("FORCE_AGGREGATES");
    return grouped && select.path("modifiers").isEmpty();
  }

  public void requireAmong(List<SqlTableName> inputs) {
    List<String> names = inputs.stream().map(SqlTableName::toString).toList();
    tables.forEach(
        (table, node) -> {
          if (inputs.stream().noneMatch(input -> input.folded().equals(table.folded()))) {
            throw invalidDefinition(
                "the SQL reads \""
                    + table
                    + "\""
                    + text.at(node)
                    + ", which is not one of its inputs",
                Spelling.suggestion(table.toString(), names)
                    + "Its inputs are: "
                    + String.join(", ", names)
                    + ". "
                    + ONLY_INPUTS);
          }
        });
  }

  private JsonNode onlyStatement() {
    int nul = text.sql().indexOf('\0');
    if (nul >= 0) {
      throw invalidDefinition(
          "the SQL holds a NUL character" + text.atCharacter(text.sql().codePointCount(0, nul)),
          "Write chr(0) for it.");
    }
    JsonNode tree = parser.apply(text.sql());
    if (tree.path("error_type").asText().equals("parser")) {
      throw invalidDefinition(
          "the SQL is not valid"
              + text.atCharacter(tree.path("position").asLong(-1))
              + ": "
              + tree.path("error_message").asText(),
          "Correct the SQL, which is in DuckDB's dialect.");
    }
    if (tree.path("statements").size() != 1) {
      throw invalidDefinition(
          "the SQL is not one SELECT",
          "Write one SELECT, with WITH and UNION as needed. A PIVOT must list its values with IN.");
    }
    return tree.path("statements").get(0);
  }

  /** {@code visible} are the names of the common table expressions in scope. */
  private void walk(JsonNode node, Set<String> visible) {
    if (!node.isObject()) {
      node.forEach(element -> walk(element, visible));
      return;
    }
    expression(node);
    if (repeatable && node.hasNonNull("sample")) {
      throw invalidDefinition(
          "the SQL takes a sample, which differs from one run to the next", SAME_RESULT);
    }
    Set<String> scope = visible;
    for (JsonNode definition : node.at("/cte_map/map")) {
      walk(definition.path("value"), scope);
      scope = with(scope, definition.path("key"));
    }
    boolean recursive = node.path("type").asText().equals("RECURSIVE_CTE_NODE");
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      switch (field.getKey()) {
        case "cte_map" -> {}
        case "from_table" -> table(field.getValue(), scope);
        case "right" ->
            walk(field.getValue(), recursive ? with(scope, node.path("cte_name")) : scope);
        default -> walk(field.getValue(), scope);
      }
    }
  }

  private void table(JsonNode node, Set<String> visible) {
    ObjectNode rest = Json.MAPPER.createObjectNode().setAll((ObjectNode) node);
    switch (node.path("type").asText()) {
      case "EMPTY", "SUBQUERY", "EXPRESSION_LIST" -> {}
      case "BASE_TABLE" -> named(node, visible);
      case "PIVOT" -> table(rest.remove("source"), visible);
      case "JOIN" -> {
        table(rest.remove("left"), visible);
        table(rest.remove("right"), visible);
      }
      case "TABLE_FUNCTION" -> {
        if (!TABLE_FUNCTIONS.contains(name(node.path("function")))) {
          throw outside(node.path("function"));
        }
      }
      default ->
          throw invalidDefinition(
              "the SQL reads from something that is not a table, such as SHOW or DESCRIBE",
              ONLY_INPUTS);
    }
    walk(rest, visible);
  }

  private void named(JsonNode node, Set<String> visible) {
    String schema =
        Stream.of("catalog_name", "schema_name")
            .map(part -> node.path(part).asText())
            .filter(part -> !part.isEmpty())
            .collect(joining("."));
    SqlTableName table = new SqlTableName(schema, node.path("table_name").asText());
    if (schema.isEmpty() && visible.contains(table.folded().name())) {
      return;
    }
    if (macroCall != null) {
      throw outside(node);
    }
    tables.putIfAbsent(table, node);
  }

  private void expression(JsonNode node) {
    switch (node.path("class").asText()) {
      case "PARAMETER" ->
          throw invalidDefinition(
              "the SQL has a parameter" + text.at(node), "Write the value in its place.");
      case "FUNCTION", "WINDOW" -> call(node);
      case "COLUMN_REF" -> {
        JsonNode parts = node.path("column_names");
        // "alias." names no table: it is DuckDB's way to refer to the select list.
        int first =
            parts.size() == 2 && Ascii.equalsIgnoreCase(parts.get(0).asText(), "alias") ? 1 : 0;
        String name = parts.path(first).asText();
        boolean clock = parts.size() == first + 1 && CLOCKS.contains(Ascii.toLowerCase(name));
        readsClock |= clock;
        if (repeatable && clock) {
          throw varies(node, name, " If it is a column, write its table's name before it.");
        }
      }
      default -> {}
    }
  }

  private void call(JsonNode node) {
    String name = name(node);
    if (DuckDbFunctions.reachesOutside(name)) {
      throw outside(node);
    }
    if (repeatable && functions.varies(name, node.path("children").size())) {
      throw varies(node, name + "()", "");
    }
    readsClock |= functions.readsClock(name, node.path("children").size());
    if (expanded.add(name)) {
      JsonNode outer = macroCall;
      macroCall = requireNonNullElse(outer, node);
      for (String definition : functions.expansions(name)) {
        JsonNode tree = parser.apply("SELECT " + definition);
        if (tree.path("error").asBoolean()) {
          throw outside(node);
        }
        walk(tree, Set.of());
      }
      macroCall = outer;
    }
  }

  private CulvertException outside(JsonNode node) {
    JsonNode call = requireNonNullElse(macroCall, node);
    return invalidDefinition(
        "the SQL calls " + name(call) + "()" + text.at(call) + ", which is not allowed",
        ONLY_INPUTS);
  }

  private CulvertException varies(JsonNode node, String what, String advice) {
    return invalidDefinition(
        "the SQL uses "
            + (macroCall == null
                ? what + text.at(node)
                : name(macroCall) + "()" + text.at(macroCall))
            + ", which differs from one run to the next",
        SAME_RESULT + advice);
  }

  private static String name(JsonNode call) {
    return Ascii.toLowerCase(call.path("function_name").asText());
  }

  private static Set<String> with(Set<String> names, JsonNode name) {
    Set<String> more = new HashSet<>(names);
    more.add(Ascii.toLowerCase(name.asText()));
    return more;
  }
}
