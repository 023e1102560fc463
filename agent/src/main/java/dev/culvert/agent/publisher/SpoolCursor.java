package dev.culvert.agent.publisher;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** Reads the spool's entries in order. Past damage it goes on at the next entry that is whole. */
final class SpoolCursor implements Closeable {
  private final Spool spool;

  /** Holds the bytes from {@code offset} on. */
  private ByteBuffer buffer = ByteBuffer.allocate(128 << 10).limit(0);

  private long offset;
  private long lastDamage = -1;
  private @Nullable RandomAccessFile file;
  private long fileStart;

  SpoolCursor(Spool spool, long offset) {
    this.spool = spool;
    this.offset = offset;
  }

  /** Where the entry last returned ends. */
  long offset() {
    return offset;
  }

  /** The offset of the last byte that was passed over, or -1. */
  long lastDamage() {
    return lastDamage;
  }

  /** The next entry that starts before {@code end}, if it has been written. */
  @Nullable SpoolEntry next(long end) throws IOException {
    while (offset < Math.min(end, spool.written())) {
      long segmentEnd = spool.segmentEnd(offset);
      if (!load(SpoolEntry.HEADER_BYTES, segmentEnd)) {
        lastDamage = segmentEnd - 1;
        offset = segmentEnd;
        buffer.limit(0);
        continue;
      }
      int size = SpoolEntry.claimedSize(buffer);
      SpoolEntry entry = size > 0 && load(size, segmentEnd) ? SpoolEntry.read(buffer) : null;
      if (entry != null) {
        offset += size;
        return entry;
      }
      lastDamage = offset++;
      buffer.get();
    }
    return null;
  }

  /** Has that many bytes in the buffer, unless the segment ends first. */
  private boolean load(int bytes, long segmentEnd) throws IOException {
    if (buffer.remaining() >= bytes) {
      return true;
    }
    Long start = spool.segmentStart(offset);
    if (start == null || offset + bytes > segmentEnd) {
      return false;
    }
    if (file == null || fileStart != start) {
      close();
      if (!Files.exists(spool.file(start))) {
        return false;
      }
      file = new RandomAccessFile(spool.file(start).toFile(), "r");
      fileStart = start;
    }
    buffer = bytes > buffer.capacity() ? ByteBuffer.allocate(bytes).put(buffer) : buffer.compact();
    int wanted = (int) Math.min(buffer.capacity(), segmentEnd - offset);
    file.seek(offset + buffer.position() - start);
    for (int count = 0; count >= 0 && buffer.position() < bytes; ) {
      count = file.read(buffer.array(), buffer.position(), wanted - buffer.position());
      buffer.position(buffer.position() + Math.max(count, 0));
    }
    return buffer.flip().remaining() >= bytes;
  }

  /** Lets go of the file, so that its space can be freed. The cursor can still be used. */
  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
