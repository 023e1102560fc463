package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdapterTest {
  @Test
  void theBackOffStartsOverAfterALongRun() {
    assertThat(Adapter.failuresAfter(7, Duration.ofSeconds(59))).isEqualTo(8);
    assertThat(Adapter.failuresAfter(7, Duration.ofMinutes(1))).isEqualTo(1);
  }

  @Test
  void itIsRunAgainHoweverItEndsAndItsArgumentsStayText() throws IOException {
    List<String> command = List.of("sh", "-c", "cat; echo \"$0\"; kill -9 $$", "a b; $HOME");
    Adapter adapter = new Adapter(command, Duration.ofMillis(1));
    List<String> runs = new ArrayList<>();
    adapter.supervise(
        output -> {
          runs.add(new String(output.readAllBytes(), UTF_8));
          if (runs.size() == 3) {
            adapter.stop();
          }
        });
    assertThat(runs).hasSize(3).containsOnly("a b; $HOME\n");
  }

  @Test
  void stoppingEndsItsChildrenToo() throws IOException {
    Adapter adapter = new Adapter(List.of("sh", "-c", "sleep 600 & echo $!; wait"), null);
    List<Path> children = new ArrayList<>();
    adapter.supervise(
        output -> {
          String pid = new BufferedReader(new InputStreamReader(output, UTF_8)).readLine();
          children.add(Path.of("/proc", pid, "exe"));
          adapter.stop();
        });
    await().until(() -> !Files.exists(children.get(0)));
  }

  @Test
  void aProgramThatIsNotThereIsAnErrorAtOnce() {
    assertThatThrownBy(() -> new Adapter(List.of("/no/such/adapter"), null).supervise(output -> {}))
        .hasMessageContaining("Cannot start the adapter /no/such/adapter");
  }

  @Test
  void intervalsAndSizesNeedAUnit() {
    assertThat(new Quantities.Interval().convert("1.5M")).hasSeconds(90);
    assertThat(new Quantities.Size().convert("2 GB")).isEqualTo(2L << 30);
    for (String text : List.of("30", "0s", "-1s", "5 minutes")) {
      assertThatThrownBy(() -> new Quantities.Interval().convert(text)).hasMessageContaining("30s");
    }
  }
}
