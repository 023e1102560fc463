package dev.culvert.worker.sources.sqlserver;

import static dev.culvert.worker.sources.sqlserver.SqlServerLiterals.of;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.worker.sources.values.CursorValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerLiteralsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          2026-03-01T08:15:00.833    | '2026-03-01T08:15:00.833'
          2026-03-01T08:15:00.837    | '2026-03-01T08:15:00.837'
          2026-03-01T08:15           | CAST('2026-03-01T08:15:00.0000000' AS datetime2)
          2026-03-01T08:15:00.123456 | CAST('2026-03-01T08:15:00.1234560' AS datetime2)
          1700-01-01T00:00:00.5      | CAST('1700-01-01T00:00:00.5000000' AS datetime2)
          0000-01-01T00:00           | CAST('0001-01-01T00:00:00.0000000' AS datetime2)
          """)
  void onlyWhatMayBeADatetimeTakesItsColumnsType(LocalDateTime time, String literal) {
    assertThat(of(new CursorValue.WallClock(time))).isEqualTo(literal);
  }

  @Test
  void theOtherKindsAreExact() {
    assertThat(of(new CursorValue.Moment(Instant.parse("2026-03-01T08:15:00.000001Z"))))
        .isEqualTo("CAST('2026-03-01T08:15:00.0000010+00:00' AS datetimeoffset)");
    assertThat(of(new CursorValue.Day(LocalDate.MAX))).isEqualTo("CAST('9999-12-31' AS date)");
    assertThat(of(new CursorValue.Numeric(new BigDecimal("-1E+3")))).isEqualTo("-1000");
    assertThat(of(new CursorValue.RowVersion(1L << 32))).isEqualTo("0x0000000100000000");
    assertThat(of(new CursorValue.RowVersion(-1))).isEqualTo("0x0000000000000000");
  }
}
