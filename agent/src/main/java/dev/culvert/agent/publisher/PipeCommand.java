package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.agent.home.Home;
import dev.culvert.agent.home.RelayListFile;
import dev.culvert.agent.network.ProxyOptions;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.agent.network.WebProxy;
import dev.culvert.agent.output.Output;
import dev.culvert.proto.publishing.PublishKey;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.proto.wire.WireException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code culvert-agent pipe} and {@code culvert streams pipe}. */
@Command(
    name = "pipe",
    showEndOfOptionsDelimiterInUsageHelp = true,
    description = {
      "Publish the JSON that an adapter prints to a stream.",
      "An object is a new or changed row, an object with \"_deleted\": true a row that is gone, and"
          + " an array all the rows there are. Only differences are sent. With no adapter, it reads"
          + " stdin and exits once all is acknowledged."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ${COMMAND-FULL-NAME} --key-file mes.key --state mes --every 30s -- ./poll.sh",
      "  ${COMMAND-FULL-NAME} --key-file mes.key --state mes < rows.jsonl"
    })
public final class PipeCommand implements Callable<Integer> {
  private static final Duration DRAIN = Duration.ofSeconds(2);

  @Spec private CommandSpec spec;
  @Mixin private ProxyOptions proxy;

  @Option(
      names = "--key-file",
      required = true,
      paramLabel = "FILE",
      description = "File that holds the stream's publish key.")
  private Path keyFile = Path.of("");

  @Option(
      names = "--state",
      required = true,
      paramLabel = "DIR",
      description = "This publisher's own directory, for its spool and rejected.jsonl.")
  private Path stateDirectory = Path.of("");

  @Option(
      names = "--every",
      paramLabel = "DURATION",
      converter = Quantities.Interval.class,
      description = "Run the adapter again this long after it exits, such as 30s or 5m.")
  private @Nullable Duration every;

  @Option(
      names = "--spool-limit",
      paramLabel = "SIZE",
      converter = Quantities.Size.class,
      description = "Stop reading while this much is waiting to be sent. Default: 1GB.")
  private long spoolLimit = 1 << 30;

  @Parameters(paramLabel = "ADAPTER", description = "The program to run, and its arguments.")
  private List<String> command = new ArrayList<>();

  @Override
  public Integer call() {
    if (every != null && command.isEmpty()) {
      throw new ParameterException(spec.commandLine(), "--every needs an adapter, after --.");
    }
    PublishKey key = readKey();
    Optional<WebProxy> given = proxy.resolve(key.invitation().relay(), System.getenv());
    PublisherSettings settings = PublisherSettings.withSpoolLimit(spoolLimit);
    try (StateDirectory state = StateDirectory.open(stateDirectory, key.streamRid());
        Publisher publisher =
            new Publisher(key, platform(key.invitation(), given), state, settings)) {
      if (command.isEmpty()) {
        report(publisher.publish(System.in));
      } else {
        supervise(publisher, new Adapter(command, every));
      }
      return 0;
    } catch (IOException | UncheckedIOException e) {
      throw new WireException(
          "UNAVAILABLE",
          "Cannot keep the publisher's state in " + stateDirectory + " (" + e + ").",
          "Give --state a directory that this user may write, on a disk with room.",
          e);
    }
  }

  private PlatformLink platform(Invitation key, Optional<WebProxy> given) {
    return new RelayFailover(
            new RelayListFile(new Home(stateDirectory), key.relay(), key.authority()),
            address ->
                new RelayAccess(
                    address,
                    key.authority(),
                    given.or(() -> WebProxy.fromEnvironment(System.getenv(), address)),
                    Liveness.DEFAULT,
                    Clock.systemUTC()))
        .platform();
  }

  private PublishKey readKey() {
    try {
      return PublishKey.parse(new String(Files.readAllBytes(keyFile), UTF_8));
    } catch (IOException e) {
      throw new WireException(
          "INVALID_ARGUMENT",
          "Cannot read " + keyFile + " (" + e.getClass().getSimpleName() + ").",
          "Save the key from `culvert streams key create STREAM` as UTF-8, where this user can read it.",
          e);
    }
  }

  private static void supervise(Publisher publisher, Adapter adapter) throws IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> finish(publisher, adapter)));
    try {
      publisher.publish(adapter);
    } finally {
      adapter.stop();
    }
  }

  /** On SIGTERM, what the adapter has printed is still spooled, and sent if that is quick. */
  private static void finish(Publisher publisher, Adapter adapter) {
    adapter.stop();
    try {
      publisher.drain(DRAIN);
    } catch (CancellationException e) {
      LoggerFactory.getLogger(PipeCommand.class).debug("The publisher had already stopped.");
    }
  }

  private void report(Publisher.Summary summary) {
    String rows = summary.rows() == 1 ? "1 row" : summary.rows() + " rows";
    if (summary.replaced()) {
      throw new WireException(
          "CONFLICT",
          "Read " + rows + ", but another publisher replaced this one before all were sent.",
          "Pipe in again those that are still current. The log above says what was set aside.");
    }
    if (summary.setAside() > 0) {
      String values = summary.setAside() == 1 ? "1 value" : summary.setAside() + " values";
      throw new WireException(
          "INVALID_ARGUMENT",
          "Published " + rows + ", and set " + values + " aside.",
          summary.rejectedFile() + " gives the line and the reason for each.");
    }
    String result =
        summary.refusals()
            ? "The stream rejected some as past its limits; `culvert streams show` counts them."
            : "The stream is up to date.";
    Output.of(spec)
        .print(
            "Read " + rows + ". " + result,
            json -> json.writeNumberField("rowsRead", summary.rows()));
  }
}
