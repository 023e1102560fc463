package dev.culvert.serve.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CachedReadingTest {
  private final AtomicInteger readings = new AtomicInteger();

  @Test
  void scrapesShareAReading() {
    CachedReading<Integer> sample =
        new CachedReading<>(Duration.ofHours(1), readings::incrementAndGet);
    assertThat(sample.get()).contains(1);
    assertThat(sample.get()).contains(1);
  }

  @Test
  void aReadingThatHangsIsNeitherWaitedForNorRepeated() {
    CountDownLatch database = new CountDownLatch(1);
    CachedReading<Integer> sample =
        new CachedReading<>(
            Duration.ofMillis(50),
            () -> {
              database.await();
              return readings.incrementAndGet();
            });
    for (int scrape = 0; scrape < 100; scrape++) {
      assertThat(sample.get()).isEmpty();
    }
    database.countDown();
    int next =
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> sample.get().orElse(0), number -> number > 0);
    assertThat(next).isLessThan(100);
  }
}
