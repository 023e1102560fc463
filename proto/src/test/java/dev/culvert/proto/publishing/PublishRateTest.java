package dev.culvert.proto.publishing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PublishRateTest {
  private static final long MILLISECOND = 1_000_000;

  @Test
  void anEagerSenderGetsTheRateAndOneBurst() {
    PublishRate allowance = new PublishRate(6_000, 5, 0);
    long taken = LongStream.range(0, 60_000).filter(ms -> allowance.take(ms * MILLISECOND)).count();
    assertThat(taken).isEqualTo(6_004);
  }

  @Test
  void idlenessSavesUpNoMoreThanTheBurst() {
    PublishRate allowance = new PublishRate(6_000, 5, 0);
    long later = Duration.ofHours(1).toNanos();
    assertThat(IntStream.range(0, 100).filter(n -> allowance.take(later)).count()).isEqualTo(5);
    assertThat(allowance.delay(later)).isEqualTo(10 * MILLISECOND);
  }
}
