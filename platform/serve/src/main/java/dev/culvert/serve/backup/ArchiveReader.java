package dev.culvert.serve.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.luben.zstd.ZstdInputStream;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.formats.Formats;
import dev.culvert.store.json.Json;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/**
 * Reads a backup's {@link ArchiveEntries}, and refuses one that is not whole or holds anything
 * else.
 */
final class ArchiveReader {
  private static final int LARGEST_TEXT = 2 << 20;

  /** Takes what is read. None of it can be trusted until {@link #unpack} has returned. */
  interface Destination {
    OutputStream create(String file) throws IOException;

    OutputStream appendToDump() throws IOException;
  }

  private interface Read<T> {
    T get() throws IOException;
  }

  private final String name;
  private final InputStream plain;
  private final TarArchiveInputStream tar;
  private final byte[] buffer = new byte[1 << 16];
  private final List<String> unchecked = new ArrayList<>();
  private final Manifest manifest;
  private long files;

  /** Reads as far as the manifest. The name is for messages. */
  ArchiveReader(InputStream in, String name) throws IOException {
    this.name = name;
    plain = new BufferedInputStream(new ZstdInputStream(in), 1 << 17);
    tar = new TarArchiveInputStream(plain, UTF_8.name());
    manifest = readManifest();
  }

  Manifest manifest() {
    return manifest;
  }

  /** An {@link IOException} is the destination's. */
  void unpack(Destination destination) throws IOException {
    for (String entry = next(); !entry.equals(ArchiveEntries.END); entry = next()) {
      if (entry.startsWith(ArchiveEntries.CHECKSUMS)) {
        check(text());
      } else if (entry.startsWith(ArchiveEntries.DATABASE) || ArchiveEntries.isFile(entry)) {
        try (OutputStream out =
            ArchiveEntries.isFile(entry) ? destination.create(entry) : destination.appendToDump()) {
          copy(entry, out);
        }
      } else {
        throw damaged("it holds \"" + entry + "\", which is no file of a data directory");
      }
    }
    if (!unchecked.isEmpty() || !text().strip().equals(Long.toString(files))) {
      throw damaged("it lacks some of its files or checksums");
    }
    // The checksum of the whole comes last.
    read(() -> plain.transferTo(OutputStream.nullOutputStream()));
  }

  private Manifest readManifest() throws IOException {
    if (!read(this::beginsWithManifest)) {
      throw notABackup();
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    copy(ArchiveEntries.MANIFEST, text);
    try {
      String json = text.toString(UTF_8);
      Formats.require(
          name, Json.read(json, JsonNode.class).path("format").asText(), Manifest.FORMAT);
      return Json.read(json, Manifest.class);
    } catch (UncheckedIOException e) {
      throw damaged("its manifest cannot be read");
    }
  }

  private boolean beginsWithManifest() throws IOException {
    try {
      TarArchiveEntry first = tar.getNextEntry();
      return first != null
          && first.getName().equals(ArchiveEntries.MANIFEST)
          && first.getRealSize() < LARGEST_TEXT;
    } catch (IOException e) {
      if (String.valueOf(e.getMessage()).contains("Unknown frame")) {
        return false;
      }
      throw e;
    }
  }

  private String next() {
    TarArchiveEntry entry =
        read(() -> Optional.ofNullable(tar.getNextEntry()))
            .orElseThrow(() -> damaged("it ends too soon"));
    if (entry.getLinkFlag() != TarConstants.LF_NORMAL || entry.isSparse()) {
      throw damaged("its \"" + entry.getName() + "\" is not a plain file");
    }
    return entry.getName();
  }

  private void copy(String entry, OutputStream out) throws IOException {
    if (unchecked.size() == ArchiveEntries.FILES_A_LIST) {
      throw damaged("it lacks some of its checksums");
    }
    Hasher sha256 = Hashing.sha256().newHasher();
    for (int count; (count = read(() -> tar.read(buffer))) > 0; ) {
      sha256.putBytes(buffer, 0, count);
      out.write(buffer, 0, count);
    }
    unchecked.add(ArchiveEntries.checksumLine(sha256.hash(), entry));
    files++;
  }

  private void check(String list) {
    int at = 0;
    for (String line : unchecked) {
      if (!list.startsWith(line, at)) {
        throw damaged(line.substring(line.indexOf(' ')).strip() + " does not match its checksum");
      }
      at += line.length();
    }
    if (at < list.length()) {
      throw damaged("it lacks some of its files");
    }
    unchecked.clear();
  }

  private String text() {
    return new String(read(() -> tar.readNBytes(LARGEST_TEXT)), UTF_8);
  }

  private <T> T read(Read<T> read) {
    try {
      return read.get();
    } catch (IOException | IllegalArgumentException e) {
      throw damaged(String.valueOf(e.getMessage()));
    }
  }

  private CulvertException damaged(String how) {
    return new CulvertException(
        ErrorCode.INVALID_ARGUMENT,
        name + " is damaged or cut short: " + how,
        "Nothing was restored. Copy it again, or use another backup.");
  }

  private CulvertException notABackup() {
    return new CulvertException(
        ErrorCode.INVALID_ARGUMENT,
        name + " is not a backup of Culvert",
        "Give what culvert backup wrote. If that was encrypted, decrypt it into culvert restore -.");
  }
}
