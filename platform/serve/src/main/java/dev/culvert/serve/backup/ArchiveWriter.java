package dev.culvert.serve.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdOutputStream;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import dev.culvert.store.json.Json;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.function.LongConsumer;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Writes a backup's {@link ArchiveEntries}. Until {@link #finish}, what it wrote is no backup. */
final class ArchiveWriter {
  private static final int PIECE_BYTES = 4 << 20;

  private final TarArchiveOutputStream tar;
  private final FileTime time;
  private final LongConsumer progress;
  private final StringBuilder checksums = new StringBuilder();
  private long files;
  private long bytes;

  /** {@code progress} is told the bytes so far, after each file. */
  ArchiveWriter(OutputStream out, Manifest manifest, LongConsumer progress) throws IOException {
    OutputStream compressed = new ZstdOutputStream(out).setChecksum(true);
    tar = new TarArchiveOutputStream(new BufferedOutputStream(compressed, 1 << 17), UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
    time = FileTime.from(manifest.takenAt().truncatedTo(ChronoUnit.SECONDS));
    this.progress = progress;
    add(ArchiveEntries.MANIFEST, (Json.write(manifest) + "\n").getBytes(UTF_8));
  }

  void add(String name, byte[] content) throws IOException {
    add(name, content.length, new ByteArrayInputStream(content));
  }

  void add(String name, Path file) throws IOException {
    try (InputStream content = Files.newInputStream(file)) {
      add(name, Files.size(file), content);
    }
  }

  void addDatabase(InputStream dump) throws IOException {
    byte[] piece = new byte[PIECE_BYTES];
    for (int number = 0, size; (size = dump.readNBytes(piece, 0, PIECE_BYTES)) > 0; number++) {
      add(
          numbered(ArchiveEntries.DATABASE, number),
          size,
          new ByteArrayInputStream(piece, 0, size));
    }
  }

  /** Closes the output. */
  void finish() throws IOException {
    listChecksums();
    putText(ArchiveEntries.END, files + "\n");
    tar.close();
  }

  private void add(String name, long size, InputStream content) throws IOException {
    HashingInputStream hashed = new HashingInputStream(Hashing.sha256(), content);
    put(name, size, hashed);
    checksums.append(ArchiveEntries.checksumLine(hashed.hash(), name));
    bytes += size;
    progress.accept(bytes);
    if (++files % ArchiveEntries.FILES_A_LIST == 0) {
      listChecksums();
    }
  }

  private void listChecksums() throws IOException {
    if (!checksums.isEmpty()) {
      putText(
          numbered(ArchiveEntries.CHECKSUMS, (files - 1) / ArchiveEntries.FILES_A_LIST),
          checksums.toString());
      checksums.setLength(0);
    }
  }

  private void putText(String name, String text) throws IOException {
    byte[] content = text.getBytes(UTF_8);
    put(name, content.length, new ByteArrayInputStream(content));
  }

  private void put(String name, long size, InputStream content) throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry(name);
    entry.setSize(size);
    entry.setMode(0b110_000_000);
    entry.setLastModifiedTime(time);
    tar.putArchiveEntry(entry);
    content.transferTo(tar);
    tar.closeArchiveEntry();
  }

  private static String numbered(String folder, long number) {
    return String.format(Locale.ROOT, "%s%08d", folder, number);
  }
}
