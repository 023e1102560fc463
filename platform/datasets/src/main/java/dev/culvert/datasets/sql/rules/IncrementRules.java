package dev.culvert.datasets.sql.rules;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.datasets.sql.rules.PlanRows.Copy;
import dev.culvert.store.errors.CulvertException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Proves that running SQL on a part of its inputs gives exactly that part of its result.
 *
 * <p>It walks DuckDB's plan before optimisation, where stars, aliases, USING, GROUP BY ALL, macros
 * and subqueries have all become plain steps over numbered columns, and follows the key through
 * them. A step that is not known to keep the parts apart is refused.
 */
public final class IncrementRules {
  private final MergeKey key;

  private final Map<Integer, PlanRows> commonTables = new HashMap<>();
  private final Map<String, Set<Integer>> columnsRead = new HashMap<>();

  /** The values that the subquery being walked takes from the rows around it. */
  private PlanRows correlated = PlanRows.fixed(0);

  private int joins;

  private IncrementRules(MergeKey key) {
    this.key = key;
  }

  /**
   * Throws INVALID_DEFINITION, or returns the places of the columns that are read of each input.
   */
  public static Map<String, Set<Integer>> check(JsonNode plans, MergeKey key) {
    IncrementRules rules = new IncrementRules(key);
    if (plans.path("plans").size() != 1) {
      throw rules.unsound(
          "cannot be examined (" + plans.path("error_message").asText() + ")",
          "Write it another way");
    }
    PlanRows result = rules.shape(plans.at("/plans/0"), KnownConditions.NOTHING);
    if (!result.split()) {
      throw invalidDefinition(
          "the SQL reads no incremental input", "Read one, or remove \"incremental\".");
    }
    for (int part = 0; part < key.size(); part++) {
      if (!result.columns().get(key.output().get(part)).equals(new Copy(part, 0))) {
        throw invalidDefinition(
            "the result's key \""
                + key.columns().get(part).name()
                + "\" is not the inputs' key unchanged",
            "Select the key as it is in the inputs. To merge by a computed key, compute it in a transform before this one.");
      }
    }
    return rules.columnsRead;
  }

  private PlanRows shape(JsonNode step, KnownConditions known) {
    String type = step.path("type").asText().replace("LOGICAL_", "");
    JsonNode expressions = step.path("expressions");
    return switch (type) {
      case "GET" -> scan(step);
      case "DUMMY_SCAN" -> PlanRows.fixed(1);
      case "DELIM_GET" -> sized(correlated, step);
      case "CTE_REF" ->
          sized(commonTables.getOrDefault(step.path("cte_index").asInt(), PlanRows.fixed(0)), step);
      case "EXPRESSION_GET" -> child(step).with(List.of()).plus(step.path("expr_types").size());
      case "FILTER" -> shape(step.at("/children/0"), KnownConditions.of(expressions));
      case "ORDER_BY" -> child(step);
      case "UNNEST" -> child(step).plus(expressions.size());
      case "PROJECTION" -> {
        PlanRows input = child(step);
        yield input.with(input.ofEach(expressions));
      }
      case "AGGREGATE_AND_GROUP_BY" -> aggregate(step);
      case "WINDOW" -> window(step);
      case "DISTINCT" -> {
        PlanRows input = child(step);
        requireKey(input, input.ofEach(step.path("distinct_targets")), "DISTINCT or UNION");
        yield input;
      }
      case "LIMIT" -> {
        PlanRows input = child(step);
        requireKey(input, List.of(), "LIMIT or OFFSET");
        yield input;
      }
      case "CROSS_PRODUCT", "COMPARISON_JOIN", "ANY_JOIN", "ASOF_JOIN", "DELIM_JOIN" ->
          join(step, known);
      case "UNION", "EXCEPT", "INTERSECT" -> setOperation(step, type);
      case "MATERIALIZED_CTE" -> {
        PlanRows common = child(step);
        // Two readings of it do not fill each other's gaps.
        List<Copy> columns = common.columns().stream().map(it -> it.padded(0)).toList();
        commonTables.put(step.path("table_index").asInt(), common.with(columns));
        yield shape(step.at("/children/1"), known);
      }
      case "RECURSIVE_CTE" -> recursive(step);
      default ->
          throw unsound(
              "has a step (" + type + ") that is not known to work on a part of the rows",
              "Write it another way");
    };
  }

  private PlanRows child(JsonNode step) {
    return shape(step.at("/children/0"), KnownConditions.NOTHING);
  }

  private PlanRows scan(JsonNode step) {
    List<Integer> read =
        step.path("column_indexes").valueStream().map(it -> it.path("index").asInt()).toList();
    PlanRows own = PlanRows.fixed(Math.max(1, read.size()));
    if (!step.path("children").isEmpty()) {
      // A table function that is called for each row, and passes some of the row's columns on.
      PlanRows input = child(step);
      Stream<Copy> passed =
          step.path("projected_input")
              .valueStream()
              .map(place -> input.columns().get(place.asInt()));
      return input.with(Stream.concat(own.columns().stream(), passed).toList());
    }
    String alias = step.at("/function_data/table").asText();
    List<Integer> keyPlaces = key.inputs().get(alias);
    if (keyPlaces == null) {
      return own;
    }
    Set<Integer> columns = columnsRead.computeIfAbsent(alias, name -> new TreeSet<>(keyPlaces));
    read.stream()
        .filter(place -> place >= 0 && place < step.path("names").size())
        .forEach(columns::add);
    return new PlanRows(
        true,
        read.isEmpty()
            ? own.columns()
            : read.stream().map(place -> new Copy(keyPlaces.indexOf(place), 0)).toList());
  }

  private PlanRows aggregate(JsonNode step) {
    PlanRows input = child(step);
    List<Copy> groups = input.ofEach(step.path("groups"));

    requireKey(input, groups, "an aggregate");
    List<Copy> columns = new ArrayList<>(groups);
    for (JsonNode set : step.path("grouping_sets")) {
      List<Integer> members = set.valueStream().map(JsonNode::asInt).toList();
      requireKey(input, members.stream().map(groups::get).toList(), "a grouping set");
      IntStream.range(0, groups.size())
          .filter(i -> !members.contains(i))
          .forEach(i -> columns.set(i, Copy.NONE));
    }
    return input
        .with(columns)
        .plus(step.path("expressions").size() + step.path("grouping_functions").size());
  }

  private PlanRows window(JsonNode step) {
    PlanRows input = child(step);
    for (JsonNode window : step.path("expressions")) {
      requireKey(input, input.ofEach(window.path("partitions")), "a window");
    }
    return input.plus(step.path("expressions").size());
  }

  private PlanRows join(JsonNode step, KnownConditions known) {
    PlanRows left =
        shape(step.at("/children/0"), Join.keepsLeft(step) ? known : KnownConditions.NOTHING);
    PlanRows outer = correlated;
    JsonNode second = step.at("/children/1");
    if (step.path("type").asText().equals("LOGICAL_DELIM_JOIN")) {
      List<Copy> taken = left.ofEach(step.path("duplicate_eliminated_columns"));
      // A subquery of snapshot inputs alone is a function of the row, whatever it does inside.
      correlated =
          isWholeKey(taken) && readsParts(second) ? left.with(taken) : PlanRows.fixed(taken.size());
    }
    PlanRows right =
        shape(second, Join.isInner(step) ? known.from(left.width()) : KnownConditions.NOTHING);
    correlated = outer;
    Join join = new Join(step, left, right, known);
    Optional<String> fault = join.fault(key);
    if (fault.isPresent()) {
      throw unsound(
          fault.get(),
          "Start from the incremental input, and list what it looks up in snapshotInputs");
    }
    return join.shape(++joins);
  }

  private PlanRows setOperation(JsonNode step, String operation) {
    List<PlanRows> sides =
        step.path("children")
            .valueStream()
            .map(side -> shape(side, KnownConditions.NOTHING))
            .toList();
    PlanRows result = sides.get(0);
    for (PlanRows side : sides.subList(1, sides.size())) {
      if (side.split() != result.split() && (operation.equals("UNION") || side.split())) {
        throw unsound(
            "has " + operation + " of an incremental input with rows that come from none",
            "Combine those in another transform");
      }
      if (side.split()) {
        List<Copy> first = result.columns();
        result =
            result.with(
                IntStream.range(0, first.size())
                    .mapToObj(
                        i ->
                            first.get(i).isAlways() && first.get(i).equals(side.columns().get(i))
                                ? first.get(i)
                                : Copy.NONE)
                    .toList());
      }
    }
    if (!operation.equals("UNION")) {
      requireKey(result, result.columns(), operation);
    }
    return result;
  }

  private PlanRows recursive(JsonNode step) {
    if (step.path("children")
        .valueStream()
        .anyMatch(side -> shape(side, KnownConditions.NOTHING).split())) {
      throw unsound("recurses over an incremental input", "Recurse over snapshot inputs alone");
    }
    return PlanRows.fixed(step.path("column_count").asInt());
  }

  private boolean readsParts(JsonNode step) {
    PlanRows common = commonTables.get(step.path("cte_index").asInt(-1));
    return (common != null && common.split())
        || key.inputs().containsKey(step.at("/function_data/table").asText())
        || step.path("children").valueStream().anyMatch(this::readsParts);
  }

  /** A step that brings rows together must keep those of different keys apart. */
  private void requireKey(PlanRows input, List<Copy> together, String what) {
    if (input.split() && !isWholeKey(together)) {
      throw key.appends()
          ? unsound("has " + what, "Use mergeAndReplace with a key that it stays within")
          : unsound(
              "has " + what + " across the keys " + key.names(),
              "Group, partition and compare by the whole key, unchanged");
    }
  }

  private boolean isWholeKey(List<Copy> copies) {
    return !key.appends()
        && IntStream.range(0, key.size()).allMatch(part -> copies.contains(new Copy(part, 0)));
  }

  /** The shape of rows that were made elsewhere, for a step that states how wide they are. */
  private static PlanRows sized(PlanRows shape, JsonNode step) {
    int width = step.path("chunk_types").size();
    return shape.width() == width ? shape : shape.with(List.of()).plus(width);
  }

  private CulvertException unsound(String what, String advice) {
    return invalidDefinition(
        "under %s the result would differ from a full build's: the SQL %s"
            .formatted(key.appends() ? "append" : "mergeAndReplace", what),
        advice + ", or remove \"incremental\".");
  }
}
