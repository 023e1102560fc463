package dev.culvert.agent.tunnel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.proto.v1.Grant;
import dev.culvert.proto.wire.WireException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpentGrantsTest {
  private final SpentGrants spent = new SpentGrants();

  private boolean honours(Grant grant) {
    try {
      spent.spend(grant);
      return true;
    } catch (WireException refused) {
      return false;
    }
  }

  private static Grant grant(int number, long expiry) {
    return Grant.newBuilder().setNonce("n" + number).setExpiresEpochMillis(expiry).build();
  }

  /** A step of 50 ms fills the memory, and one of a minute lets grants age out of it. */
  @ParameterizedTest
  @ValueSource(ints = {50, 60_000})
  void everyFreshGrantServesAndNoneTwice(int stepMillis) {
    Random random = new Random(stepMillis);
    List<Grant> grants = new ArrayList<>();
    for (int n = 0; n < 25_000; n++) {
      long clockError = random.nextInt(60_000);
      grants.add(grant(n, 1_800_000_000_000L + (long) n * stepMillis + clockError));
      assertThat(honours(grants.get(n))).isTrue();
      assertThat(honours(grants.get(random.nextInt(n + 1)))).isFalse();
    }
  }

  @Test
  void afterARestartTheDateOfTheRelayListRulesOutOldGrants() {
    spent.advance(10_000_000);
    assertThat(honours(grant(1, 9_000_000))).isFalse();
    assertThat(honours(grant(2, 10_000_000))).isTrue();
  }
}
