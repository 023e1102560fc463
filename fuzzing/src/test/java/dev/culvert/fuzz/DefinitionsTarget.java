package dev.culvert.fuzz;

import static dev.culvert.fuzz.Target.unlessRefused;
import static dev.culvert.store.errors.ErrorCode.INVALID_DEFINITION;
import static dev.culvert.store.errors.ErrorCode.LIMIT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.objects.types.ObjectTypeDefinition;
import dev.culvert.server.automations.definition.AutomationDefinition;
import dev.culvert.server.health.HealthDefinition;
import dev.culvert.store.connectivity.ConnectionDefinition;
import dev.culvert.store.connectivity.EgressDefinition;
import dev.culvert.store.connectivity.ImportDefinition;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.json.Definitions;
import dev.culvert.store.json.Json;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.transforms.TransformDefinition;
import java.util.Arrays;
import java.util.List;

/**
 * A definition is refused in words for its author, or else can be stored and read again. The first
 * byte chooses the kind.
 */
final class DefinitionsTarget implements Target {
  private static final List<Class<?>> KINDS =
      List.of(
          EgressDefinition.class,
          ConnectionDefinition.class,
          ImportDefinition.class,
          ObjectTypeDefinition.class,
          TransformDefinition.class,
          HealthDefinition.class,
          AutomationDefinition.class);

  @Override
  public void check(byte[] input) {
    if (input.length > 0) {
      Class<?> kind = KINDS.get((input[0] & 0xFF) % KINDS.size());
      byte[] file = Arrays.copyOfRange(input, 1, input.length);
      unlessRefused(() -> read(file, kind), INVALID_DEFINITION, LIMIT_EXCEEDED)
          .map(Json::write)
          .ifPresent(stored -> assertThat(Json.write(Json.read(stored, kind))).isEqualTo(stored));
    }
  }

  private static Object read(byte[] file, Class<?> kind) {
    try {
      return Definitions.read(file, kind, Limits.DEFAULTS);
    } catch (CulvertException e) {
      // That is how Jackson words an exception that a record's checks did not mean to throw.
      assertThat(e.getMessage()).doesNotContain("`dev.culvert.");
      throw e;
    }
  }

  @Override
  public List<byte[]> seeds() {
    return Target.texts(
        "\0{\"apiName\": \"a\", \"host\": \"erp.example\", \"port\": 1433, \"agents\": [\"box\"]}",
        "\1apiName: a\nurl: jdbc:mysql://h/d\nusername: 'u'\negress: e\ntls: off # plain\n",
        """
        \2apiName: a
        importMode: APPEND
        query: |
          SELECT ?
        primaryKey: [id]
        columnTypes: {n: 'decimal(9,2)'}
        maxRemovedPercent: 12.5
        incremental: {column: t, initialValue: 2020-01-01, lookback: 2h, zone: Asia/Shanghai}
        """,
        """
        \3apiName: A
        primaryKey: k
        properties: {k: {type: string}, n: {type: long, writeback: true}, d: {type: long, derived: n}}
        datasources: [{type: stream, stream: s, mode: upsert, propertyMapping: {k: k}}]
        freshness: {maxAgeSeconds: 300}
        """,
        """
        \4{"apiName": "a", "inputs": {"m": {"dataset": "m", "key": ["k"]}}, "sql": "FROM m",
        "incremental": {"semanticVersion": 1, "output": "mergeAndReplace", "key": ["k"]}}
        """,
        """
        \5notify: [ops@example.com]
        checks: [{type: buildStatus, criticalAfter: 3}, {type: timeSinceLastUpdated, maxAge: PT26H},
          {type: schemaComparison, columns: {id: long}}, {type: primaryKey, columns: [id]}]
        """,
        """
        \6apiName: a
        condition: {type: time, cron: 0 7 * * *, zone: UTC}
        effects: [{type: function, url: 'https://h.example/x', egress: e},
          {type: email, to: [a@example.com], subject: s}]
        replaces: [{name: x, runsPerDay: 288}]
        """,
        """
        \6apiName: a
        condition: {type: objectSet, objectType: A, where: n < 1, on: [added]}
        evaluation: {everyMinutes: 10, workHours: {zone: UTC, days: [MON], from: '08:00', to: '18:00'}}
        effects: [{type: action, set: {n: '1'}}]
        """);
  }
}
