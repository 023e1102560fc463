package dev.culvert.datasets.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.common.io.Closer;
import dev.culvert.datasets.engine.EngineFailures;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.BiConsumer;

/**
 * Merges {@link KeyIndex} files to find the hashes that occur twice. Every repeated key has one,
 * and few others do, so a table of any size is checked in a few kilobytes a file.
 */
public final class RepeatedHashes {
  private RepeatedHashes() {}

  /** Reports each row that shares its hash, by its index's place in the list and its position. */
  public static void find(
      List<Path> indexes, Runnable checkpoint, BiConsumer<Integer, Integer> repeated) {
    try (Closer files = Closer.create()) {
      PriorityQueue<Entries> next = new PriorityQueue<>(Comparator.comparingLong(e -> e.hash));
      for (int place = 0; place < indexes.size(); place++) {
        InputStream in = files.register(Files.newInputStream(indexes.get(place)));
        Entries entries = new Entries(place, in, checkpoint);
        if (entries.advance()) {
          next.add(entries);
        }
      }
      // No hash has position bits.
      long previous = KeyIndex.POSITION;
      int previousPlace = 0;
      int previousPosition = 0;
      for (Entries least = next.poll(); least != null; least = next.poll()) {
        if (least.hash == previous) {
          repeated.accept(previousPlace, previousPosition);
          repeated.accept(least.place, least.position);
        }
        previous = least.hash;
        previousPlace = least.place;
        previousPosition = least.position;
        if (least.advance()) {
          next.add(least);
        }
      }
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
  }

  private static final class Entries {
    private final int place;
    private final InputStream in;
    private final Runnable checkpoint;
    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 15).order(LITTLE_ENDIAN).limit(0);
    private long hash;
    private int position;

    Entries(int place, InputStream in, Runnable checkpoint) throws IOException {
      this.place = place;
      this.in = in;
      this.checkpoint = checkpoint;
      in.skipNBytes(Long.BYTES);
    }

    boolean advance() throws IOException {
      if (!buffer.hasRemaining()) {
        checkpoint.run();
        buffer.clear().limit(in.readNBytes(buffer.array(), 0, buffer.capacity()));
        if (!buffer.hasRemaining()) {
          return false;
        }
      }
      long entry = buffer.getLong();
      hash = entry & ~KeyIndex.POSITION;
      position = (int) (entry & KeyIndex.POSITION);
      return true;
    }
  }
}
