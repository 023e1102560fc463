package dev.culvert.datasets.rows;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;

/**
 * One read's or write's turn to have a large row in the heap, which has room for few of them. It is
 * held from when a batch meets such a row until that batch is emptied. For one thread.
 */
public final class LargeRowPermit {
  private static final long HEAP_BYTES_FOR_A_TURN = 512L << 20;

  private final Semaphore turns;
  private final Runnable checkpoint;
  private final Set<RowBatch> holders = new HashSet<>();

  /** The checkpoint runs during the wait, and throws to end it. */
  public LargeRowPermit(Semaphore turns, Runnable checkpoint) {
    this.turns = turns;
    this.checkpoint = checkpoint;
  }

  /** The turns for all of a process to share. */
  public static Semaphore turns() {
    long count = Math.max(1, Runtime.getRuntime().maxMemory() / HEAP_BYTES_FOR_A_TURN);
    return new Semaphore((int) count, true);
  }

  void take(RowBatch batch) {
    while (holders.isEmpty()
        && !Uninterruptibles.tryAcquireUninterruptibly(turns, 100, MILLISECONDS)) {
      checkpoint.run();
    }
    holders.add(batch);
  }

  void leave(RowBatch batch) {
    if (holders.remove(batch) && holders.isEmpty()) {
      turns.release();
    }
  }

  /** Empties the batches that still hold it. */
  public void end() {
    Set.copyOf(holders).forEach(RowBatch::clear);
  }
}
