package dev.culvert.datasets.table;

import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.util.ArrayList;
import java.util.List;

/**
 * What is left of two sets of rows when equal rows cancel, one for one. It is kept in the engine as
 * the table {@code difference}: each distinct row, with {@code n} for how many more there are of it
 * after than before.
 */
public final class Difference {
  private final Engine engine;
  private final TableSchema schema;
  private final String before;
  private final Totals totals;

  private record Totals(long added, long removed, boolean repeats) {}

  /** Compares two queries of the kind that {@link Scans} writes. */
  public Difference(Engine engine, TableSchema schema, String before, String after) {
    this.engine = engine;
    this.schema = schema;
    this.before = before;
    // The id kept is that of a row on the side that has more.
    engine.execute(
        """
        CREATE OR REPLACE TABLE difference AS
        SELECT %1$s, sum(side)::BIGINT AS n,
               CASE WHEN n > 0 THEN max(signed_id) ELSE -min(signed_id) END - 1 AS id
        FROM (SELECT %1$s, -1 AS side, -(id + 1) AS signed_id FROM (%3$s)
              UNION ALL
              SELECT %1$s, 1, id + 1 FROM (%4$s))
        GROUP BY %2$s HAVING n <> 0 ORDER BY id
        """
            .formatted(
                Scans.names(schema.fields()), Scans.identity(schema.fields()), before, after));
    totals =
        engine
            .query(
                "SELECT sum(greatest(n, 0))::BIGINT, sum(greatest(-n, 0))::BIGINT, max(abs(n))"
                    + " FROM difference",
                row -> new Totals(row.getLong(1), row.getLong(2), row.getLong(3) > 1))
            .get(0);
  }

  public long added() {
    return totals.added();
  }

  public long removed() {
    return totals.removed();
  }

  /** How many added rows pair up with a removed row of the same key. */
  public long pairs(List<Field> key) {
    if (key.isEmpty() || added() == 0 || removed() == 0) {
      return 0;
    }
    return engine.number(
        """
        SELECT sum(pairs)::BIGINT FROM (
          SELECT least(sum(greatest(n, 0)), sum(greatest(-n, 0))) AS pairs
          FROM difference GROUP BY %s)
        """
            .formatted(Scans.identity(key)));
  }

  /** A query of the ids, among the rows before, of exactly the rows that were removed. */
  public String removedIds() {
    String single = "SELECT id FROM difference WHERE n = -1";
    if (!totals.repeats()) {
      return single;
    }
    return """
        %s UNION ALL (
          SELECT b.id FROM (%s) b JOIN (FROM difference WHERE n < -1) d ON %s
          QUALIFY row_number() OVER (PARTITION BY d.id ORDER BY b.id DESC) <= -d.n)
        """
        .formatted(single, before, Scans.same(schema.fields(), "b", "d"));
  }

  public RowStream addedRows(List<Field> fields, long widestRow) {
    return rows(fields, "n > 0", widestRow);
  }

  public RowStream removedRows(List<Field> fields, long widestRow) {
    return rows(fields, "n < 0", widestRow);
  }

  private RowStream rows(List<Field> fields, String side, long widestRow) {
    List<Column> columns = fields.stream().map(Field::column).toList();
    String from = " FROM difference WHERE " + side;
    if (!totals.repeats()) {
      return engine.stream("SELECT " + Scans.names(fields) + from, columns, widestRow);
    }
    List<Column> counted = new ArrayList<>(columns);
    counted.add(new Column("n", ColumnType.LONG));
    return new Repeated(
        engine.stream("SELECT " + Scans.names(fields) + ", abs(n)" + from, counted, widestRow));
  }

  /** Gives each row as often as its last column says. */
  private static final class Repeated implements RowStream {
    private final RowStream counted;
    private final RowBatch distinct;
    private boolean more = true;
    private int row;
    private long given;

    Repeated(RowStream counted) {
      this.counted = counted;
      this.distinct = new RowBatch(counted.columns());
    }

    @Override
    public List<Column> columns() {
      return counted.columns().subList(0, counted.columns().size() - 1);
    }

    @Override
    public boolean fill(RowBatch batch) {
      while (!batch.isFull()) {
        if (row == distinct.rows()) {
          if (!more) {
            return false;
          }
          more = distinct.refill(counted);
          row = 0;
        } else {
          batch.addRow(distinct, row);
          if (++given == distinct.column(batch.columns().size()).getLong(row)) {
            given = 0;
            row++;
          }
        }
      }
      return true;
    }

    @Override
    public void close() {
      counted.close();
    }
  }
}
