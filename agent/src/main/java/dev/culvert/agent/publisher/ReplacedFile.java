package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;

/**
 * {@code replaced-N.jsonl}: what a replaced publisher had not sent, as an adapter would print it.
 */
final class ReplacedFile {
  private ReplacedFile() {}

  /** Writes the changes between two offsets. Empty if there are none. */
  static Optional<Path> write(Path directory, Spool spool, long from, long to) throws IOException {
    Path path;
    int number = 1;
    do {
      path = directory.resolve("replaced-" + number++ + ".jsonl");
    } while (Files.exists(path));
    // A deletion holds only its key's digest, so it is written as the row that it deletes.
    SpoolIndex lastRows = new SpoolIndex(directory.resolve("replaced-keys"));
    try (FileOutputStream file = new FileOutputStream(path.toFile());
        SpoolCursor cursor = new SpoolCursor(spool, spool.start())) {
      OutputStream out = new BufferedOutputStream(file);
      for (SpoolEntry entry; (entry = cursor.next(to)) != null; ) {
        boolean unsent = cursor.offset() > from && entry.kind().isPrinted();
        if (entry.kind().addsKey() && entry.row().length > 0) {
          lastRows.put(entry.key(), 0, cursor.offset() - entry.size(), 0);
          if (unsent) {
            out.write(entry.row());
            out.write('\n');
          }
        } else if (unsent && entry.kind().removesKey()) {
          out.write(
              ("{\"_deleted\":true," + fields(spool, lastRows, entry) + "\n").getBytes(UTF_8));
        }
      }
      out.flush();
      file.getFD().sync();
    }
    if (Files.size(path) == 0) {
      Files.delete(path);
      return Optional.empty();
    }
    return Optional.of(path);
  }

  /** What follows the opening brace of the deleted row. */
  private static String fields(Spool spool, SpoolIndex lastRows, SpoolEntry deletion)
      throws IOException {
    int slot = lastRows.find(deletion.key());
    if (slot == SpoolIndex.NONE) {
      String digest = HexFormat.of().formatHex(deletion.key().toBytes().toByteArray());
      return "\"_keyDigest\":\"" + digest + "\"}";
    }
    try (SpoolCursor cursor = new SpoolCursor(spool, lastRows.offset(slot))) {
      return new String(Objects.requireNonNull(cursor.next(Long.MAX_VALUE)).row(), UTF_8)
          .substring(1);
    }
  }
}
