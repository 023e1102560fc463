package dev.culvert.worker.sources.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.datasets.rows.Values;
import dev.culvert.store.types.ColumnType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConversionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          long         | 2147483647                  | integer      | 2147483647
          long         | 2147483648                  | integer      |
          long         | 9007199254740992            | double       | 9.007199254740992E15
          long         | 9007199254740993            | double       |
          integer      | 0                           | boolean      | false
          integer      | 4                           | boolean      |
          boolean      | true                        | integer      | 1
          double       | 0.1                         | decimal(3,2) | 0.10
          double       | 0.30000000000000004         | decimal(9,4) |
          double       | 0.30000000000000004         | float        |
          double       | NaN                         | decimal(9,4) |
          double       | NaN                         | float        | NaN
          decimal(4,1) | 100.0                       | decimal(2,0) |
          string       | 1e999999999                 | decimal(9,4) |
          string       | 1e999999999                 | long         |
          string       | 1,5                         | decimal(9,4) |
          string       | TRUE                        | boolean      | true
          string       | 2026-03-01 08:15:00         | timestamp    | 2026-03-01T08:15:00
          string       | 2026-03-01 08:15:00         | timestamptz  |
          string       | 2026-03-01 08:15:00+08:00   | timestamptz  | 2026-03-01T00:15:00Z
          string       | 2026-03-01T08:15:00.0000001 | timestamp    |
          timestamp    | 2026-03-01T00:00:00         | date         | 2026-03-01
          timestamp    | 2026-03-01T00:00:01         | date         |
          timestamp    | infinity                    | date         | infinity
          date         | -infinity                   | timestamp    | -infinity
          """)
  void isExactOrHasNoResult(String from, String value, String to, String expected) {
    Object given = Values.parse(ColumnType.parse(from), value).orElseThrow();

    assertThat(Conversion.convert(given, ColumnType.parse(to)).map(Values::text).orElse(null))
        .isEqualTo(expected);
  }
}
