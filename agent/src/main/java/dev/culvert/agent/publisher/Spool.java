package dev.culvert.agent.publisher;

import static java.nio.file.StandardOpenOption.READ;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The publisher's log, in segment files named for the offset at which they start. Offsets only
 * grow. One thread at a time may change it; any may read what has been written.
 */
final class Spool implements Closeable {
  private static final int BUFFER_BYTES = 256 << 10;

  private final Path directory;
  private final long segmentBytes;
  private final NavigableSet<Long> segments = new ConcurrentSkipListSet<>();
  private final NavigableSet<Long> unsynced = new ConcurrentSkipListSet<>();
  private final Object syncing = new Object();
  private ByteBuffer unwritten = ByteBuffer.allocate(BUFFER_BYTES);
  private @Nullable RandomAccessFile head;
  private long headStart;
  private volatile long written;
  private long syncedSegment = -1;

  /** Until {@link #resumeAt} it can only be read. */
  Spool(Path directory, long segmentBytes) throws IOException {
    this.directory = Files.createDirectories(directory);
    this.segmentBytes = segmentBytes;
    try (Stream<Path> files = Files.list(directory)) {
      files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.matches("[0-7][0-9a-f]{15}"))
          .forEach(name -> segments.add(HexFormat.fromHexDigitsToLong(name)));
    }
    written = segments.isEmpty() ? 0 : segments.last() + Files.size(file(segments.last()));
  }

  /** Cuts off what follows the last good entry, and goes on at {@code offset}, which is no less. */
  void resumeAt(long lastGoodEnd, long offset) throws IOException {
    while (!segments.isEmpty() && segments.last() >= lastGoodEnd) {
      Files.delete(file(segments.last()));
      segments.pollLast();
    }
    if (!segments.isEmpty()) {
      headStart = segments.last();
      head = new RandomAccessFile(file(headStart).toFile(), "rw");
      head.setLength(lastGoodEnd - headStart);
      unsynced.add(headStart);
    }
    if (offset > lastGoodEnd) {
      close();
    }
    written = offset;
  }

  /** Holds the entry in memory until {@link #write}. */
  void append(SpoolEntry entry) {
    if (unwritten.remaining() < entry.size()) {
      int needed = unwritten.position() + entry.size();
      unwritten = ByteBuffer.allocate(needed + needed / 2).put(unwritten.flip());
    }
    entry.write(unwritten);
  }

  /** If this fails, the entries stay in memory and it can be tried again. */
  void write() throws IOException {
    int size = unwritten.position();
    if (size == 0) {
      return;
    }
    if (head == null || written - headStart >= segmentBytes) {
      close();
      head = new RandomAccessFile(file(written).toFile(), "rw");
      headStart = written;
      segments.add(headStart);
    }
    try {
      head.seek(written - headStart);
      head.write(unwritten.array(), 0, size);
    } catch (IOException e) {
      head.setLength(written - headStart);
      throw e;
    }
    unsynced.add(headStart);
    written = end();
    unwritten =
        unwritten.capacity() > BUFFER_BYTES ? ByteBuffer.allocate(BUFFER_BYTES) : unwritten.clear();
  }

  /** Makes what has been written last through a power cut. Any thread may call it. */
  void sync() throws IOException {
    synchronized (syncing) {
      for (Long segment : unsynced.toArray(Long[]::new)) {
        unsynced.remove(segment);
        force(file(segment));
        if (segment != syncedSegment) {
          force(directory);
          syncedSegment = segment;
        }
      }
    }
  }

  private static void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, READ)) {
      channel.force(false);
    }
  }

  void dropOldestSegment() throws IOException {
    long oldest = segments.first();
    if (oldest == headStart) {
      close();
    }
    synchronized (syncing) {
      Files.deleteIfExists(file(oldest));
      unsynced.remove(oldest);
      segments.remove(oldest);
    }
  }

  long start() {
    Long first = segments.ceiling(0L);
    return first == null ? written : first;
  }

  /** Where the segment that holds this offset ends: at the next one, or at what is written. */
  long segmentEnd(long offset) {
    long end = written;
    Long next = segments.higher(offset);
    return next == null ? end : Math.min(next, end);
  }

  @Nullable Long segmentStart(long offset) {
    return segments.floor(offset);
  }

  long written() {
    return written;
  }

  /** The offset of the next entry. */
  long end() {
    return written + unwritten.position();
  }

  boolean isDueForWriting() {
    return unwritten.position() >= BUFFER_BYTES / 2;
  }

  long segmentBytes() {
    return segmentBytes;
  }

  Path file(long segmentStart) {
    return directory.resolve(HexFormat.of().toHexDigits(segmentStart));
  }

  /** A later write starts a new segment. */
  @Override
  public void close() throws IOException {
    if (head != null) {
      head.close();
      head = null;
    }
  }
}
