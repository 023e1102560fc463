package dev.culvert.datasets.table;

import dev.culvert.datasets.engine.Engine;
import java.util.List;

/**
 * What is left of two sets of rows when equal rows cancel, one for one. Both sets, and what is left
 * of each, are queries of the kind that {@link Scans} writes.
 *
 * <p>A hash only rules rows out. Those that it leaves are compared value by value.
 *
 * @param cancelled how many rows each side lost
 */
public record Difference(String removed, String added, long cancelled) {
  /** The result uses tables in the engine, so an engine holds one difference at a time. */
  public static Difference of(Engine engine, TableSchema schema, String before, String after) {
    String names = Scans.names(schema.fields());
    String identity = Scans.identity(schema.fields());
    // The ids of the rows before are made negative, to tell the sides apart.
    String both =
        """
        (SELECT *, hash(%1$s) AS digest
         FROM (SELECT %1$s, -1 - id AS id FROM (%2$s) UNION ALL SELECT %1$s, id FROM (%3$s)))
        """
            .formatted(names, before, after);
    engine.createTable(
        "shared",
        """
        SELECT digest FROM %s GROUP BY digest HAVING min(id) < 0 AND max(id) >= 0
        """
            .formatted(both));
    if (engine.number("SELECT count(*) FROM shared") == 0) {
      return new Difference(before, after, 0);
    }
    engine.createTable(
        "alike",
        """
        SELECT min(digest) AS digest, min(id) AS one, max(id) AS other, count(*) AS n,
               least(count(*) FILTER (id < 0), count(*) FILTER (id >= 0)) AS pairs
        FROM %s SEMI JOIN shared USING (digest) GROUP BY %s HAVING pairs > 0
        """
            .formatted(both, identity));
    String cancelled = "SELECT unnest([one, other]) AS id FROM alike WHERE n = 2";
    if (engine.number("SELECT count(*) FROM alike WHERE n > 2") > 0) {
      cancelled +=
          """
           UNION ALL (
            SELECT id FROM %s SEMI JOIN (FROM alike WHERE n > 2) USING (digest)
            WINDOW copies AS (PARTITION BY %s)
            QUALIFY CASE WHEN id < 0
              THEN row_number() OVER (copies ORDER BY id) <= count(*) FILTER (id >= 0) OVER copies
              ELSE row_number() OVER (copies ORDER BY id) <= 2 * count(*) FILTER (id < 0) OVER copies
              END)
          """
              .formatted(both, identity);
    }
    engine.createTable("cancelled", cancelled);
    String without = "SELECT * FROM (%s) ANTI JOIN (SELECT %s AS id FROM cancelled) USING (id)";
    return new Difference(
        without.formatted(before, "-1 - id"),
        without.formatted(after, "id"),
        engine.number("SELECT coalesce(sum(pairs), 0)::BIGINT FROM alike"));
  }

  /** How many added rows pair up with a removed row of the same key. */
  public long pairs(Engine engine, List<Field> key) {
    return engine.number(
        """
        SELECT coalesce(sum(pairs), 0)::BIGINT FROM (
          SELECT least(count(*) FILTER (is_new), count(*) FILTER (NOT is_new)) AS pairs
          FROM (SELECT %1$s, false AS is_new FROM (%2$s) UNION ALL SELECT %1$s, true FROM (%3$s))
          GROUP BY %4$s)
        """
            .formatted(Scans.names(key), removed, added, Scans.identity(key)));
  }
}
