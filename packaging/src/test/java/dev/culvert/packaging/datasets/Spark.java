package dev.culvert.packaging.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Sets;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.SparkJvm;
import dev.culvert.store.json.Json;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** One session of Spark in a process of its own, whose answers are held against the exports. */
final class Spark implements AutoCloseable {
  private static final Map<String, String> TYPES =
      Map.of(
          "integer",
          "int",
          "long",
          "bigint",
          "timestamp",
          "timestamp_ntz",
          "timestamptz",
          "timestamp");

  /** Hundreds of tiny queries would spend their time on compiling and scheduling. */
  private static final List<String> FOR_TESTS =
      List.of(
          "-Xmx1g",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-Duser.timezone=America/New_York",
          "-Dspark.sql.datetime.java8API.enabled=true",
          "-Dspark.sql.codegen.wholeStage=false",
          "-Dspark.sql.codegen.factoryMode=NO_CODEGEN",
          "-Dspark.sql.adaptive.enabled=false",
          "-Dspark.sql.shuffle.partitions=1");

  private final Path replies = Scratch.folder("spark").resolve("replies");
  private final Daemon daemon;

  /** A setting is written {@code name=value}. */
  Spark(List<String> settings, Map<String, String> variables) throws IOException {
    List<String> flags = new ArrayList<>(FOR_TESTS);
    settings.forEach(setting -> flags.add("-D" + setting));
    daemon =
        new SparkJvm(List.of())
            .program(flags, "SparkQueries.java")
            .env(variables)
            .start(replies, replies.resolveSibling("log"));
  }

  JsonNode sql(String statement) {
    return answer(Map.of("sql", statement));
  }

  /** Why a statement that must fail did. */
  String refusal(String statement) {
    JsonNode reply = ask(Map.of("sql", statement));
    assertThat(reply.has("error")).as("%s: %s", statement, reply).isTrue();
    return reply.path("error").asText();
  }

  /** Holds the latest transaction, by its location and in a catalog, against its export. */
  void assertReads(Client cli, String catalog, String dataset) {
    JsonNode shown = cli.json("datasets show", dataset);
    String table = "%s.`%s`.`%s`".formatted(catalog, cli.ontology(), dataset);
    List<JsonNode> exported = export(cli, dataset);
    for (JsonNode read : List.of(at(shown), sql("SELECT * FROM " + table))) {
      assertThat(
              read.path("columns")
                  .valueStream()
                  .map(it -> it.get(0).asText() + " " + it.get(1).asText()))
          .containsExactlyElementsOf(
              shown.path("columns").valueStream().map(Spark::inSpark).toList());
      assertSameRows(dataset, read, exported);
    }
  }

  /** Holds every transaction that is kept against its export. */
  void assertReadsHistory(Client cli, String dataset) {
    for (JsonNode transaction : cli.json("datasets transactions", dataset)) {
      assertSameRows(
          dataset + " at " + transaction.path("sequence"),
          at(transaction),
          export(cli, dataset, "--transaction", transaction.path("rid").asText()));
    }
  }

  /**
   * The filters and aggregates that give another answer when pushed down than over all the rows.
   */
  List<String> wrongWhenPushedDown(Client cli, String dataset, int valuesPerColumn) {
    String location = cli.json("datasets show", dataset).path("metadataLocation").asText();
    JsonNode reply = answer(Map.of("location", location, "probe", valuesPerColumn));
    assertThat(reply.path("asked").asInt()).isGreaterThan(valuesPerColumn);
    return reply.path("wrong").valueStream().map(JsonNode::asText).toList();
  }

  private JsonNode at(JsonNode version) {
    return answer(Map.of("location", version.path("metadataLocation").asText()));
  }

  private static String inSpark(JsonNode column) {
    String type = column.path("type").asText();
    return column.path("name").asText() + " " + TYPES.getOrDefault(type, type);
  }

  private static void assertSameRows(String what, JsonNode read, List<JsonNode> exported) {
    JsonNode columns = read.path("columns");
    assertThat(exported).as(what).allMatch(row -> row.size() == columns.size());
    Map<List<Object>, Long> ours = tally(exported.stream(), columns);
    Map<List<Object>, Long> theirs = tally(read.path("rows").valueStream(), columns);
    assertThat(Sets.symmetricDifference(ours.entrySet(), theirs.entrySet()).stream().limit(3))
        .as("%s: rows, with their counts, that only the export or only Spark has", what)
        .isEmpty();
  }

  /** Reads numbers as doubles, since a decimal has no negative zero. */
  private static List<JsonNode> export(Client cli, Object... arguments) {
    String lines = cli.attempt("datasets export", arguments).succeeded();
    try {
      return new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(lines).readAll();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<List<Object>, Long> tally(Stream<JsonNode> rows, JsonNode columns) {
    return rows.map(
            row -> {
              List<Object> values = new ArrayList<>();
              for (JsonNode column : columns) {
                JsonNode cell =
                    row.isArray() ? row.get(values.size()) : row.get(column.get(0).asText());
                values.add(cell.isNull() ? null : value(column.get(1).asText(), cell.asText()));
              }
              return values;
            })
        .collect(groupingBy(Function.identity(), counting()));
  }

  /** Spark has no infinite times, and shows the ends of the range that stand for them. */
  private static Object value(String type, String text) {
    int infinity = text.equals("infinity") ? 1 : text.equals("-infinity") ? -1 : 0;
    Instant end = Instant.EPOCH.plus(infinity * Long.MAX_VALUE, ChronoUnit.MICROS);
    return switch (type) {
      case "float" -> Float.valueOf(text);
      case "double" -> Double.valueOf(text);
      case "date" ->
          infinity == 0
              ? LocalDate.parse(text)
              : LocalDate.ofEpochDay(infinity * Integer.MAX_VALUE);
      case "timestamp_ntz" ->
          infinity == 0 ? LocalDateTime.parse(text).toInstant(ZoneOffset.UTC) : end;
      case "timestamp" -> infinity == 0 ? Instant.parse(text) : end;
      default -> text;
    };
  }

  private JsonNode answer(Map<String, Object> request) {
    JsonNode reply = ask(request);
    assertThat(reply.has("error"))
        .withFailMessage(() -> request + ": " + reply.path("error").asText())
        .isFalse();
    return reply;
  }

  private JsonNode ask(Map<String, Object> request) {
    try (RandomAccessFile file = new RandomAccessFile(replies.toFile(), "r")) {
      long start = Files.size(replies);
      OutputStream in = daemon.process().getOutputStream();
      in.write((Json.write(request) + "\n").getBytes(UTF_8));
      in.flush();
      await()
          .atMost(Duration.ofMinutes(10))
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(10))
          .until(
              () -> {
                assertThat(daemon.process().isAlive()).withFailMessage(daemon::log).isTrue();
                long end = file.length();
                file.seek(Math.max(start, end - 1));
                return file.read() == '\n';
              });
      byte[] reply = new byte[(int) (file.length() - start)];
      file.seek(start);
      file.readFully(reply);
      return Client.parse(new String(reply, UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    daemon.close();
  }
}
