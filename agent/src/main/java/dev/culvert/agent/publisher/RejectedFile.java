package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import com.google.common.hash.Hashing;
import dev.culvert.agent.output.Output;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * {@code rejected.jsonl}: what the adapter printed that is no row. The same text for the same
 * reason is entered once, since a polling adapter prints it again and again.
 */
final class RejectedFile implements OutputReader.Rejects {
  private static final Logger LOG = LoggerFactory.getLogger(RejectedFile.class);
  private static final Pattern ENTRY_ID = Pattern.compile("\"id\":\"([0-9a-f]{16})\"}\n");
  private static final int LOGGED_ENTRIES = 100;

  private final Path file;
  private final long rotateAt;
  private final Clock clock;
  private final Set<String> entered = new HashSet<>();
  private long count;
  private int logged;

  RejectedFile(Path directory, long rotateAt, Clock clock) throws IOException {
    this.file = directory.resolve("rejected.jsonl");
    this.rotateAt = rotateAt;
    this.clock = clock;
    if (Files.exists(file)) {
      ENTRY_ID
          .matcher(Files.readString(file, ISO_8859_1))
          .results()
          .forEach(id -> entered.add(id.group(1)));
    }
  }

  Path path() {
    return file;
  }

  /** How many values were set aside since the start, repeated ones included. */
  long count() {
    return count;
  }

  @Override
  public void setAside(long line, String reason, String text) {
    count++;
    String id = Hashing.sha256().hashString(reason + text, UTF_8).toString().substring(0, 16);
    if (entered.contains(id)) {
      return;
    }
    String entry =
        Output.toJson(
            json -> {
              json.writeStringField("time", clock.instant().toString());
              json.writeNumberField("line", line);
              json.writeStringField("reason", reason);
              json.writeStringField("text", text);
              json.writeStringField("id", id);
            });
    try {
      append((entry + "\n").getBytes(UTF_8));
      entered.add(id);
      if (logged++ < LOGGED_ENTRIES) {
        LOG.warn("Line {} is set aside in {}, because {}.", line, file, reason);
      }
    } catch (IOException e) {
      LOG.error("Cannot write {} ({}), which should have had: {}", file, e.getMessage(), entry);
    }
  }

  private void append(byte[] entry) throws IOException {
    if (Files.exists(file) && Files.size(file) + entry.length > rotateAt) {
      Files.move(file, file.resolveSibling("rejected.1.jsonl"), REPLACE_EXISTING);
      entered.clear();
    }
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      // A crash or a full disk may have left half an entry.
      long end = out.length();
      for (; end > 0; end--) {
        out.seek(end - 1);
        if (out.read() == '\n') {
          break;
        }
      }
      out.setLength(end);
      out.seek(end);
      out.write(entry);
    }
  }
}
