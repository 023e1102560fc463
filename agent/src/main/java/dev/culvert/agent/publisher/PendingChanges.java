package dev.culvert.agent.publisher;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Changes that must wait for an array: the latest in memory, any others in a scratch file. */
final class PendingChanges {
  private static final int BLOCK_BYTES = 1 << 20;

  private final Path scratch;
  private final List<SpoolEntry> recent = new ArrayList<>();
  private final List<Integer> blockSizes = new ArrayList<>();
  private @Nullable RandomAccessFile file;
  private int recentBytes;
  private long fileBytes;

  PendingChanges(Path scratch) {
    this.scratch = scratch;
  }

  /** Always takes the change, and returns false if the disk has no room for more. */
  boolean add(SpoolEntry change) {
    recent.add(change);
    recentBytes += change.size();
    try {
      if (recentBytes >= BLOCK_BYTES) {
        spill();
      }
      return true;
    } catch (IOException diskIsFull) {
      return false;
    }
  }

  private void spill() throws IOException {
    if (file == null) {
      file = new RandomAccessFile(scratch.toFile(), "rw");
      Files.delete(scratch);
    }
    ByteBuffer block = ByteBuffer.allocate(recentBytes);
    recent.forEach(change -> change.write(block));
    try {
      file.seek(fileBytes);
      file.write(block.array());
    } catch (IOException e) {
      file.setLength(fileBytes);
      throw e;
    }
    blockSizes.add(recentBytes);
    fileBytes += recentBytes;
    recent.clear();
    recentBytes = 0;
  }

  long bytes() {
    return fileBytes + recentBytes;
  }

  void forEach(Consumer<SpoolEntry> action) {
    try {
      if (file != null) {
        file.seek(0);
        for (int size : blockSizes) {
          ByteBuffer block = ByteBuffer.allocate(size);
          file.readFully(block.array());
          while (block.hasRemaining()) {
            action.accept(
                Objects.requireNonNull(SpoolEntry.read(block), "the scratch file is damaged"));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    recent.forEach(action);
  }

  void clear() {
    recent.clear();
    blockSizes.clear();
    recentBytes = 0;
    fileBytes = 0;
    try {
      if (file != null) {
        file.close();
        file = null;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
