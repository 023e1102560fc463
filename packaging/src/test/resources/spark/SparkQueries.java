import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Answers each line of JSON with one. A request has a "location" or some "sql", and gets its rows;
 * with "probe", it gets the questions that Spark answers otherwise once they are pushed down.
 */
class SparkQueries {
  public static void main(String[] args) throws Exception {
    ObjectMapper json = new ObjectMapper();
    SparkSession spark = SparkSession.builder().getOrCreate();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      JsonNode request = json.readTree(line);
      Object reply;
      try {
        Dataset<Row> table =
            request.has("sql")
                ? spark.sql(request.get("sql").asText())
                : spark.read().format("iceberg").load(request.get("location").asText());
        reply = request.has("probe") ? probe(table, request.get("probe").asInt()) : read(table);
      } catch (Exception e) {
        e.printStackTrace();
        reply = Map.of("error", e.toString());
      }
      System.out.write(json.writeValueAsBytes(reply));
      System.out.println();
    }
    spark.stop();
  }

  static Object read(Dataset<Row> table) {
    return Map.of(
        "columns",
        Arrays.stream(table.schema().fields())
            .map(field -> List.of(field.name(), field.dataType().simpleString()))
            .toList(),
        "rows",
        table.collectAsList().stream().map(SparkQueries::texts).toList());
  }

  /** Asks about each column, with up to so many of its values, of the files and of a copy. */
  static Object probe(Dataset<Row> named, int values) {
    int width = named.columns().length;
    Dataset<Row> table = named.toDF(IntStream.range(0, width).mapToObj(i -> "c" + i).toArray(String[]::new));
    List<Row> rows = table.collectAsList();
    Dataset<Row> copy = table.sparkSession().createDataFrame(rows, table.schema());
    List<String> wrong = new ArrayList<>();
    int asked = 0;
    for (int i = 0; i < width; i++) {
      String name = named.columns()[i];
      Column column = col("c" + i);
      List<Column> filters = filters(column, rows, i, values);
      List<Row> verdicts = copy.select(filters.toArray(Column[]::new)).collectAsList();
      for (int f = 0; f < filters.size(); f++, asked++) {
        int place = f;
        long due = verdicts.stream().filter(row -> Boolean.TRUE.equals(row.get(place))).count();
        try {
          long found = table.filter(filters.get(f)).select(column).queryExecution().toRdd().count();
          if (found != due) {
            wrong.add(name + ": " + filters.get(f) + " finds " + found + " of " + due + " rows");
          }
        } catch (Exception e) {
          wrong.add(name + ": " + filters.get(f) + " fails: " + e);
        }
      }
      // Iceberg answers these from the manifests alone, where it can.
      List<String> due = texts(copy.agg(min(column), max(column), count(column)).first());
      List<String> found = texts(table.agg(min(column), max(column), count(column)).first());
      if (!found.equals(due)) {
        wrong.add(name + ": min, max and count are " + found + ", not " + due);
      }
    }
    return Map.of("asked", asked, "wrong", wrong);
  }

  static List<Column> filters(Column column, List<Row> rows, int place, int values) {
    List<Column> filters = new ArrayList<>(List.of(column.isNull(), column.isNotNull()));
    Set<String> seen = new HashSet<>();
    for (Row row : rows) {
      Object value = row.get(place);
      if (value != null && seen.size() < values && seen.add(text(value))) {
        filters.add(column.equalTo(lit(value)));
        filters.add(column.gt(lit(value)));
        filters.add(column.lt(lit(value)));
        if (value instanceof String prefix) {
          filters.add(column.startsWith(prefix));
        }
      }
    }
    return filters;
  }

  static List<String> texts(Row row) {
    return IntStream.range(0, row.size()).mapToObj(i -> text(row.get(i))).toList();
  }

  static String text(Object value) {
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    return value == null ? null : value.toString();
  }
}
