package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.primitives.Bytes;
import dev.culvert.fuzz.Target;
import dev.culvert.proto.publishing.BadRowException;
import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import dev.culvert.proto.publishing.RowParser;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A publisher's state is written, damaged as the input says, and opened again. No row is altered or
 * made up, none that is intact is lost, and the publisher either stands where it once stood or
 * knows that it must compare with the platform.
 *
 * <p>The input is a count, a byte for each of so many changes, then four bytes for each damage.
 */
public final class SpoolTarget implements Target {
  private static final int SEGMENT_BYTES = 256;
  private static final String STREAM = "ri.stream.1";

  private final Path folder = Scratch.folder("spool");
  private final RowParser parser = new RowParser(List.of("id"));

  /** An entry as it was written, where it is, and the keys' hashes once it is applied. */
  private record Written(String bytes, Path file, int at, Map<KeyId, Long> after) {}

  @Override
  public void check(byte[] input) throws IOException, BadRowException {
    if (input.length == 0) {
      return;
    }
    MoreFiles.deleteDirectoryContents(folder);
    int end = Math.min(input.length, 1 + (input[0] & 15));
    List<Written> written = write(Arrays.copyOfRange(input, 1, end));
    for (int at = end; at + 4 <= Math.min(input.length, end + 32); at += 4) {
      damage(ByteBuffer.wrap(input, at, 4));
    }
    List<String> intact = new ArrayList<>();
    for (Written entry : written) {
      if (Files.exists(entry.file())
          && hex(Files.readAllBytes(entry.file())).startsWith(entry.bytes(), 2 * entry.at())) {
        intact.add(entry.bytes());
      }
    }

    try (StateDirectory state = StateDirectory.open(folder, STREAM);
        Spool spool = new Spool(folder.resolve("spool"), SEGMENT_BYTES)) {
      SpoolIndex index = new LocalStream(state, spool, new Signal(), 2).index();
      List<String> read = entries(spool);
      List<String> all = written.stream().map(Written::bytes).toList();
      assertThat(read).containsAll(intact).isEqualTo(all.stream().filter(read::contains).toList());

      if (!state.checkpoint().mustCompare()) {
        Map<KeyId, Long> held = new HashMap<>();
        for (int slot = index.slotFrom(0); slot >= 0; slot = index.slotFrom(slot + 1)) {
          held.put(index.key(slot), index.hash(slot));
        }
        int last = read.isEmpty() ? -1 : all.indexOf(read.get(read.size() - 1));
        assertThat(held).isEqualTo(last < 0 ? Map.of() : written.get(last).after());
      }
    }
  }

  /**
   * A change's low bits choose its key, and its high ones whether it deletes, writes or is sent.
   */
  private List<Written> write(byte[] changes) throws IOException, BadRowException {
    List<Written> written = new ArrayList<>();
    Map<KeyId, Long> held = new HashMap<>();
    try (StateDirectory state = StateDirectory.open(folder, STREAM);
        Spool spool = new Spool(folder.resolve("spool"), SEGMENT_BYTES)) {
      LocalStream local = new LocalStream(state, spool, new Signal(), 1);
      for (byte change : changes) {
        String json = "{\"id\":%s,\"n\":%s}".formatted(change & 7, written.size());
        Row row = parser.parse(ByteBuffer.wrap(json.getBytes(UTF_8)));
        SpoolEntry.Kind kind = (change & 16) == 0 ? SpoolEntry.Kind.PUT : SpoolEntry.Kind.DELETE;
        long offset = spool.end();
        local.record(kind, row.id(), row.hash(), row.json());
        local.write();
        held.compute(row.id(), (key, old) -> kind.addsKey() ? row.hash() : null);
        if ((change & 32) != 0) {
          state.save(state.checkpoint().settledAt(spool.end()));
        }
        SpoolEntry entry =
            new SpoolEntry(kind, 1, local.index().digest(), row.id(), row.hash(), row.json());
        long segment = spool.segmentStart(offset);
        written.add(
            new Written(
                hex(entry), spool.file(segment), (int) (offset - segment), Map.copyOf(held)));
      }
    }
    return written;
  }

  private void damage(ByteBuffer how) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(folder)) {
      files =
          all.filter(file -> file.toFile().isFile() && file.toFile().length() > 0)
              .sorted()
              .toList();
    }
    if (files.isEmpty()) {
      return;
    }
    int choice = how.get() & 0xFF;
    Path file = files.get(choice / 8 % files.size());
    byte[] bytes = Files.readAllBytes(file);
    int at = (how.getShort() & 0xFFFF) % bytes.length;
    byte value = how.get();
    int end = Math.min(bytes.length, at + (value & 0xFF));
    switch (choice % 8) {
      case 0 -> bytes = Arrays.copyOf(bytes, at);
      case 1 -> Arrays.fill(bytes, at, end, (byte) 0);
      case 2 -> bytes = Bytes.concat(bytes, new byte[value & 0xFF]);
      case 3 -> bytes = null;
      default -> bytes[at] = value;
    }
    if (bytes == null) {
      Files.delete(file);
    } else {
      Files.write(file, bytes);
    }
  }

  private static List<String> entries(Spool spool) throws IOException {
    List<String> entries = new ArrayList<>();
    try (SpoolCursor cursor = new SpoolCursor(spool, spool.start())) {
      for (SpoolEntry entry; (entry = cursor.next(Long.MAX_VALUE)) != null; ) {
        entries.add(hex(entry));
      }
    }
    return entries;
  }

  private static String hex(SpoolEntry entry) {
    ByteBuffer bytes = ByteBuffer.allocate(entry.size());
    entry.write(bytes);
    return hex(bytes.array());
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }

  @Override
  public List<byte[]> seeds() {
    return Stream.of(
            "09" + "010203112104051206",
            "09" + "010203112104051206" + "0c005007" + "18003000",
            "0a" + "01022301041525010203" + "13000000" + "04001001" + "09000940" + "1a000064")
        .map(HexFormat.of()::parseHex)
        .toList();
  }
}
