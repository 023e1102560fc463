package dev.culvert.proto.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackoffTest {
  @ParameterizedTest
  @CsvSource({
    "PT1S,    PT1M,  1,          PT1S",
    "PT1S,    PT1M,  2,          PT2S",
    "PT1S,    PT1M,  6,          PT32S",
    "PT1S,    PT1M,  7,          PT1M",
    "PT1S,    PT1H,  65,         PT1H",
    "PT1S,    PT1H,  2147483647, PT1H",
    "PT0.25S, PT2S,  3,          PT1S",
    "PT1M,    PT2S,  1,          PT2S",
    "PT0S,    PT30S, 2147483647, PT0S"
  })
  void theDelayDoublesUpToTheLongest(
      Duration first, Duration longest, int failures, Duration expected) {
    assertThat(new Backoff(first, longest).delay(failures)).isEqualTo(expected);
  }

  @Test
  void jitterCoversTheUpperHalfOfTheDelay() {
    Backoff backoff = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));
    Random random = new Random(1);
    assertThat(Stream.generate(() -> backoff.jitteredDelay(4, random).toSeconds()).limit(200))
        .containsOnly(4L, 5L, 6L, 7L);
  }
}
