package dev.culvert.packaging.streams;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Kills the adapter, the publisher and the platform, and breaks the link, at moments drawn from a
 * seed. Then the changes that a subscriber gets must be the adapter's lines, one for one. For a
 * longer run: {@code -Dcrash.seed=N -Dcrash.rounds=N}.
 */
class CrashTest {
  private static final Path ADAPTER = Path.of("src/test/resources/streams/replay.py");
  private static final Pattern LINE_START = Pattern.compile("\\{\"at\":([0-9]+),");
  private static final int KEYS = 40;

  private enum Fault {
    KILL_ADAPTER,
    KILL_PUBLISHER,
    KILL_PUBLISHER_OFFLINE,
    CUT_LINK,
    CUT_LINK_MID_MESSAGE,
    KILL_RELAY_AND_SERVER
  }

  private final Random random = new Random(Long.getLong("crash.seed", 1));
  private final Platform platform = Platform.shared();
  private final Client cli = platform.newOntology();
  private final Pipe pipe = new Pipe(cli, "crashes", "id");
  private final Path script = Files.createFile(pipe.folder().resolve("script"));
  private final List<String> printed = new ArrayList<>();
  private final Map<Integer, String> rows = new HashMap<>();
  private Path progress;
  private Daemon publisher;

  CrashTest() throws IOException {}

  @Test
  void everyChangeTakesEffectOnceAndInOrder() throws Exception {
    String cursor = pipe.mirror("Row", "id", "at");
    startPublisher(0);
    try {
      for (Fault fault : faults()) {
        long before = Files.size(script);
        extendScript(500);
        long moment = before + random.nextInt((int) (Files.size(script) - before));
        publisher.awaitReady(() -> reached() > before);
        while (reached() < moment && publisher.process().isAlive()) {
          Thread.sleep(1);
        }
        inflict(fault);
      }
      publisher.awaitReady(() -> pipe.count("events") >= printed.size());
    } finally {
      publisher.close();
      platform.wan().heal();
    }
    assertThat(changesSince(cursor)).isEqualTo(printed);
    assertThat(pipe.export()).containsExactlyInAnyOrderElementsOf(rows.values());
    assertThat(pipe.count("events")).isEqualTo(printed.size());
  }

  private List<Fault> faults() {
    List<Fault> faults = new ArrayList<>();
    for (int round = 0; round < Integer.getInteger("crash.rounds", 1); round++) {
      faults.addAll(List.of(Fault.values()));
      faults.addAll(List.of(Fault.KILL_ADAPTER, Fault.KILL_PUBLISHER, Fault.CUT_LINK));
    }
    Collections.shuffle(faults, random);
    return faults;
  }

  /** Each row holds its place in the script. A deletion follows a row of another key. */
  private void extendScript(int count) throws IOException {
    long start = Files.size(script);
    StringBuilder lines = new StringBuilder();
    for (int n = 0; n < count; n++) {
      int id = random.nextInt(KEYS);
      long at = start + lines.length();
      rows.put(id, "{\"at\":" + at + ",\"id\":" + id + "}");
      lines.append(rows.get(id)).append('\n');
      printed.add(id + "=" + at);
      int gone = random.nextInt(5 * KEYS);
      if (gone != id && rows.remove(gone) != null) {
        lines.append("{\"id\":").append(gone).append(",\"_deleted\":true}\n");
        printed.add("-" + gone);
      }
    }
    Files.writeString(script, lines, APPEND);
  }

  private void inflict(Fault fault) throws Exception {
    switch (fault) {
      case KILL_ADAPTER ->
          publisher.process().descendants().forEach(ProcessHandle::destroyForcibly);
      case KILL_PUBLISHER -> killPublisher();
      case KILL_PUBLISHER_OFFLINE -> {
        platform.wan().stall();
        publisher.awaitReady(() -> reached() == Files.size(script));
        killPublisher();
        platform.wan().cut();
        platform.wan().heal();
      }
      case CUT_LINK -> platform.wan().cut();
      case CUT_LINK_MID_MESSAGE -> {
        int connections = platform.wan().connections();
        platform.wan().cutAfter(3000 + random.nextInt(4000));
        platform.wan().cut();
        extendScript(500);
        publisher.awaitReady(() -> platform.wan().connections() > connections + 1);
        platform.wan().heal();
      }
      case KILL_RELAY_AND_SERVER -> {
        platform.daemon().kill();
        platform.restart();
      }
    }
  }

  /**
   * Lines that are still in the pipe die with the publisher, so the adapter starts again at the
   * last row that reached the spool. The spool is also given the start of an entry, as by a torn
   * write.
   */
  private void killPublisher() throws IOException {
    publisher.kill();
    long lastSpooled = 0;
    try (Stream<Path> files = Files.list(pipe.state().resolve("spool"))) {
      List<Path> segments = files.sorted().toList();
      for (Path segment : segments) {
        String bytes = Files.readString(segment, ISO_8859_1);
        for (var row : LINE_START.matcher(bytes).results().toList()) {
          lastSpooled = Math.max(lastSpooled, Long.parseLong(row.group(1)));
        }
        if (segment.equals(segments.get(segments.size() - 1)) && bytes.length() > 48) {
          Files.writeString(segment, bytes.substring(0, random.nextInt(48)), ISO_8859_1, APPEND);
        }
      }
    }
    startPublisher(lastSpooled);
  }

  private void startPublisher(long from) throws IOException {
    progress = Files.createTempFile(pipe.folder(), "progress", "");
    Files.writeString(progress, String.valueOf(from));
    publisher = pipe.start("--every", "10ms", "--", "python3", ADAPTER, script, progress);
  }

  private long reached() throws IOException {
    return Long.parseLong(Files.readString(progress).strip());
  }

  private List<String> changesSince(String cursor) throws IOException {
    Path out = pipe.folder().resolve("changes");
    try (Daemon watch = cli.program("objects watch Row --from", cursor).start(out, pipe.log())) {
      watch.awaitReady(
          () ->
              Files.readAllLines(out).size() >= printed.size()
                  && Files.readString(out).endsWith("\n"));
    }
    return Files.readAllLines(out).stream().map(Client::parse).map(CrashTest::brief).toList();
  }

  private static String brief(JsonNode change) {
    String key = change.path("key").asText();
    return change.path("change").asText().equals("VANISHED")
        ? "-" + key
        : key + "=" + change.at("/after/at").asText();
  }
}
