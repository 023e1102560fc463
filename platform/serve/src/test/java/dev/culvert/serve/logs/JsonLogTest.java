package dev.culvert.serve.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import ch.qos.logback.classic.Logger;
import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.store.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

class JsonLogTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final Logger log = (Logger) LoggerFactory.getLogger(JsonLogTest.class);

  @BeforeEach
  void logAsJson() {
    JsonLog json = new JsonLog(new PrintStream(out), "worker");
    json.setContext(log.getLoggerContext());
    json.start();
    log.setAdditive(false);
    log.addAppender(json);
  }

  @AfterEach
  void stop() {
    log.detachAndStopAllAppenders();
  }

  @Test
  void anyTextStaysOnItsLine() {
    try (MDC.MDCCloseable build = MDC.putCloseable("build", "ri.build.1")) {
      log.info("{}", "工单 \"a\"\r\n{\"level\":\"ERROR\"}");
    }
    new PrintStream(new PrintedLines(log), true, UTF_8).print("a library's\nwarning\n");
    assertThat(lines())
        .map(line -> line.path("message").asText())
        .containsExactly("工单 \"a\"\r\n{\"level\":\"ERROR\"}", "a library's", "warning");
    assertThat(lines())
        .map(line -> line.path("build").asText())
        .containsExactly("ri.build.1", "", "");
    assertThat(Instant.parse(lines().get(0).path("time").asText())).isAfter(Instant.EPOCH);
  }

  @Test
  void aTraceLeavesOutTheValueThatWasFailedOn() throws SQLException {
    try (var duck = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duck.createStatement()) {
      for (Throwable fault :
          List.of(
              catchThrowable(() -> Long.parseLong("hunter2")),
              catchThrowable(() -> LocalDate.parse("it's hunter2")),
              catchThrowable(() -> Json.read("hunter2", JsonNode.class)),
              catchThrowable(() -> statement.execute("SELECT CAST('hunter2' AS int)")))) {
        assertThat(fault).hasMessageContaining("hunter2");
        log.error("a fault", new IllegalStateException(fault));
      }
    }
    assertThat(lines())
        .hasSize(4)
        .allSatisfy(
            line ->
                assertThat(line.path("exception").asText())
                    .contains("Caused by", "JsonLogTest")
                    .doesNotContain("hunter2"));
  }

  private List<JsonNode> lines() {
    return out.toString(UTF_8).lines().map(line -> Json.read(line, JsonNode.class)).toList();
  }
}
