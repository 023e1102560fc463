package dev.culvert.worker.transforms;

import dev.culvert.store.builds.Build;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import org.assertj.core.api.SoftAssertions;

/**
 * Each form of SQL that is accepted, under random inserts, updates, deletes and moves between keys,
 * with null keys, two changing inputs and up to three transactions of each between builds.
 */
class IncrementalEqualsFullTest {
  private static final int TRIES = 20;
  private static final int ROUNDS = Integer.getInteger("rounds", 3);
  private static final List<Column> A = columns(ColumnType.INTEGER, "v");
  private static final List<Column> B = columns(ColumnType.LONG, "w");
  private static final List<Column> S = columns(ColumnType.INTEGER, "n");

  private static final String APPEND =
      """
      SELECT v * 2 AS d, * FROM a WHERE v % 3 <> 0 ORDER BY v
      SELECT k, v FROM a UNION ALL BY NAME SELECT w AS v, k, j FROM b
      SELECT k, v, n FROM s JOIN a USING (k) ANTI JOIN (FROM s WHERE n > 5) x ON x.j = a.j
      SELECT k, v, t FROM (SELECT k, sum(n) AS t FROM s GROUP BY k) RIGHT JOIN a USING (k)
      SELECT v, (SELECT max(n) FROM s WHERE s.k = a.k) AS m, k NOT IN (SELECT k FROM s) AS x FROM a
      WITH c AS (FROM a WHERE v > 2) SELECT k, unnest([v, j]) AS u FROM c UNION ALL SELECT k, r FROM c, range(j) t(r)
      SELECT v, part FROM a, unnest(string_split(k || ',z', ',')) t(part)
      SELECT v, m FROM a ASOF LEFT JOIN (SELECT DISTINCT n AS m FROM s) ON v >= m
      SELECT 1 AS one FROM a
      SELECT k, u, o FROM a, unnest([v, j, 7]) WITH ORDINALITY t(u, o)
      """;

  private static final String MERGE_BY_K =
      """
      SELECT k, sum(v) AS t, max(v) AS m, count(DISTINCT j) AS c FROM a SEMI JOIN s USING (k) GROUP BY ALL HAVING t > 6
      SELECT * FROM a QUALIFY rank() OVER (PARTITION BY k ORDER BY v DESC) <= 2
      SELECT k, j, grouping(j) AS g, list(v ORDER BY v) AS l FROM a GROUP BY k, ROLLUP (j)
      SELECT k, sum(v) AS t, sum(w) AS u FROM a FULL JOIN b USING (k) GROUP BY k
      SELECT b.k, v, w FROM a RIGHT JOIN b ON a.k = b.k AND v > w
      SELECT s.k, count(*) AS c FROM a, s, b WHERE a.k = s.k AND s.k = b.k AND v <> w GROUP BY 1
      SELECT DISTINCT k, (SELECT count(*) FROM b WHERE b.k = a.k) AS c FROM a WHERE NOT EXISTS (FROM b WHERE b.k = a.k AND w = v)
      SELECT k, v FROM a WHERE k IN (SELECT k FROM b WHERE w > 4)
      WITH c AS (SELECT k, max(v) AS m FROM a GROUP BY k) SELECT a.k, m - v AS d FROM a JOIN c ON a.k IS NOT DISTINCT FROM c.k
      SELECT k, v FROM a UNION SELECT k, w FROM b EXCEPT SELECT k, n FROM s
      SELECT k, top FROM a, LATERAL (SELECT w AS top FROM b WHERE b.k = a.k ORDER BY w DESC LIMIT 1)
      SELECT k, sum(r * o) AS t FROM a, range(v) WITH ORDINALITY t(r, o) GROUP BY k
      SELECT k, x FROM (UNPIVOT (SELECT k, j::BIGINT AS j, v FROM a) ON j, v INTO NAME n VALUE x)
      SELECT k, v FROM a WHERE EXISTS (FROM b WHERE b.k = a.k AND w > (SELECT min(v) FROM a c WHERE c.k = b.k))
      SELECT k, v, w FROM a ASOF JOIN (SELECT DISTINCT k AS bk, w FROM b) ON k = bk AND v >= w
      PIVOT (SELECT k, j, v FROM a) ON j IN (0, 1) USING sum(v)
      """;

  private static final String MERGE_BY_J_AND_K =
      """
      SELECT k, j, sum(v) AS t FROM (FROM a UNION ALL FROM b) GROUP BY ALL
      SELECT k, a.j, v, w FROM a LEFT JOIN b USING (j, k)
      """;

  @Example
  void appendOnce() {
    append(20260301);
  }

  @Example
  void mergeAndReplaceOnce() {
    mergeAndReplace(20260302);
  }

  @Tag("system")
  @Property(
      tries = TRIES,
      seed = "20260301",
      shrinking = ShrinkingMode.OFF,
      edgeCases = EdgeCasesMode.NONE)
  void append(@ForAll long seed) {
    holds(new Random(seed), true, Map.of(List.of(), APPEND));
  }

  @Tag("system")
  @Property(
      tries = TRIES,
      seed = "20260302",
      shrinking = ShrinkingMode.OFF,
      edgeCases = EdgeCasesMode.NONE)
  void mergeAndReplace(@ForAll long seed) {
    holds(
        new Random(seed),
        false,
        Map.of(List.of("k"), MERGE_BY_K, List.of("j", "k"), MERGE_BY_J_AND_K));
  }

  private static void holds(Random random, boolean appends, Map<List<String>, String> sqlByKey) {
    Workshop workshop = new Workshop();
    List<List<Object>> a = rows(random, 25, A);
    List<List<Object>> b = rows(random, 15, B);
    workshop.write("a", A, a);
    workshop.write("b", B, b);
    workshop.write("s", S, rows(random, 10, S));
    Map<String, Resource> transforms = new TreeMap<>();
    sqlByKey.forEach(
        (key, lines) ->
            lines.lines().forEach(sql -> transforms.put(sql, workshop.define(sql, key))));
    for (int round = 0; round <= ROUNDS; round++) {
      boolean insertsOnly = appends && round % 3 != 2;
      long removed = 0;
      for (int i = round == 0 ? 0 : 1 + random.nextInt(3); i > 0; i--) {
        removed += workshop.write("a", A, change(random, a, A, insertsOnly)).rowsRemoved();
        removed +=
            random.nextBoolean()
                ? workshop.write("b", B, change(random, b, B, insertsOnly)).rowsRemoved()
                : 0;
      }
      boolean incremental = round > 0 && !(appends && removed > 0);
      SoftAssertions softly = new SoftAssertions();
      transforms.forEach(
          (sql, transform) -> {
            Build build = workshop.build(transform);
            softly.assertThat(build.error()).as(sql).isNull();
            if (build.error() == null) {
              softly.assertThat(build.result().incremental()).as(sql).isEqualTo(incremental);
              softly
                  .assertThat(workshop.rows(transform))
                  .as(sql)
                  .containsExactlyInAnyOrderElementsOf(workshop.fullResult(sql));
            }
          });
      softly.assertAll();
    }
  }

  private static List<List<Object>> change(
      Random random, List<List<Object>> rows, List<Column> columns, boolean insertsOnly) {
    rows.addAll(rows(random, random.nextInt(3), columns));
    if (!insertsOnly && !rows.isEmpty()) {
      int column = random.nextInt(columns.size());
      rows.get(random.nextInt(rows.size())).set(column, row(random, columns).get(column));
      Object key = row(random, columns).get(0);
      if (random.nextInt(3) == 0) {
        rows.removeIf(row -> Objects.equals(row.get(0), key));
      } else {
        rows.remove(random.nextInt(rows.size()));
      }
    }
    return rows;
  }

  private static List<List<Object>> rows(Random random, int count, List<Column> columns) {
    return new ArrayList<>(Stream.generate(() -> row(random, columns)).limit(count).toList());
  }

  private static List<Object> row(Random random, List<Column> columns) {
    String key = Arrays.asList(null, "", "x", "X", "y", "z", "it's", "螺栓").get(random.nextInt(8));
    int j = random.nextInt(4);
    Object second = columns.get(1).type().equals(ColumnType.LONG) ? (Object) (long) j : (Object) j;
    return Arrays.asList(key, j == 3 ? null : second, (long) random.nextInt(10));
  }

  private static List<Column> columns(ColumnType second, String third) {
    return List.of(
        new Column("k", ColumnType.STRING),
        new Column("j", second),
        new Column(third, ColumnType.LONG));
  }
}
