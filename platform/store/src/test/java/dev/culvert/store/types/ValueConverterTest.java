package dev.culvert.store.types;

import static dev.culvert.store.types.ValueConverter.convert;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueConverterTest {
  /** A refusal has no result, or a question mark and a part of its reason. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          string       | TRUE                         | boolean      | true
          string       | 0                            | boolean      | false
          string       | 1.0                          | boolean      | true
          string       | 2                            | boolean      |
          string       | yes                          | boolean      |
          string       | ' 7.0 '                      | integer      | 7
          string       | 2147483648                   | integer      |
          string       | 1e3                          | long         | 1000
          string       | 1.5                          | long         |
          string       | 1,000                        | long         | ?comma
          string       | 1e999999999                  | long         |
          string       | 1e-999999999                 | long         |
          string       | ''                           | long         |
          string       | 12.5                         | decimal(4,2) | 12.50
          string       | 0                            | decimal(2,2) | 0.00
          string       | 1.005                        | decimal(4,2) |
          string       | 100                          | decimal(4,2) |
          string       | 1,5                          | decimal(4,2) | ?comma
          string       | 1e999999999                  | decimal(4,2) |
          string       | 1e-999999999                 | decimal(4,2) |
          string       | 0.10000000000000001          | double       | 0.1
          string       | 5                            | double       | 5.0
          string       | -Infinity                    | double       | -Infinity
          string       | 9007199254740993             | double       |
          string       | 1e999                        | double       |
          string       | 1e-999                       | double       |
          string       | 1d                           | double       |
          string       | 0.1                          | float        | 0.1
          string       | 16777217                     | float        |
          string       | 2026/3/1                     | date         | 2026-03-01
          string       | 2026-03-01T00:00:00          | date         | 2026-03-01
          string       | -0044-03-15                  | date         | -0044-03-15
          string       | +12026-03-01                 | date         | +12026-03-01
          string       | Infinity                     | date         | infinity
          string       | 2026年3月1日                  | date         | 2026-03-01
          string       | 01.03.2026                   | date         | 2026-03-01
          string       | 31/01/2026                   | date         | 2026-01-31
          string       | 1/1/2026                     | date         | 2026-01-01
          string       | 01-MAR-2026                  | date         | 2026-03-01
          string       | 03/01/2026                   | date         | ?day first
          string       | 1/2/26                       | date         |
          string       | 2026-03-01T08:00:00          | date         |
          string       | 2026-02-30                   | date         |
          string       | 2026-03-01T                  | date         |
          string       | 2026/3/1 8:15                | timestamp    | 2026-03-01T08:15:00
          string       | 2024-03-10 02:30             | timestamp    | 2024-03-10T02:30:00
          string       | 2026-03-01T08:15:00.1200000  | timestamp    | 2026-03-01T08:15:00.120000
          string       | 2026-03-01                   | timestamp    | 2026-03-01T00:00:00
          string       | Mar 1, 2026, 8:15 pm         | timestamp    | 2026-03-01T20:15:00
          string       | 1-2-2026 08:00               | timestamp    | ?day first
          string       | 2026-03-01T08:15:00.1234567  | timestamp    |
          string       | 2026-03-01T08:15:00Z         | timestamp    |
          string       | 2026-03-0108:15              | timestamp    |
          string       | 2026-03-01 08:15:00+08:00    | timestamptz  | 2026-03-01T00:15:00Z
          string       | 2026-03-01 08:15:00.5 +0545  | timestamptz  | 2026-03-01T02:30:00.500000Z
          string       | 2026-03-01 08:15:00-05       | timestamptz  | 2026-03-01T13:15:00Z
          string       | 1900-01-01T08:05:43+08:05:43 | timestamptz  | 1900-01-01T00:00:00Z
          string       | 2026-03-01t08:15:00z         | timestamptz  | 2026-03-01T08:15:00Z
          string       | 2026/3/1 8:15 UTC            | timestamptz  | 2026-03-01T08:15:00Z
          string       | -infinity                    | timestamptz  | -infinity
          string       | 2026-03-01T08:15:00          | timestamptz  | ?any zone
          string       | AAE=                         | binary       | AAE=
          string       | not base64                   | binary       |
          boolean      | true                         | integer      | 1
          integer      | 0                            | boolean      | false
          integer      | 1234                         | binary       |
          long         | 2147483648                   | integer      |
          long         | 9007199254740992             | double       | 9.007199254740992E15
          long         | 9007199254740993             | double       |
          decimal(4,2) | 3                            | long         | 3
          decimal(4,1) | 100                          | decimal(2,0) |
          float        | 0.1                          | double       | 0.1
          double       | 4611686018427387904          | long         | 4611686018427387904
          double       | 0.1                          | decimal(3,2) | 0.10
          double       | 0.30000000000000004          | decimal(9,4) |
          double       | 0.30000000000000004          | float        |
          double       | NaN                          | long         |
          double       | NaN                          | float        | NaN
          date         | -infinity                    | timestamp    | -infinity
          date         | infinity                     | timestamp    | infinity
          date         | -infinity                    | string       | -infinity
          timestamp    | 2026-03-01T00:00:00          | date         | 2026-03-01
          timestamp    | 2026-03-01T00:00:01          | date         |
          timestamp    | infinity                     | date         | infinity
          timestamp    | 2026-03-01T00:00:00          | timestamptz  | ?any zone
          timestamptz  | 2026-03-01T00:00:00Z         | timestamp    |
          binary       | 1234                         | long         |
          """)
  void isExactOrRefused(String from, String text, String to, String expected) {
    Object value = convert(text, ColumnType.parse(from)).orElseThrow();
    ColumnType type = ColumnType.parse(to);

    if (expected != null && expected.startsWith("?")) {
      assertThat(convert(value, type)).isEmpty();
      assertThat(ValueConverter.ambiguity(value, type.kind()).orElseThrow())
          .contains(expected.substring(1));
    } else {
      assertThat(convert(value, type).map(ValueText::of).orElse(null)).isEqualTo(expected);
      assertThat(ValueConverter.ambiguity(value, type.kind())).isEmpty();
    }
  }

  @Test
  void theNearestIsWithinRange() {
    assertThat(ValueConverter.nearest("16777217", ColumnType.FLOAT)).contains(16777216f);
    assertThat(ValueConverter.nearest("1e39", ColumnType.FLOAT)).isEmpty();
    assertThat(ValueConverter.nearest("1e-400", ColumnType.DOUBLE)).isEmpty();
    assertThat(ValueConverter.nearest("1.5", ColumnType.LONG)).isEmpty();
  }

  @Property(seed = "1", tries = 300)
  void aValuesTextGivesItBack(@ForAll Random random) {
    long bits = random.nextLong();
    LocalDateTime time =
        LocalDateTime.ofEpochSecond(bits >> 21, 1000 * random.nextInt(1_000_000), ZoneOffset.UTC);
    Map.<ColumnType, Object>of(
            ColumnType.INTEGER,
            (int) bits,
            ColumnType.LONG,
            bits,
            ColumnType.decimal(38, 7),
            BigDecimal.valueOf(bits, 7),
            ColumnType.FLOAT,
            Float.intBitsToFloat((int) bits),
            ColumnType.DOUBLE,
            Double.longBitsToDouble(bits),
            ColumnType.DATE,
            time.toLocalDate(),
            ColumnType.TIMESTAMP,
            time,
            ColumnType.TIMESTAMPTZ,
            time.toInstant(ZoneOffset.UTC))
        .forEach((type, value) -> assertThat(convert(ValueText.of(value), type)).contains(value));
  }

  @Property(seed = "2", tries = 200)
  void aTimeIsReadAsItWasMeantUnlessDayAndMonthCouldSwap(@ForAll Random random) {
    OffsetDateTime time =
        LocalDateTime.of(1, 1, 1, 0, 0)
            .plusMinutes(random.nextLong(9998L * 365 * 24 * 60))
            .atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 57)));
    boolean couldSwap = time.getDayOfMonth() <= 12 && time.getDayOfMonth() != time.getMonthValue();
    for (String date :
        List.of("uuuu-MM-dd", "uuuu/M/d", "d.M.uuuu", "MMM d, uuuu", "d/M/uuuu", "MM/dd/uuuu")) {
      for (String clock : List.of(" H:mmxxx", "'T'HH:mm:ss xx", " h:mm a XXX")) {
        String text = DateTimeFormatter.ofPattern(date + clock, Locale.ENGLISH).format(time);
        assertThat(convert(text, ColumnType.TIMESTAMPTZ).orElse(null))
            .as(text)
            .isEqualTo(couldSwap && date.endsWith("/uuuu") ? null : time.toInstant());
      }
    }
  }
}
