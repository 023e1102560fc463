package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.culvert.proto.v1.SpoolPosition;
import dev.culvert.proto.wire.WireException;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The directory of {@code --state}, held by one publisher for one stream. Its {@code position} file
 * has the directory's format version and the {@link Checkpoint}, and is overwritten in place, which
 * takes no room on a full disk.
 */
final class StateDirectory implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(StateDirectory.class);
  private static final int FORMAT = 1;

  /** The format comes first and a check sum last, in every format. */
  private static final int FILE_BYTES = 64;

  private final Path path;
  private final long stream;
  private final RandomAccessFile lock;
  private final RandomAccessFile position;
  private volatile Checkpoint checkpoint = Checkpoint.NEW;

  private StateDirectory(Path path, String streamRid, RandomAccessFile lock) throws IOException {
    this.path = path;
    this.stream = Hashing.sha256().hashString(streamRid, UTF_8).asLong();
    this.lock = lock;
    this.position = new RandomAccessFile(path.resolve("position").toFile(), "rw");
  }

  static StateDirectory open(Path path, String streamRid) throws IOException {
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path);
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
    }
    RandomAccessFile lock = new RandomAccessFile(path.resolve("lock").toFile(), "rw");
    if (!tryLock(lock)) {
      lock.close();
      throw new WireException(
          "CONFLICT",
          "Another publisher is using " + path + ".",
          "Stop that one first. A publisher for another stream needs a --state of its own.");
    }
    StateDirectory state = new StateDirectory(path, streamRid, lock);
    try {
      state.load();
      return state;
    } catch (IOException | RuntimeException e) {
      state.close();
      throw e;
    }
  }

  private static boolean tryLock(RandomAccessFile file) throws IOException {
    try {
      return file.getChannel().tryLock() != null;
    } catch (OverlappingFileLockException heldByThisProcess) {
      return false;
    }
  }

  private void load() throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(FILE_BYTES);
    int count = position.read(bytes.array());
    if (count != FILE_BYTES || bytes.getInt(FILE_BYTES - 4) != checksum(bytes)) {
      if (count > 0) {
        LOG.warn("{} is damaged. The platform knows the position.", path.resolve("position"));
      }
      save(Checkpoint.NEW);
      sync();
      return;
    }
    if (bytes.getInt() != FORMAT) {
      throw new WireException(
          "CONFLICT",
          path + " was written by a newer publisher.",
          "Upgrade this one, or give it an empty --state.");
    }
    if (bytes.getLong() != stream) {
      throw new WireException(
          "CONFLICT",
          path + " holds the state of another stream than this publish key's.",
          "Give each stream a --state of its own.");
    }
    SpoolPosition platform =
        SpoolPosition.newBuilder().setRun(bytes.getLong()).setOffset(bytes.getLong()).build();
    checkpoint =
        new Checkpoint(
            platform, bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.get() != 0);
  }

  Path path() {
    return path;
  }

  Checkpoint checkpoint() {
    return checkpoint;
  }

  synchronized void save(Checkpoint next) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(FILE_BYTES).putInt(FORMAT).putLong(stream);
    bytes.putLong(next.platform().getRun()).putLong(next.platform().getOffset());
    bytes.putLong(next.version()).putLong(next.settled()).putLong(next.comparedThrough());
    bytes.put((byte) (next.mustCompare() ? 1 : 0)).putInt(FILE_BYTES - 4, checksum(bytes));
    position.seek(0);
    position.write(bytes.array());
    checkpoint = next;
  }

  /** For progress that may be forgotten. Some file systems need room even to overwrite. */
  synchronized void advance(Checkpoint next) {
    try {
      save(next);
    } catch (IOException diskIsFull) {
      checkpoint = next;
    }
  }

  void sync() throws IOException {
    position.getFD().sync();
  }

  private static int checksum(ByteBuffer bytes) {
    return Hashing.crc32().hashBytes(bytes.slice(0, FILE_BYTES - 4)).asInt();
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      position.close();
    }
  }
}
