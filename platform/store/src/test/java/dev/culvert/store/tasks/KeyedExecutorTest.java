package dev.culvert.store.tasks;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class KeyedExecutorTest {
  @Test
  void aKeyThatIsWokenDuringAStepThatFailsGetsAnotherStep() throws InterruptedException {
    Semaphore begun = new Semaphore(0);
    Semaphore mayFail = new Semaphore(0);
    KeyedExecutor.Step step =
        key -> {
          begun.release();
          mayFail.acquire();
          throw new IllegalStateException("the database is away");
        };
    try (KeyedExecutor executor = new KeyedExecutor("test", 1, step)) {
      executor.wake("first");
      begun.acquire();
      executor.wake("first");
      mayFail.release(2);

      assertThat(begun.tryAcquire(10, SECONDS)).isTrue();
    }
  }
}
