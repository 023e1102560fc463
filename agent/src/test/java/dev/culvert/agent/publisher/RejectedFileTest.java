package dev.culvert.agent.publisher;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RejectedFileTest {
  @TempDir Path folder;

  private RejectedFile open() throws IOException {
    return new RejectedFile(folder, 2000, Clock.systemUTC());
  }

  @Test
  void noEntryRepeatsEvenAfterARestart() throws IOException {
    open().setAside(3, "it is not JSON", "警告 \"x\"");
    RejectedFile again = open();
    again.setAside(9, "it is not JSON", "警告 \"x\"");
    assertThat(again.count()).isEqualTo(1);
    assertThat(Files.readAllLines(again.path()))
        .singleElement()
        .asString()
        .contains("\"line\":3,\"reason\":\"it is not JSON\",\"text\":\"警告 \\\"x\\\"\"");
  }

  @Test
  void halfAnEntryIsDropped() throws IOException {
    open().setAside(1, "why", "a");
    Files.writeString(open().path(), "{\"time\":\"20", APPEND);
    open().setAside(2, "why", "b");
    assertThat(Files.readAllLines(open().path()))
        .hasSize(2)
        .allMatch(line -> line.matches("\\{[^{]*}"));
  }

  @Test
  void itIsRotated() throws IOException {
    RejectedFile file = open();
    for (int n = 0; n < 100; n++) {
      file.setAside(n, "why", "text " + n);
    }
    assertThat(folder.toFile().listFiles()).hasSize(2).allMatch(each -> each.length() <= 2000);
    assertThat(file.path()).content().contains("text 99");
  }
}
