package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.proto.publishing.PublishKey;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A state directory, and publishers on it. Output is written "1=2" for {"id":1,"v":2}. */
final class TestSite {
  private static final Duration QUICK = Duration.ofMillis(50);

  final Path state = Scratch.folder("site").resolve("state");
  long spoolLimit = 1 << 30;
  long segmentBytes = 1 << 20;
  PublishKey key;

  /** While set, new connections fail. */
  volatile boolean cutOff;

  private final TestStream stream;

  TestSite(TestStream stream) {
    this.stream = stream;
    this.key = stream.key;
  }

  /** "-1" deletes the key 1, and brackets and commas stay. */
  static byte[] json(String... lines) {
    return (String.join("\n", lines) + "\n")
        .replaceAll("-(\\d+)", "{\"id\":$1,\"_deleted\":true}")
        .replaceAll("(\\d+)=(\\d+)", "{\"id\":$1,\"v\":$2}")
        .getBytes(UTF_8);
  }

  /** Runs a publisher to its end. */
  Publisher.Summary publish(String... lines) throws Exception {
    try (Running publisher = new Running(new ByteArrayInputStream(json(lines)))) {
      return publisher.outcome.get(2, TimeUnit.MINUTES);
    }
  }

  /** Runs a publisher that spools the lines but never reaches the platform. */
  void spoolOffline(String... lines) throws Exception {
    cutOff = true;
    try (Running publisher = new Running(new ByteArrayInputStream(json(lines)))) {
      publisher.readAll.get(2, TimeUnit.MINUTES);
    }
    cutOff = false;
  }

  Running start() throws IOException {
    Pipe pipe = Pipe.open();
    Running running = new Running(Channels.newInputStream(pipe.source()));
    running.stdin = pipe.sink();
    return running;
  }

  /** Another directory that holds what this one does now. */
  TestSite copy() {
    TestSite copy = new TestSite(stream);
    Program.of("cp", "-R", state, copy.state).run().succeeded();
    return copy;
  }

  List<Path> segments() throws IOException {
    try (Stream<Path> files = Files.list(state.resolve("spool"))) {
      return files.sorted().toList();
    }
  }

  long spoolBytes() throws IOException {
    return segments().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  final class Running implements AutoCloseable {
    final CompletableFuture<Publisher.Summary> outcome;
    final CompletableFuture<Void> readAll = new CompletableFuture<>();
    private final StateDirectory directory = StateDirectory.open(state, key.streamRid());
    private final Publisher publisher;
    private Pipe.SinkChannel stdin;

    private Running(InputStream input) throws IOException {
      Settings settings =
          new Settings(spoolLimit, segmentBytes, QUICK, QUICK, Duration.ofMinutes(1));
      publisher = new Publisher(key, stream.platform(() -> cutOff), directory, settings);
      outcome = CompletableFuture.supplyAsync(() -> run(input), task -> new Thread(task).start());
    }

    private Publisher.Summary run(InputStream input) {
      try {
        return publisher.publish(
            () -> {
              publisher.read(input);
              readAll.complete(null);
            });
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void print(String... lines) {
      try {
        stdin.write(ByteBuffer.wrap(json(lines)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void finish() throws Exception {
      stdin.close();
      outcome.get(2, TimeUnit.MINUTES);
    }

    @Override
    public void close() throws IOException {
      try (directory) {
        publisher.close();
      }
      if (stdin != null) {
        stdin.close();
      }
    }
  }
}
