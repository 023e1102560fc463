package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.temporal.ChronoUnit.MICROS;

import dev.culvert.agent.home.Home;
import dev.culvert.proto.v1.PublishWelcome;
import dev.culvert.proto.v1.SpoolPosition;
import dev.culvert.proto.wire.WireException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The file {@code runs}: when this directory last held the stream, and its runs since then. Any
 * other run that has connected meanwhile has replaced it. Of the site's clock only the time that
 * has passed is used, so it need not agree with the platform's.
 */
final class RunsFile {
  private static final String FILE = "runs";
  private static final Pattern HELD = Pattern.compile("(?m)^held (\\d{1,18})\n");
  private static final Pattern RUN = Pattern.compile("(?m)^run (\\p{XDigit}{16}) (\\d{1,18})\n");
  private static final int MAX_RUNS = 1000;

  /** What a welcome's way here may have taken, in microseconds. */
  private static final long TRANSIT = 1_000_000;

  private final Path directory;
  private final Clock clock;
  private final Run current;
  private final List<Run> runs = new ArrayList<>();

  /** By the platform's clock; 0 if it never has, or that is not known. */
  private long heldAt;

  private record Run(long id, long startedAt) {}

  /** Enters the run, before the platform can hear of it. */
  RunsFile(Path directory, long run, Clock clock) throws IOException {
    this.directory = directory;
    this.clock = clock;
    Path file = directory.resolve(FILE);
    String text = Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
    Matcher held = HELD.matcher(text);
    heldAt = held.find() ? Long.parseLong(held.group(1)) : 0;
    RUN.matcher(text)
        .results()
        .map(
            each ->
                new Run(Long.parseUnsignedLong(each.group(1), 16), Long.parseLong(each.group(2))))
        .forEach(runs::add);
    if (runs.size() >= MAX_RUNS) {
      runs.remove(MAX_RUNS / 2);
    }
    current = new Run(run, now());
    runs.add(current);
    save();
  }

  List<Long> ids() {
    return runs.stream().map(Run::id).toList();
  }

  /**
   * Whether another publisher has had the stream since this directory last did, or, if it never
   * did, since its first start.
   *
   * @param checkpoint past all the entries that the platform has stored
   */
  boolean wasReplaced(PublishWelcome welcome, SpoolPosition platform, Checkpoint checkpoint) {
    boolean writtenByAnother =
        !platform.equals(checkpoint.platform()) && welcome.getVersion() > checkpoint.version();
    if (heldAt == 0 && checkpoint.version() > 0) {
      // The file was lost, so only the spool tells which runs were this directory's.
      return writtenByAnother && platform.getRun() != checkpoint.platform().getRun();
    }
    long since = heldAt > 0 ? heldAt : startOf(runs.get(0), welcome) + TRANSIT;
    // A run that wrote after its successor here had started is on the box that this is an image of.
    int writer = ids().indexOf(platform.getRun());
    boolean outlived =
        writtenByAnother
            && writer >= 0
            && writer < runs.size() - 1
            && welcome.getStoredAt() > startOf(runs.get(writer + 1), welcome) + TRANSIT;
    return welcome.getTakenAt() > since || outlived;
  }

  /** Whether all that this run has read is newer than what any other has done to the stream. */
  boolean isNewest(PublishWelcome welcome) {
    return startOf(current, welcome) > Math.max(welcome.getTakenAt(), welcome.getStoredAt());
  }

  void noteHeld(PublishWelcome welcome) throws IOException {
    heldAt = welcome.getNow();
    runs.retainAll(List.of(current));
    save();
  }

  /** By the platform's clock, which a 0.1.0 platform gives as 0. */
  private long startOf(Run run, PublishWelcome welcome) {
    return Math.max(0, welcome.getNow() - (now() - run.startedAt()));
  }

  private long now() {
    return MICROS.between(Instant.EPOCH, clock.instant());
  }

  private void save() throws IOException {
    String lines =
        runs.stream()
            .map(run -> "run %016x %s\n".formatted(run.id(), run.startedAt()))
            .collect(Collectors.joining());
    try {
      new Home(directory).write(FILE, "held " + heldAt + "\n" + lines);
    } catch (WireException diskIsFull) {
      // A list that lacks this run would make the next one take it for another publisher.
      Files.deleteIfExists(directory.resolve(FILE));
    }
  }
}
