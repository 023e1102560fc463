package dev.culvert.datasets.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.limits.Limits;
import dev.culvert.testing.Scratch;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WaitingQueriesTest {
  private static final int ROOM = 104;

  @AutoClose
  private final SqlProcesses processes =
      new SqlProcesses(Scratch.folder("sql"), Limits.of(Map.of("sql-seconds", 600L)));

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @Test
  void oneTooManyIsRefusedAtOnceAndTheRestHaveTheirTurn() throws Exception {
    CompletableFuture<String> answer = new CompletableFuture<>();
    CompletionService<String> ended = new ExecutorCompletionService<>(threads);
    for (int n = 0; n <= ROOM; n++) {
      ended.submit(() -> processes.forRequest(session -> answer.join()));
    }

    assertThatThrownBy(ended.take()::get).hasMessageContaining("100 queries are already waiting");

    answer.complete("done");
    for (int n = 0; n < ROOM; n++) {
      assertThat(ended.take().get()).isEqualTo("done");
    }
    assertThat(Confined.rows(processes, "SELECT 1 AS n")).hasSize(1);
  }
}
