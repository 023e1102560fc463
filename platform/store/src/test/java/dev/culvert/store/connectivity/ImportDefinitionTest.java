package dev.culvert.store.connectivity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.json.Definitions;
import dev.culvert.store.limits.Limits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportDefinitionTest {
  @Test
  void yamlFromWindowsMeansWhatCleanJsonDoes() {
    String json =
        """
        {"apiName": "moves", "dataset": "moves", "importMode": "APPEND", "primaryKey": ["id"],
         "query": "SELECT *\\nFROM move WHERE at > ?\\n", "columnTypes": {"qty": "decimal(9,2)"},
         "incremental": {"column": "at", "initialValue": "2020-01-01T00:00:00",
                         "lookback": "PT3H", "reconcile": true}}
        """;
    String yaml =
        """
        \uFEFFapiName: moves
        importMode: append

        primaryKey: [id]
        query: |
          SELECT *
          FROM move WHERE at > ?
        columnTypes: {qty: 'Decimal(9, 2)'}
        incremental:
          column: at
          initialValue: 2020-01-01
          lookback: 3 hours
        """;
    assertThat(read(yaml.replace("\n", "\r\n"))).isEqualTo(read(json));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          APPEND   | primaryKey: [id]                                  | needs incremental
          APPEND   | incremental: {column: at, initialValue: 0}        | needs a primaryKey
          SNAPSHOT | incremental: {column: at, initialValue: 0}        | reads every row each time
          APPEND   | incremental: {column: at, initialValue: soon}     | incremental.initialValue: "soon"
          APPEND   | incremental: {column: at, initialValue: true}     | incremental.initialValue: "true"
          SNAPSHOT | primaryKey: [id, ID]                              | names a column twice
          SNAPSHOT | maxRows: 0                                        | maxRows cannot be 0
          SNAPSHOT | timeoutSeconds: -1                                | timeoutSeconds cannot be -1
          SNAPSHOT | maxRemovedPercent: 100.5                          | maxRemovedPercent cannot be
          SNAPSHOT | maxRemovedPercent: 12,5                           | must be a number
          SNAPSHOT | columnTypes: {qty: money}                         | columnTypes.qty: "money"
          """)
  void saysWhatIsWrong(String mode, String field, String message) {
    String yaml = "apiName: a\nquery: SELECT 1\nimportMode: " + mode + "\n" + field;
    assertThatThrownBy(() -> read(yaml)).hasMessageContaining(message);
  }

  static ImportDefinition read(String text) {
    return Definitions.read(text.getBytes(UTF_8), ImportDefinition.class, Limits.DEFAULTS);
  }
}
