package dev.culvert.datasets.write;

import dev.culvert.datasets.table.KeyIndex;
import dev.culvert.datasets.table.TableFiles;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Tells from the key indexes where among the held rows a read has got to. */
final class ReadPosition {
  private static final int SAMPLES = 8;
  private static final long NEARBY_ROWS = 4096;

  private final Workspace work;
  private final TableFiles layout;
  private @Nullable List<Optional<KeyIndex>> indexes;

  ReadPosition(Workspace work, TableFiles layout) {
    this.work = work;
    this.layout = layout;
  }

  /** The id of a held row near those with the last of these keys; -1 if they are not together. */
  long of(long[] hashes) {
    if (indexes == null) {
      indexes =
          layout.data().stream()
              .map(file -> KeyIndex.open(work.storage(), file, work.primaryKey()))
              .toList();
    }
    LongStream.Builder found = LongStream.builder();
    for (int place = 0; place < indexes.size(); place++) {
      long first = (long) place << 32;
      for (int i = Math.max(0, hashes.length - SAMPLES); i < hashes.length; i++) {
        long hash = hashes[i];
        indexes.get(place).ifPresent(index -> index.find(hash, at -> found.add(first + at)));
      }
    }
    long[] ids = found.build().sorted().toArray();
    // A changed row is found where it was, too, so the last place is the one that counts.
    int most = ids.length - SAMPLES / 2;
    return most >= 0 && ids[ids.length - 1] - ids[most] < NEARBY_ROWS ? ids[most] : -1;
  }
}
