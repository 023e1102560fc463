package dev.culvert.packaging.freshness;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A source with the table {@code stock}, which the import of that name has read once. */
final class Stockroom implements AutoCloseable {
  /** The shared platform's store, as a second server would open it. */
  static final Database STORE = store();

  final Plant plant = Plant.direct();
  final Client cli = plant.cli();

  Stockroom() {
    plant.sql("CREATE TABLE stock AS SELECT 'bolt'::text AS item, 1 AS qty");
    plant.load("stock", "SELECT * FROM stock");
  }

  private static Database store() {
    try {
      return Database.open(Platform.shared().storeUrl());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each input is named as its dataset is. */
  void transform(String name, String sql, String... inputs) {
    Map<String, Object> aliases = new HashMap<>();
    Stream.of(inputs).forEach(input -> aliases.put(input, Map.of("dataset", input)));
    cli.put("transforms put", Map.of("apiName", name, "inputs", aliases, "sql", sql));
  }

  /** Puts the type Stock, with the default maximum age. */
  void type(String dataset) {
    cli.put(
        "object-types put",
        """
        apiName: Stock
        primaryKey: item
        properties: {item: {type: string}, qty: {type: long}}
        datasources: [{type: dataset, dataset: %s, propertyMapping: {item: item, qty: qty}}]
        """
            .formatted(dataset),
        "--wait");
  }

  /** As if that much time had passed. */
  void pass(int seconds) {
    STORE.useTransaction(
        handle -> {
          String ontology = ontologyRid();
          handle.execute(
              "UPDATE build SET started_at = started_at - ? * interval '1 s', ended_at = ended_at - ? * interval '1 s' WHERE ontology_rid = ?",
              seconds,
              seconds,
              ontology);
          handle.execute(
              "UPDATE resource SET updated_at = updated_at - ? * interval '1 s' WHERE ontology_rid = ?",
              seconds,
              ontology);
        });
  }

  /** Changes the source, and lets the type go stale. */
  void restock(int qty) {
    plant.sql("UPDATE stock SET qty = " + qty);
    pass(301);
  }

  Resource resource() {
    return STORE
        .query(handle -> Resources.find(handle, ontologyRid(), ResourceKind.OBJECT_TYPE, "Stock"))
        .orElseThrow();
  }

  JsonNode read() {
    return cli.json("objects list Stock");
  }

  JsonNode fresh() {
    return cli.json("objects list Stock --fresh");
  }

  static long qty(JsonNode page) {
    return page.at("/objects/0/properties/qty").asLong(-1);
  }

  int builds(String target) {
    return Collections.frequency(cli.json("builds list").findValuesAsText("target"), target);
  }

  private String ontologyRid() {
    return STORE.query(
        handle ->
            handle
                .select("SELECT rid FROM ontology WHERE api_name = ?", cli.ontology())
                .mapTo(String.class)
                .one());
  }

  @Override
  public void close() {
    cli.json("connectivity pause erp");
    plant.close();
  }
}
