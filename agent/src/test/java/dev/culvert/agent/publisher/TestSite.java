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
import java.time.Clock;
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
  Duration grace = Duration.ofHours(1);
  Clock clock = Clock.systemUTC();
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
    try (Running publisher = reading(new ByteArrayInputStream(json(lines)))) {
      return publisher.outcome.get(2, TimeUnit.MINUTES);
    }
  }

  /** Runs a publisher that spools the lines but never reaches the platform. */
  void spoolOffline(String... lines) throws Exception {
    cutOff = true;
    try (Running publisher = reading(new ByteArrayInputStream(json(lines)))) {
      PublisherTest.await().until(publisher.publisher::hasReadAll);
    }
    cutOff = false;
  }

  Running start() throws IOException {
    Pipe pipe = Pipe.open();
    Running running = reading(Channels.newInputStream(pipe.source()));
    running.stdin = pipe.sink();
    return running;
  }

  /** Runs a shell script as the adapter. It can keep files beside the state directory. */
  Running supervise(Duration every, String script) throws IOException {
    String text = new String(json(script), UTF_8);
    Adapter adapter =
        new Adapter(List.of("sh", "-c", "cd " + state.getParent() + "; " + text), every);
    Running running = new Running(publisher -> publisher.publish(adapter));
    running.adapter = adapter;
    return running;
  }

  private Running reading(InputStream input) throws IOException {
    return new Running(publisher -> publisher.publish(input));
  }

  /** The lines of what it set aside on finding that it was replaced. */
  List<String> setAside() throws IOException {
    return Files.readAllLines(state.resolve("replaced-1.jsonl"));
  }

  private interface Job {
    Publisher.Summary run(Publisher publisher) throws IOException;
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
    private final StateDirectory directory = StateDirectory.open(state, key.streamRid());
    private final Publisher publisher;
    private Pipe.SinkChannel stdin;
    private Adapter adapter;

    private Running(Job job) throws IOException {
      PublisherSettings settings =
          new PublisherSettings(
              spoolLimit, segmentBytes, QUICK, QUICK, Duration.ofMinutes(1), grace, clock);
      publisher = new Publisher(key, stream.platform(() -> cutOff), directory, settings);
      outcome = CompletableFuture.supplyAsync(() -> run(job), task -> new Thread(task).start());
    }

    private Publisher.Summary run(Job job) {
      try {
        return job.run(publisher);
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
      if (adapter != null) {
        adapter.stop();
        publisher.drain(Duration.ofMinutes(1));
      }
      try (directory) {
        publisher.close();
      }
      if (stdin != null) {
        stdin.close();
      }
    }
  }
}
