package dev.culvert.datasets.sql.rules;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.culvert.datasets.sql.protocol.Increments;
import dev.culvert.datasets.sql.protocol.Query.Input;
import dev.culvert.store.errors.Spelling;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where the parts of a key stand among columns. Under {@code append} it has no parts.
 *
 * @param columns the key in the result
 * @param output the places of those columns
 * @param inputs the places of the key's parts in each input that is read in parts
 */
public record MergeKey(
    List<Column> columns, List<Integer> output, Map<String, List<Integer>> inputs) {

  /** Finds columns as SQL does, in any letter case, and refuses types that cannot be one key. */
  public static MergeKey of(Increments increments, List<Input> inputs, List<Column> result) {
    List<Integer> output = places(increments.outputKey(), result, "the SQL's result");
    List<Column> key = output.stream().map(result::get).toList();
    Map<String, List<Integer>> places = new HashMap<>();
    for (Input input : inputs) {
      String alias = input.name().name();
      List<String> names = increments.inputKeys().get(alias);
      if (names != null) {
        List<Column> columns = input.table().columns();
        List<Integer> found = places(names, columns, "the input \"" + alias + "\"");
        for (int part = 0; part < key.size(); part++) {
          checkTypes(alias, columns.get(found.get(part)), key.get(part));
        }
        places.put(alias, found);
      }
    }
    return new MergeKey(key, output, places);
  }

  public int size() {
    return columns.size();
  }

  boolean appends() {
    return columns.isEmpty();
  }

  String names() {
    return columns.stream().map(Column::name).collect(joining(", ", "(", ")"));
  }

  private static List<Integer> places(List<String> key, List<Column> columns, String owner) {
    List<String> names = columns.stream().map(Column::name).toList();
    List<String> folded = names.stream().map(Ascii::toLowerCase).toList();
    for (String name : key) {
      if (!folded.contains(Ascii.toLowerCase(name))) {
        throw invalidDefinition(
            owner + " has no column \"" + name + "\" for the key",
            Spelling.suggestion(name, names) + "Its columns are: " + String.join(", ", names));
      }
    }
    return key.stream().map(name -> folded.indexOf(Ascii.toLowerCase(name))).toList();
  }

  private static void checkTypes(String alias, Column input, Column output) {
    String named =
        "the key \"" + input.name() + "\" of the input \"" + alias + "\" is " + input.type();
    if (List.of(ColumnType.FLOAT, ColumnType.DOUBLE).contains(input.type())) {
      throw invalidDefinition(
          named + ", in which different values can be equal",
          "Choose another key, or make it a decimal in the input.");
    }
    List<ColumnType> whole = List.of(ColumnType.INTEGER, ColumnType.LONG);
    if (!input.type().equals(output.type())
        && !whole.containsAll(List.of(input.type(), output.type()))) {
      throw invalidDefinition(
          named + ", and the result's \"" + output.name() + "\" is " + output.type(),
          "Give the key one type in every input, and select it unchanged.");
    }
  }
}
