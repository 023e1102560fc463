package dev.culvert.store.connectivity;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerificationTest {
  @ParameterizedTest
  @CsvSource({"999, 0, true", "1000, 48, false", "1000, 49, true", "60000, 2939, false"})
  void aCheckOfASecondOrMoreTakesTwoPercentOfTheTime(long millis, long later, boolean due) {
    Verification tried = Verification.NONE.tried(Duration.ofMillis(millis), Instant.EPOCH);
    assertThat(tried.isDue(Instant.EPOCH.plusSeconds(later))).isEqualTo(due);
  }
}
