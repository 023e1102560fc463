package dev.culvert.packaging.transforms;

import static dev.culvert.packaging.transforms.Transforming.transform;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.limits.Tries;
import dev.culvert.store.limits.Limit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class RunawayTest {
  private static final Map<String, Object> ENDLESS =
      transform("endless", "SELECT sleep_ms(3600000) AS n", null);

  @Test
  @Tries({Limit.SQL_ROWS, Limit.SQL_REPLY_BYTES})
  void aRunawayEndsOnCancelAtItsLimitAndWithThePlatform() {
    try (Platform platform =
        Platform.start("--limit", "sql-rows=2", "--limit", "sql-reply-bytes=100")) {
      Client cli = platform.newOntology();
      cli.put("transforms put", ENDLESS);
      cli.put("transforms put", transform("quick", "SELECT 1 AS n", null));
      String rid = startEndless(cli);
      assertThat(cli.json("transforms build quick --wait").path("rowsAdded").asInt()).isEqualTo(1);
      cli.json("builds cancel", rid);
      assertThat(cli.error("builds show --wait", rid).path("code").asText()).isEqualTo("CANCELLED");

      assertThat(cli.json("sql", "FROM range(2)").path("rows")).hasSize(2);
      assertThat(cli.error("sql", "FROM range(3)").path("message").asText()).contains("sql-rows");
      assertThat(cli.error("sql", "SELECT repeat('x', 100)").path("message").asText())
          .contains("sql-reply-bytes");

      String again = startEndless(cli);
      // One that is killed from outside is no fault of the SQL's, so the build tries again.
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                sqlProcesses(platform).forEach(ProcessHandle::destroyForcibly);
                return cli.json("builds show", again).path("progress").toString().contains("retry");
              });
      await().atMost(Duration.ofMinutes(1)).until(() -> !sqlProcesses(platform).isEmpty());
      platform.daemon().kill();
      await().atMost(Duration.ofMinutes(1)).until(() -> sqlProcesses(platform).isEmpty());
      platform.restart();
    }
  }

  @Test
  @Tries(Limit.TRANSFORM_SECONDS)
  void aBuildEndsAtItsTimeLimit() {
    try (Platform platform = Platform.start("--limit", "transform-seconds=1")) {
      Client cli = platform.newOntology();
      cli.put("transforms put", ENDLESS);
      JsonNode error = cli.error("transforms build endless --wait");
      assertThat(error.path("code").asText()).isEqualTo("LIMIT_EXCEEDED");
      assertThat(error.path("message").asText()).contains("transform-seconds");
      assertThat(cli.json("datasets transactions endless")).isEmpty();
    }
  }

  private static String startEndless(Client cli) {
    String rid = cli.json("transforms build endless").path("rid").asText();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> cli.json("builds show", rid).path("progress").toString().contains("compute"));
    return rid;
  }

  private static List<ProcessHandle> sqlProcesses(Platform platform) {
    return ProcessHandle.allProcesses()
        .filter(
            process ->
                process
                    .info()
                    .commandLine()
                    .orElse("")
                    .contains("-Djava.io.tmpdir=" + platform.data()))
        .toList();
  }
}
