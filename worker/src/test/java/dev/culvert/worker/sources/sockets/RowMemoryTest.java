package dev.culvert.worker.sources.sockets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class RowMemoryTest {
  private final Semaphore turn = new Semaphore(1);
  private final RowMemory memory = new RowMemory(turn, 6400, 1000);

  @Test
  void onlyALargeRowTakesTheTurnAndItIsGivenBackOnce() {
    for (int row = 0; row < 50; row++) {
      memory.arrived(100);
      memory.rowEnded();
    }
    assertThat(turn.availablePermits()).isOne();

    memory.arrived(100);
    memory.arrived(1);
    memory.expect(1000);
    assertThat(turn.availablePermits()).isZero();

    memory.release();
    memory.release();
    assertThat(turn.availablePermits()).isOne();
  }

  @Test
  void aCancelledSessionGivesUpWithoutTheTurnOfAnother() {
    new RowMemory(turn, 6400, 1000).expect(101);
    memory.stopWaiting();

    assertThatThrownBy(() -> memory.expect(101)).hasMessageContaining("stopped");
    memory.release();
    assertThat(turn.availablePermits()).isZero();
  }
}
