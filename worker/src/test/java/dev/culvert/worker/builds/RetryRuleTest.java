package dev.culvert.worker.builds;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RetryRuleTest {
  @Test
  void backsOffWithinItsWindow() {
    RetryRule rule = RetryRule.STANDARD;
    assertThat(rule.pause(1, 0, Duration.ZERO)).contains(Duration.ofMillis(250));
    assertThat(rule.pause(99, 2, Duration.ofSeconds(29))).contains(Duration.ofSeconds(2));
    assertThat(rule.pause(2, 0, Duration.ofSeconds(30))).isEmpty();
  }
}
