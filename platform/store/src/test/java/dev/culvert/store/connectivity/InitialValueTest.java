package dev.culvert.store.connectivity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.json.Json;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InitialValueTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2020-01-31                          | 2020-01-31T00:00:00
          2020-1-31T8:05                      | 2020-01-31T08:05:00
          2020-01-31t08:05:06z                | 2020-01-31T08:05:06Z
          2020-01-31 08:05:06.1234567         | 2020-01-31T08:05:06.1234567
          2020-01-31 08:05:06+08              | 2020-01-31T08:05:06+08:00
          2020-01-31 08:05:06.000 -03:30      | 2020-01-31T08:05:06-03:30
          2020-01-31 08:05:06 +0545           | 2020-01-31T08:05:06+05:45
          2020-01-31  08:05:06 UTC            | 2020-01-31T08:05:06Z
          2020/1/2 0:00                       | 2020-01-02T00:00:00
          2020.01.02                          | 2020-01-02T00:00:00
          2020年1月2日 08:05                   | 2020-01-02T08:05:00
          ２０２０－０１－０２                    | 2020-01-02T00:00:00
          31/01/2020                          | 2020-01-31T00:00:00
          1/31/2020 8:05:06 PM                | 2020-01-31T20:05:06
          1/1/2020 12:00 AM                   | 2020-01-01T00:00:00
          02.01.2020 08:05                    | 2020-01-02T08:05:00
          02-JAN-2020                         | 2020-01-02T00:00:00
          2 January 2020                      | 2020-01-02T00:00:00
          Jan 2, 2020, 8:05 pm                | 2020-01-02T20:05:00
          0001-01-01                          | 0001-01-01T00:00:00
          20200131                            | 20200131
          -1                                  | -1
          1000.00                             | 1000
          1e3                                 | 1000
          9007199254740993                    | 9007199254740993
          0x00000000000007D1                  | 2001
          """)
  void readsWhatPeopleType(String typed, String meaning) {
    assertThat(InitialValue.parse(typed)).hasToString(meaning);
  }

  @ParameterizedTest
  @ValueSource(strings = {"01/02/2024", "1-2-2024 08:00"})
  void namesBothReadingsOfAnAmbiguousDate(String typed) {
    assertThatThrownBy(() -> InitialValue.parse(typed))
        .hasMessageContaining("day first or with the month first");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "yesterday",
        "2023-02-29",
        "0000-00-00",
        "1/2/20",
        "1,000",
        "1e999999999",
        "2020-01-31 25:00",
        "2020-01-31 13:00 PM",
        "2020-01-31 08:00 CST",
        "2020-01-31 08:00 +0800+09:00",
        "2020-01-31' OR '1'='1"
      })
  void refusesTheRest(String typed) {
    assertThatThrownBy(() -> InitialValue.parse(typed)).hasMessageContaining("is not a number");
  }

  @Property(seed = "11", tries = 100)
  void aStoredTimeReadsBackTheSame(
      @ForAll @LongRange(min = -62_135_596_800L, max = 253_402_300_799L) long seconds,
      @ForAll @IntRange(max = 999_999_999) int nanos,
      @ForAll @IntRange(min = -720, max = 840) int offsetMinutes,
      @ForAll boolean withOffset) {
    InitialValue value =
        new InitialValue.Time(
            LocalDateTime.ofEpochSecond(seconds, nanos, ZoneOffset.UTC),
            withOffset ? ZoneOffset.ofTotalSeconds(offsetMinutes * 60) : null);
    assertThat(Json.read(Json.write(value), InitialValue.class)).isEqualTo(value);
  }
}
