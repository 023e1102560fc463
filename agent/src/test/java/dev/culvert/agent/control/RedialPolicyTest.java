package dev.culvert.agent.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class RedialPolicyTest {
  @Property(seed = "1", tries = 300)
  void dialsStartAtMostTenSecondsApart(
      @ForAll @IntRange(min = 0) int failures,
      @ForAll @LongRange(max = 10_000) long spentMillis,
      @ForAll long seed) {
    Duration spent = Duration.ofMillis(spentMillis);
    Duration pause = RedialPolicy.pause(failures, spent, new Random(seed));
    assertThat(pause.isNegative()).isFalse();
    assertThat(spent.plus(pause)).isBetween(Duration.ofMillis(200), Duration.ofSeconds(10));
  }

  @Test
  void agentsThatLoseTheRelayTogetherDoNotReturnTogether() {
    Random random = new Random(1);
    Map<Long, Long> perHalfSecond =
        Stream.generate(() -> RedialPolicy.pause(0, Duration.ZERO, random))
            .limit(200)
            .collect(Collectors.groupingBy(pause -> pause.toMillis() / 500, Collectors.counting()));
    assertThat(perHalfSecond.values()).hasSize(6).allMatch(count -> count < 50);
  }
}
