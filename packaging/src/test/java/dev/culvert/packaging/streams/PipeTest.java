package dev.culvert.packaging.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The publisher as a process, through the relay, with no agent enrolled. */
class PipeTest {
  private final Platform platform = Platform.shared();
  private final Client cli = platform.newOntology();

  @AfterEach
  void heal() {
    platform.wan().heal();
  }

  @Test
  void outputAsWindowsAndScriptsProduceItLosesNoRow() throws Exception {
    Pipe pipe = new Pipe(cli, "messy", "plant, no");
    String output =
        """
        \uFEFF{"plant": "车间", "no": 1, "qty": 12345678901234567890.10}

        WARN reconnecting
        {
          "no": 1,
          "plant": "B",
          "note": "a\\u0000b"
        }
        {"no": 2}
        {"plant": "B", "no": 2}
        {"plant": "B", "no": 2.0, "_deleted": true}""";
    Outcome outcome = pipe.quick("--json").input(output.replace("\n", "\r\n")).run();

    assertThat(outcome.exit()).isEqualTo(1);
    assertThat(Client.parse(outcome.out()).at("/error/message").asText())
        .isEqualTo("Published 4 rows, and set 2 values aside.");
    assertThat(pipe.export())
        .containsExactly(
            "{\"no\":1,\"note\":\"a\\u0000b\",\"plant\":\"B\"}",
            "{\"no\":1,\"plant\":\"车间\",\"qty\":12345678901234567890.10}");
    assertThat(Files.readAllLines(pipe.state().resolve("rejected.jsonl")))
        .map(line -> Client.parse(line).path("line").asInt())
        .containsExactly(3, 9);
  }

  @Test
  void anAdapterThatDiesHalfWayThroughAnArrayDeletesNothingAndIsRunAgain() throws Exception {
    Pipe pipe = new Pipe(cli, "polled", "id");
    String adapter =
        """
        echo "$LC_ALL $1" >> "$0"
        case $(wc -l < "$0") in
          1) echo '[{"id": 1}, {"id": 2}]' ;;
          2) printf '[{"id": 1, "v": 2}, {"id"'; kill -9 $$ ;;
          *) trap 'echo "{\\"id\\": 4}"; exit' TERM; echo '{"id": 3}'; sleep 600 & wait ;;
        esac
        """;
    Path runs = pipe.folder().resolve("runs");
    Program program =
        Installed.culvert(
            "streams",
            pipe.arguments(),
            "--every",
            "10ms",
            "--",
            "sh",
            "-c",
            adapter,
            runs,
            "--json");
    try (Daemon publisher = program.start(pipe.log())) {
      publisher.awaitReady(() -> pipe.count("events") == 4);
      assertThat(pipe.export()).containsExactly("{\"id\":1,\"v\":2}", "{\"id\":2}", "{\"id\":3}");
      publisher.awaitReady(
          () -> pipe.show().at("/adapterFailure/reason").asText().contains("ten times"));
      assertThat(publisher.log()).contains("status 137");
    }
    assertThat(Files.readAllLines(runs)).hasSize(3).containsOnly("C --json");
    pipe.quick().run().succeeded();
    assertThat(pipe.export()).as("what it printed on SIGTERM").contains("{\"id\":4}");
  }

  @Test
  void twoPublishersCannotShareADirectoryAndTheLaterOneTakesAStream() throws Exception {
    Pipe pipe = new Pipe(cli, "contested", "id");
    try (Daemon first = pipe.start()) {
      Pipe.print(first, "{\"id\": 1, \"by\": \"first\"}\n");
      first.awaitReady(() -> pipe.count("events") == 1);
      Outcome sharing = pipe.quick().run();
      assertThat(sharing.exit()).isEqualTo(1);
      assertThat(sharing.err()).contains("Another publisher is using " + pipe.state());

      List<String> elsewhere = pipe.arguments();
      elsewhere.set(4, pipe.state() + "-2");
      Installed.agent(elsewhere).input("{\"id\": 1, \"by\": \"second\"}").run().succeeded();
      Pipe.print(first, "{\"id\": 1, \"by\": \"first again\"}\n");
      assertThat(first.process().waitFor()).isEqualTo(1);
      assertThat(first.log()).contains("superseded");
    }
    assertThat(pipe.export()).containsExactly("{\"by\":\"second\",\"id\":1}");
  }

  /** The kernel refuses a write past a file size limit as it does on a full disk, part-way. */
  @Test
  void aFullDiskHoldsTheAdapterBackAndLosesNothing() throws Exception {
    Pipe pipe = new Pipe(cli, "full", "id");
    Path input = pipe.folder().resolve("input");
    Files.writeString(
        input,
        IntStream.range(0, 30_000)
            .mapToObj(n -> "{\"id\":" + n % 10 + ",\"n\":" + n + "}\n")
            .collect(Collectors.joining()));
    platform.wan().refuse();
    Program limited =
        Program.of(
            "sh",
            "-c",
            "exec prlimit --fsize=500000: \"$@\" < \"$0\"",
            input,
            Installed.AGENT,
            pipe.arguments());
    try (Daemon publisher = limited.start(pipe.log())) {
      publisher.awaitReady(() -> publisher.log().contains("waiting for room"));
      platform.wan().heal();
      // The limit stays: the publisher makes room by dropping what the platform has taken.
      assertThat(publisher.process().waitFor()).as(publisher.log()).isZero();
    }
    assertThat(pipe.count("events")).isEqualTo(30_000);
    assertThat(pipe.export()).hasSize(10).allMatch(row -> row.contains("\"n\":2999"));
    try (Stream<Path> segments = Files.list(pipe.state().resolve("spool"))) {
      assertThat(segments).hasSize(1);
    }
  }

  @Test
  void wrongUsageSaysWhatIsWrong() throws Exception {
    Pipe pipe = new Pipe(cli, "usage", "id");
    assertThat(cli.attempt("streams", pipe.arguments(), "--every", "30s"))
        .returns(2, Outcome::exit)
        .matches(outcome -> outcome.err().contains("--every needs an adapter"));
    Files.writeString(pipe.folder().resolve("key"), "cvt_a-token");
    assertThat(cli.error("streams", pipe.arguments()).path("message").asText())
        .contains("not a publish key");
  }
}
