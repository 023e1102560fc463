package dev.culvert.bench.objects;

import dev.culvert.packaging.streams.Pipe;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** The rows of the stream benchmarks: an MES's reports on work orders, of about 150 bytes. */
final class ShopFloor {
  private static final String[] STATES = {"RELEASED", "RUNNING", "PAUSED", "DONE"};

  private ShopFloor() {}

  static String key(int order) {
    return "WO-" + (10_000_000 + order);
  }

  /** Every row of one key differs from the one before, by {@code n}. */
  static String row(int order, long n) {
    return "{\"no\":\""
        + key(order)
        + "\",\"n\":"
        + n
        + ",\"line\":\"assembly-"
        + order % 12
        + "\",\"state\":\""
        + STATES[(int) (n % 4)]
        + "\",\"done\":"
        + n % 5000
        + ",\"hours\":"
        + n % 90
        + "."
        + (10 + n % 90)
        + ",\"reportedAt\":\"2026-03-01T08:"
        + (10 + n / 50 % 50)
        + ":"
        + (10 + n % 50)
        + "Z\"}";
  }

  /** Maps every field, and returns the type's cursor. */
  static String mirror(Pipe pipe, String type) {
    return pipe.mirror(
        type,
        "no:string",
        "n",
        "line:string",
        "state:string",
        "done",
        "hours:decimal",
        "reportedAt:timestamptz");
  }

  /** The peer's table, in the platform's own cluster, so that disk and settings are the same. */
  static void createPeerTable(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("DROP TABLE IF EXISTS bare_row");
      statement.execute("CREATE TABLE bare_row (key text PRIMARY KEY, json jsonb NOT NULL)");
    }
  }
}
