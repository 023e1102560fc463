package dev.culvert.datasets.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.hash.Hashing;
import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowEquality;
import dev.culvert.datasets.storage.DatasetFolder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.apache.iceberg.DataFile;

/**
 * Finds where in a data file a key may be, whatever the order of the rows. It lies beside that
 * file, outside the Iceberg table, and can be made again from it.
 *
 * <p>The file is little-endian longs: a format mark, then for each row the top 43 bits of its key's
 * hash over its position, in ascending order.
 */
public final class KeyIndex {
  /** A smaller file is as quickly read. */
  public static final int MIN_ROWS = 8192;

  private static final long FORMAT_1 = 0x31_5359454B_564C43L;
  private static final int POSITION_BITS = 21;
  static final long POSITION = (1L << POSITION_BITS) - 1;
  private static final String DATA_SUFFIX = ".parquet";

  private final LongBuffer entries;

  private KeyIndex(LongBuffer entries) {
    this.entries = entries;
  }

  public static String location(String dataLocation, List<Field> key) {
    var ids = Hashing.sha256().newHasher();
    key.forEach(field -> ids.putInt(field.id()));
    return dataLocation + "." + ids.hash().toString().substring(0, 16) + ".keys";
  }

  /** The data file that an index belongs to. Any other file belongs to itself. */
  public static String ownerOf(String location) {
    return location.endsWith(".keys") && location.contains(DATA_SUFFIX)
        ? location.substring(0, location.lastIndexOf(DATA_SUFFIX) + DATA_SUFFIX.length())
        : location;
  }

  /** Empty if the file has no whole index for this key, in this format. */
  public static Optional<KeyIndex> open(DatasetFolder storage, DataFile file, List<Field> key) {
    Path path = storage.find(List.of(location(file.location(), key))).get(0);
    try (FileChannel channel = FileChannel.open(path)) {
      LongBuffer longs =
          channel
              .map(FileChannel.MapMode.READ_ONLY, 0, channel.size())
              .order(LITTLE_ENDIAN)
              .asLongBuffer();
      boolean whole = longs.remaining() == file.recordCount() + 1 && longs.get() == FORMAT_1;
      return whole ? Optional.of(new KeyIndex(longs.slice())) : Optional.empty();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
  }

  /** Reports every row that has a key with this hash, and very rarely another. */
  public void find(long hash, IntConsumer position) {
    long first = hash & ~POSITION;
    int low = 0;
    int high = entries.limit();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (entries.get(middle) < first) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    for (; low < entries.limit() && (entries.get(low) & ~POSITION) == first; low++) {
      position.accept((int) (entries.get(low) & POSITION));
    }
  }

  /** Collects the hashes of a data file's keys, in the file's order. */
  public static final class Builder {
    private static final int BUCKET_BITS = 16;

    private long[] hashes = new long[0];
    private long[] entries = new long[0];
    private long[] sorted = new long[0];
    private int size;

    public void add(RowBatch batch, int[] keyPlaces) {
      int end = size + batch.rows();
      if (end > entries.length) {
        entries =
            Arrays.copyOf(entries, Math.max(end, Math.min(4 * size, 1 << (POSITION_BITS - 1))));
      }
      hashes = hashes.length < batch.rows() ? new long[batch.rows()] : hashes;
      RowEquality.hash(batch, keyPlaces, hashes);
      for (int row = 0; size < end; row++, size++) {
        entries[size] = (hashes[row] & ~POSITION) | size;
      }
    }

    /** Makes the builder ready for another file. */
    public void clear() {
      size = 0;
    }

    public void write(Path file) throws IOException {
      if (size > POSITION) {
        throw new IllegalStateException("too many rows for one index");
      }
      sort();
      ByteBuffer bytes = ByteBuffer.allocate(1 << 16).order(LITTLE_ENDIAN).putLong(FORMAT_1);
      try (FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE)) {
        for (int at = 0; at < size; bytes.clear()) {
          int count = Math.min(size - at, bytes.remaining() / Long.BYTES);
          bytes.asLongBuffer().put(sorted, at, count);
          at += count;
          bytes.position(bytes.position() + count * Long.BYTES).flip();
          while (bytes.hasRemaining()) {
            channel.write(bytes);
          }
        }
      }
    }

    /** Hashes are spread evenly, so dealing them into buckets leaves little to sort. */
    private void sort() {
      int[] ends = new int[(1 << BUCKET_BITS) + 1];
      for (int i = 0; i < size; i++) {
        ends[bucket(entries[i]) + 1]++;
      }
      for (int i = 1; i < ends.length; i++) {
        ends[i] += ends[i - 1];
      }
      sorted = sorted.length < size ? new long[entries.length] : sorted;
      for (int i = 0; i < size; i++) {
        sorted[ends[bucket(entries[i])]++] = entries[i];
      }
      for (int i = 0; i < ends.length - 1; i++) {
        Arrays.sort(sorted, i == 0 ? 0 : ends[i - 1], ends[i]);
      }
    }

    private static int bucket(long entry) {
      return (int) (entry >> (Long.SIZE - BUCKET_BITS)) + (1 << (BUCKET_BITS - 1));
    }
  }
}
