package dev.culvert.worker.sources.sockets;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.concurrent.Semaphore;

/**
 * One session's share of the heap. A row is copied several times on its way to a dataset, so the
 * heap has room for the largest rows of one session only. A session that meets a large row waits
 * for the worker's one permit, and keeps it until it is closed.
 *
 * <p>The session's thread uses it; any may call {@link #stopWaiting}.
 */
public final class RowMemory {
  private final Semaphore permit;
  private final long largeBytes;
  private final long mostBytes;
  private long bytesOfRow;
  private boolean hasPermit;
  private volatile boolean stopped;

  public RowMemory(Semaphore permit, long heapBytes, long maxRowBytes) {
    this.permit = permit;
    this.largeBytes = heapBytes / 64;
    // As UTF-16 or as hexadecimal digits, a byte takes two.
    this.mostBytes = 2 * maxRowBytes;
  }

  /** For a protocol that tells a row's size first. Call it before the driver makes room. */
  public void expect(long bytes) {
    while (bytes > largeBytes && !hasPermit) {
      if (stopped) {
        throw new CulvertException(
            ErrorCode.CANCELLED, "The wait for memory was stopped", "Run it again.");
      }
      hasPermit = Uninterruptibles.tryAcquireUninterruptibly(permit, 100, MILLISECONDS);
    }
  }

  /** Bounds what any driver can take in before it hands over a row. */
  void arrived(int bytes) {
    bytesOfRow += bytes;
    if (bytesOfRow > mostBytes) {
      throw new CulvertException(
          ErrorCode.LIMIT_EXCEEDED,
          "A row, or one fetch of rows, is larger than the %s bytes that import-value-bytes and the heap allow"
              .formatted(mostBytes),
          "Leave the large columns out of the query, or binaryTransfer=false out of the url.");
    }
    expect(bytesOfRow);
  }

  public void rowEnded() {
    bytesOfRow = 0;
  }

  void stopWaiting() {
    stopped = true;
  }

  public void release() {
    if (hasPermit) {
      hasPermit = false;
      permit.release();
    }
  }
}
