package dev.culvert.worker.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class RowRoomTest {
  private final Semaphore turn = new Semaphore(1);
  private final RowRoom room = new RowRoom(turn, 6400, 1000);

  @Test
  void onlyALargeRowTakesTheTurnAndItIsGivenBackOnce() {
    for (int row = 0; row < 50; row++) {
      room.arrived(100);
      room.rowEnded();
    }
    assertThat(turn.availablePermits()).isOne();

    room.arrived(100);
    room.arrived(1);
    room.expect(1000);
    assertThat(turn.availablePermits()).isZero();

    room.release();
    room.release();
    assertThat(turn.availablePermits()).isOne();
  }

  @Test
  void aCancelledSessionGivesUpWithoutTheTurnOfAnother() {
    new RowRoom(turn, 6400, 1000).expect(101);
    room.stopWaiting();

    assertThatThrownBy(() -> room.expect(101)).hasMessageContaining("stopped");
    room.release();
    assertThat(turn.availablePermits()).isZero();
  }
}
