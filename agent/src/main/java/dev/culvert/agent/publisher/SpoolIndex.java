package dev.culvert.agent.publisher;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.culvert.proto.publishing.KeyId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * A hash table from a key to its row's hash and place in the spool. It takes 40 bytes a key, which
 * beyond the first few megabytes lie in mapped scratch files, so that any heap holds any stream. A
 * key keeps its slot until it is removed.
 */
final class SpoolIndex {
  static final int NONE = -1;

  private static final int HASH = 16;
  private static final int OFFSET = 24;
  private static final int SIZE = 32;
  private static final int NEXT = 36;
  private static final int SLOT_BYTES = 40;
  private static final int CHUNK_SLOTS = 1 << 15;
  private static final int CHUNKS_ON_HEAP = 2;
  private static final int MAX_BUCKETS = 1 << 20;

  private final Path scratch;
  private final List<ByteBuffer> chunks = new ArrayList<>();
  private final BitSet used = new BitSet();

  /** Slots are stored plus one, here and in {@code NEXT}, so that zero means none. */
  private int[] buckets = new int[1 << 10];

  private int slots;
  private int firstFree = NONE;
  private int count;
  private long digest;
  private long bytes;

  SpoolIndex(Path scratch) {
    this.scratch = scratch;
  }

  int find(KeyId key) {
    int slot = buckets[bucket(key.low())] - 1;
    while (slot != NONE && (getLong(slot, 8) != key.low() || getLong(slot, 0) != key.high())) {
      slot = next(slot);
    }
    return slot;
  }

  /** Returns the key's slot. */
  int put(KeyId key, long hash, long offset, int size) {
    int slot = find(key);
    if (slot == NONE) {
      slot = add(key);
    } else {
      account(slot, -1);
    }
    chunk(slot)
        .putLong(at(slot) + HASH, hash)
        .putLong(at(slot) + OFFSET, offset)
        .putInt(at(slot) + SIZE, size);
    account(slot, 1);
    return slot;
  }

  void remove(int slot) {
    int bucket = bucket(getLong(slot, 8));
    int before = buckets[bucket] - 1;
    if (before == slot) {
      buckets[bucket] = next(slot) + 1;
    } else {
      while (next(before) != slot) {
        before = next(before);
      }
      link(before, next(slot));
    }
    account(slot, -1);
    used.clear(slot);
    link(slot, firstFree);
    firstFree = slot;
    count--;
  }

  /** The first slot in use at or after {@code from}, or {@link #NONE}. */
  int slotFrom(int from) {
    return used.nextSetBit(from);
  }

  KeyId key(int slot) {
    return new KeyId(getLong(slot, 0), getLong(slot, 8));
  }

  long hash(int slot) {
    return getLong(slot, HASH);
  }

  long offset(int slot) {
    return getLong(slot, OFFSET);
  }

  int size(int slot) {
    return chunk(slot).getInt(at(slot) + SIZE);
  }

  int count() {
    return count;
  }

  /** The sum of the sizes: how much of the spool is still needed. */
  long bytes() {
    return bytes;
  }

  /** Stands for all the keys and hashes, in whatever order they came. */
  long digest() {
    return digest;
  }

  private void account(int slot, int sign) {
    digest += sign * (getLong(slot, 0) ^ hash(slot));
    bytes += (long) sign * size(slot);
  }

  private int add(KeyId key) {
    if (count++ == buckets.length && buckets.length < MAX_BUCKETS) {
      buckets = new int[buckets.length * 4];
      used.stream().forEach(this::enter);
    }
    int slot = firstFree;
    if (slot == NONE) {
      slot = slots++;
      if (slot % CHUNK_SLOTS == 0) {
        chunks.add(newChunk());
      }
    } else {
      firstFree = next(slot);
    }
    chunk(slot).putLong(at(slot), key.high()).putLong(at(slot) + 8, key.low());
    used.set(slot);
    enter(slot);
    return slot;
  }

  private void enter(int slot) {
    int bucket = bucket(getLong(slot, 8));
    link(slot, buckets[bucket] - 1);
    buckets[bucket] = slot + 1;
  }

  private ByteBuffer newChunk() {
    ByteBuffer zeros = ByteBuffer.allocate(CHUNK_SLOTS * SLOT_BYTES);
    if (chunks.size() < CHUNKS_ON_HEAP) {
      return zeros;
    }
    Path file = scratch.resolveSibling(scratch.getFileName() + "-" + chunks.size());
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
      // Written out first, since a page of a sparse file that finds no room is a crash.
      while (zeros.hasRemaining()) {
        channel.write(zeros);
      }
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, zeros.capacity());
    } catch (IOException diskIsFull) {
      return zeros;
    }
  }

  private int bucket(long keyLow) {
    return (int) keyLow & (buckets.length - 1);
  }

  private int next(int slot) {
    return chunk(slot).getInt(at(slot) + NEXT) - 1;
  }

  private void link(int slot, int next) {
    chunk(slot).putInt(at(slot) + NEXT, next + 1);
  }

  private long getLong(int slot, int field) {
    return chunk(slot).getLong(at(slot) + field);
  }

  private ByteBuffer chunk(int slot) {
    return chunks.get(slot / CHUNK_SLOTS);
  }

  private static int at(int slot) {
    return slot % CHUNK_SLOTS * SLOT_BYTES;
  }
}
