package dev.culvert.packaging.mainjob;

import static dev.culvert.packaging.harness.Plant.assertCounts;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** A table behind an agent becomes a dataset and objects. The heaps are 512 MB and 64 MB. */
class MainJobTest {
  private static final Plant PLANT = Plant.behindAgent(Platform.shared(), PostgresServer.shared());

  private final Client cli = PLANT.cli();

  @AfterAll
  static void stop() {
    PLANT.close();
  }

  @Test
  void onlyWhatChangedMoves() throws IOException {
    PLANT.sql(
        "CREATE TABLE part AS SELECT n AS id, 'part ' || n AS name FROM generate_series(1, 500) n");
    JsonNode first = PLANT.load("parts", "SELECT * FROM part", "primaryKey", List.of("id"));
    assertCounts(first, 500, 0, 0);
    assertThat(Files.readString(PLANT.box().home().resolve("audit.jsonl")))
        .contains(first.path("rid").asText());
    cli.put(
        "object-types put --wait",
        """
        apiName: Part
        primaryKey: id
        properties: {id: {type: long}, name: {type: string}}
        datasources: [{type: dataset, dataset: parts, propertyMapping: {id: id, name: name}}]
        """);
    JsonNode untouched = cli.json("objects get Part 3");

    PLANT.sql(
        """
        UPDATE part SET name = '螺栓' WHERE id = 1;
        DELETE FROM part WHERE id = 2;
        INSERT INTO part VALUES (501, NULL), (502, '')
        """);
    JsonNode second = PLANT.execute("parts");
    assertCounts(second, 2, 1, 1);
    assertCounts(second.at("/downstream/0"), 2, 1, 1);
    assertThat(second.at("/downstream/0/rowsRead").asInt()).isLessThan(10);
    assertThat(cli.json("objects get Part 1").at("/properties/name").asText()).isEqualTo("螺栓");
    assertThat(cli.json("objects get Part 2").path("sourceVanished").asBoolean()).isTrue();
    assertThat(cli.json("objects get Part 3").path("version")).isEqualTo(untouched.path("version"));
    assertThat(cli.json("datasets transactions parts")).hasSize(2);
  }

  @Test
  void moreRowsThanTheHeapsHoldStreamThrough() {
    String wide = "SELECT n, repeat(n::text, 50) AS filler FROM generate_series(1, 2000000) n";
    assertCounts(PLANT.load("wide", wide), 2_000_000, 0, 0);
  }

  @Test
  void aBuildThatKill9InterruptsCommitsOnceAfterTheRestart() {
    PLANT.sql("CREATE TABLE pace AS SELECT 600 AS seconds");
    PLANT.define("slow", "SELECT n FROM generate_series(1, 9) n, pace, pg_sleep(seconds) AS held");
    String rid = cli.json("connectivity execute erp slow").path("rid").asText();
    await().atMost(Duration.ofMinutes(1)).until(() -> sleepers() == 1);

    PLANT.platform().daemon().kill();
    PLANT.sql("UPDATE pace SET seconds = 0");
    PLANT.platform().restart();
    assertCounts(cli.json("builds show --wait", rid), 9, 0, 0);
    assertThat(cli.json("datasets transactions slow")).hasSize(1);
    await().atMost(Duration.ofMinutes(1)).until(() -> sleepers() == 0);
  }

  @Test
  void thePasswordIsInNoFileOrReply() throws IOException {
    String secret = "telltale-7c1f";
    PLANT.server().sql("postgres", "CREATE ROLE other LOGIN PASSWORD '" + secret + "'");
    cli.put(
        "connectivity connection",
        "apiName: other\nurl: %s\nusername: other\negress: erp-route\ntls: off"
            .formatted(PLANT.server().url("127.0.0.1", PLANT.lan().port(), PLANT.database())));
    cli.with(secret).json("connectivity secret other Password");
    cli.put(
        "connectivity import other", "apiName: one\nimportMode: SNAPSHOT\nquery: SELECT 1 AS n");
    cli.json("connectivity execute other one --wait");

    assertThat(cli.json("connectivity list").toString() + cli.json("audit")).doesNotContain(secret);
    for (Path home : List.of(PLANT.platform().home(), PLANT.box().home().getParent())) {
      try (Stream<Path> files = Files.walk(home)) {
        assertThat(files.filter(Files::isRegularFile)).noneMatch(file -> holds(file, secret));
      }
    }
  }

  private static boolean holds(Path file, String text) {
    try {
      return Files.readString(file, ISO_8859_1).contains(text);
    } catch (NoSuchFileException gone) {
      return false;
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private static int sleepers() {
    return Integer.parseInt(
        PLANT.sql(
            "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND usename = '%s' AND datname = current_database()"
                .formatted(DatabaseServer.USER)));
  }
}
