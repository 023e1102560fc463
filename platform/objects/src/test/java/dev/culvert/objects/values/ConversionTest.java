package dev.culvert.objects.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.types.ValueText;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConversionTest {
  /** Nothing in the last column means that the text is refused. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boolean      | TRUE                            | true
          boolean      | 0                               | false
          boolean      | 2                               |
          integer      | ' 7.0 '                         | 7
          integer      | 2147483648                      |
          long         | 1e3                             | 1000
          long         | 1.5                             |
          long         | 1,000                           |
          long         | 1e-999999999                    |
          long         | ''                              |
          decimal      | 12.50                           | "12.50"
          decimal      | 1e3                             | "1000"
          decimal      | 1e999999999                     |
          decimal      | NaN                             |
          decimal(4,2) | 12.5                            | "12.50"
          decimal(2,2) | 0                               | "0.00"
          decimal(4,2) | 1.005                           |
          decimal(4,2) | 100                             |
          double       | 0.10000000000000001             | 0.1
          double       | 5                               | 5.0
          double       | -Infinity                       | "-Infinity"
          double       | 9007199254740993                |
          double       | 1e999                           |
          double       | 1e-999                          |
          double       | 1d                              |
          float        | 0.1                             | 0.1
          float        | 16777217                        |
          date         | 2026/3/1                        | "2026-03-01"
          date         | 2026-03-01T00:00:00             | "2026-03-01"
          date         | -0044-03-15                     | "-0044-03-15"
          date         | +12026-03-01                    | "+12026-03-01"
          date         | infinity                        | "infinity"
          date         | 2026-03-01T08:00:00             |
          date         | 2026-02-30                      |
          date         | 03/01/2026                      |
          date         | 2026-03-01T                     |
          timestamp    | 2024-03-10 02:30                | "2024-03-10T02:30:00"
          timestamp    | 2026-03-01T08:15:00.1200000     | "2026-03-01T08:15:00.120000"
          timestamp    | 2026-03-01                      | "2026-03-01T00:00:00"
          timestamp    | 2026-03-01T08:15:00.1234567     |
          timestamp    | 2026-03-01T08:15:00Z            |
          timestamp    | 2026-03-0108:15                 |
          timestamptz  | 2026-03-01T08:15:00+08:00       | "2026-03-01T00:15:00Z"
          timestamptz  | 2026-03-01 08:15:00.5 +0545     | "2026-03-01T02:30:00.500000Z"
          timestamptz  | 2026-03-01 08:15:00-05          | "2026-03-01T13:15:00Z"
          timestamptz  | 2026-03-01t08:15:00z            | "2026-03-01T08:15:00Z"
          timestamptz  | -infinity                       | "-infinity"
          timestamptz  | 2026-03-01T08:15:00             |
          binary       | AAE=                            | "AAE="
          binary       | not base64                      |
          """)
  void text(String type, String text, String token) {
    assertThat(token(type, text)).isEqualTo(token);
  }

  @Test
  void aColumnOfAnotherType() {
    assertThat(token("long", new BigDecimal("3.00"))).isEqualTo("3");
    assertThat(token("long", 0x1p62)).isEqualTo("4611686018427387904");
    assertThat(token("long", Double.NaN)).isNull();
    assertThat(token("long", true)).isNull();
    assertThat(token("double", Long.MAX_VALUE)).isNull();
    assertThat(token("double", 0.1f)).isEqualTo("0.1");
    assertThat(token("float", Math.PI)).isNull();
    assertThat(token("decimal", 0.1)).isEqualTo("\"0.1\"");
    assertThat(token("string", LocalDate.MIN)).isEqualTo("\"-infinity\"");
    assertThat(token("timestamp", Instant.EPOCH)).isNull();
    assertThat(token("timestamptz", LocalDateTime.of(2026, 3, 1, 0, 0))).isNull();
    assertThat(token("binary", 1234)).isNull();
  }

  @Property(seed = "1", tries = 300)
  void aNumbersTextGivesItBack(@ForAll long bits) {
    double wide = Double.longBitsToDouble(bits);
    float narrow = Float.intBitsToFloat((int) bits);
    assertThat(token("double", ValueText.of(wide))).isEqualTo(ValueTokens.of(wide));
    assertThat(token("float", ValueText.of(narrow))).isEqualTo(ValueTokens.of(narrow));
    assertThat(ObjectId.of(Long.toString(bits))).isEqualTo(ObjectId.of(bits));
  }

  @Property(seed = "1", tries = 200)
  void anyTextsSurviveBeingJoined(@ForAll List<String> texts) {
    String joined = ValueTokens.join(texts.stream().map(ValueTokens::of).toArray(String[]::new));
    assertThat(joined).doesNotContain("\0", "\n");
    assertThat(List.of(ValueTokens.split(joined, texts.size())))
        .map(ValueTokens::text)
        .isEqualTo(texts);
  }

  private static String token(String type, Object value) {
    return Conversion.token(PropertyType.parse(type), value);
  }
}
