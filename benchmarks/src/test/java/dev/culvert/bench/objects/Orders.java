package dev.culvert.bench.objects;

import static dev.culvert.packaging.harness.Plant.assertCounts;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Work orders of eight properties, as a source table, a dataset and an object type. */
final class Orders {
  static final String STATUS = "RELEASED";

  private final Plant plant;
  private final int count;
  private final String table;
  private long revision;

  Orders(Plant plant, int count) {
    this.plant = plant;
    this.count = count;
    table = "orders" + count;
    plant.sql(
        """
        CREATE UNLOGGED TABLE %1$s AS
        SELECT 'WO-' || lpad(n::text, 8, '0') AS wo_no, 'MAT-' || n %% (%2$s / 10) AS material,
               'Housing, anodised, lot ' || n AS description,
               (ARRAY['PLANNED', 'RELEASED', 'STARTED', 'CLOSED'])[n %% 4 + 1] AS status,
               (n %% 997)::bigint AS qty, (n %% 9973 / 7.0)::numeric(12,2) AS cost,
               date '2026-01-01' + n %% 365 AS due,
               timestamp '2025-01-01' + n * interval '17 s' AS created, n::bigint AS revision
        FROM generate_series(1, %2$s) n;
        CREATE INDEX ON %1$s (wo_no); CREATE INDEX ON %1$s (revision); ANALYZE %1$s
        """
            .formatted(table, count));
    plant.load(
        table,
        "SELECT * FROM " + table + " WHERE revision > ?",
        "importMode",
        "APPEND",
        "primaryKey",
        List.of("wo_no"),
        "incremental",
        Map.of("column", "revision", "initialValue", 0));
  }

  Client cli() {
    return plant.cli();
  }

  int count() {
    return count;
  }

  String type() {
    return "Order" + count;
  }

  static String key(int n) {
    return String.format(Locale.ROOT, "WO-%08d", n);
  }

  /** Puts the type, and returns how many milliseconds its first sync took. */
  double firstSync() {
    String definition =
        """
        apiName: %s
        primaryKey: orderNo
        properties:
          {orderNo: {type: string}, material: {type: string}, description: {type: string},
           status: {type: string}, qty: {type: long}, cost: {type: decimal}, due: {type: date},
           created: {type: timestamp}}
        datasources:
          - type: dataset
            dataset: %s
            propertyMapping:
              {orderNo: wo_no, material: material, description: description, status: status,
               qty: qty, cost: cost, due: due, created: created}
        """;
    JsonNode build =
        cli().put("object-types put", definition.formatted(type(), table), "--wait").path("build");
    assertCounts(build, count, 0, 0);
    System.err.println("first sync of " + count + ": " + build.at("/progress/phases"));
    return build.path("durationMillis").asDouble();
  }

  /** Changes 100 rows, spread over the table, and returns the milliseconds of their sync. */
  double syncHundredChanges() {
    revision++;
    plant.sql(
        """
        UPDATE %1$s SET qty = qty + 1, revision = %2$s + %3$s * 20000
        WHERE wo_no IN (SELECT 'WO-' || lpad((n * %2$s / 100 + %3$s)::text, 8, '0')
                        FROM generate_series(0, 99) n)
        """
            .formatted(table, count, revision));
    JsonNode sync = plant.execute(table).at("/downstream/0");
    assertCounts(sync, 0, 100, 0);
    return sync.path("durationMillis").asDouble();
  }
}
