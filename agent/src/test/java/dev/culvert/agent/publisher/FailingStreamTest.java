package dev.culvert.agent.publisher;

import static dev.culvert.agent.publisher.PublisherTest.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.streams.StreamActivity.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An adapter that fails deletes nothing, and neither it nor a rejected row goes unnoticed. */
class FailingStreamTest {
  private static final Duration ONCE = Duration.ofHours(1);

  private final TestStream stream = new TestStream(Map.of("stream-row-bytes", 30L));
  private TestSite site = new TestSite(stream);

  FailingStreamTest() throws IOException {}

  @AfterEach
  void close() {
    stream.close();
  }

  private void awaitStatus(Status status) {
    await().until(() -> stream.report().status() == status);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "echo oops", "echo '{\"error\":1}'", "echo '[{\"id\"'"})
  void anArrayBeforeAFailureKeepsItsRowsAndDeletesNothing(String then) throws Exception {
    site.publish("1=1", "2=1");
    try (TestSite.Running ignored = site.supervise(ONCE, "echo '[3=1]'\n" + then + "\nexit 2")) {
      awaitStatus(Status.FAILING);
    }
    assertThat(stream.rows()).containsExactly("1=1", "2=1", "3=1");
    assertThat(stream.report().adapterFailure().reason()).endsWith("exited with status 2");

    try (TestSite.Running ignored = site.supervise(ONCE, "echo '[3=1]'")) {
      awaitStatus(Status.LIVE);
      assertThat(stream.rows()).containsExactly("3=1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"3=1", "[3=1]"})
  void anotherValueConfirmsAnArray(String value) throws Exception {
    site.publish("1=1");
    try (TestSite.Running ignored = site.supervise(ONCE, "echo '[] " + value + "'; exit 1")) {
      awaitStatus(Status.FAILING);
    }
    assertThat(stream.events()).containsExactly("1=1", "-1", "3=1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"[3=1,", "[3=1, oops, 4=1", "[3=1,\n[4=1,", "[3=1] oops"})
  void theRowsOfABrokenArrayConfirmNothing(String broken) throws Exception {
    site.publish("1=1");
    String prints = "echo '[3=0]\n" + broken + "'";
    try (TestSite.Running ignored = site.supervise(ONCE, prints + "; exit 1")) {
      awaitStatus(Status.FAILING);
    }
    assertThat(stream.rows()).contains("1=1", "3=1");

    try (TestSite.Running ignored = site.supervise(ONCE, prints)) {
      awaitStatus(Status.LIVE);
    }
    assertThat(stream.rows()).contains("3=1").doesNotContain("1=1");
  }

  @Test
  void anArrayAfterABrokenOneListsNoneOfItsRows() throws Exception {
    site.publish("1=1");
    site.publish("[]", "[2=1, 7]", "[3=1]");
    assertThat(stream.events()).containsExactly("1=1", "-1", "2=1", "-2", "3=1");
  }

  @Test
  void anAdapterThatIsStoppedConfirmsNothing() throws Exception {
    site.publish("1=1");
    String script = "trap 'echo []; exit 0' TERM; echo '2=1'; sleep 600 & wait";
    try (TestSite.Running ignored = site.supervise(null, script)) {
      await().until(() -> stream.report().rows() == 2);
    }
    assertThat(stream.rows()).containsExactly("1=1", "2=1");
  }

  @Test
  void runningOnConfirmsAnArrayAndEndsAFailure() throws Exception {
    site.publish("1=1");
    site.grace = Duration.ofMillis(50);
    String script = "test -e mended || exit 3; echo []; exec sleep 600";
    try (TestSite.Running ignored = site.supervise(null, script)) {
      awaitStatus(Status.FAILING);
      Files.createFile(site.state.resolveSibling("mended"));
      awaitStatus(Status.LIVE);
      assertThat(stream.rows()).isEmpty();
    }
  }

  @Test
  void aPollThatHangsIsFailingUntilAPublisherWithoutAnAdapterTakesOver() throws Exception {
    try (TestSite.Running ignored = site.supervise(Duration.ofMillis(5), "exec sleep 600")) {
      awaitStatus(Status.FAILING);
    }
    assertThat(stream.report().adapterFailure().reason()).contains("ten times --every");
    site.publish();
    assertThat(stream.report().status()).isEqualTo(Status.LIVE);
  }

  @Test
  void aRestoredPlatformIsToldOfARejectedKeyAgain() throws Exception {
    site.publish("1=1");
    stream.backUp();
    site.publish("{\"v\":NaN,\"id\":1}");
    stream.restore();
    site.publish();
    assertThat(stream.report().rejectedKeys()).isEqualTo(1);
    assertThat(stream.rows()).containsExactly("1=1");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aKeyIsRejectedUntilAGoodRowOrADeletionComes(long seed) throws Exception {
    Random random = new Random(seed);
    List<String> bad = List.of("{\"id\":%s,\"v\":NaN}", "{\"id\":%s,\"v", "%s=" + "9".repeat(40));
    Set<Integer> rejected = new HashSet<>();
    for (int step = 0; step < 25; step++) {
      int key = random.nextInt(3);
      int choice = random.nextInt(7);
      String line =
          choice < 3 ? bad.get(choice) : List.of("%s=1", "%s=1", "-%s", "[%s=1]").get(choice - 3);
      if (choice < 3) {
        rejected.add(key);
      } else {
        rejected.removeIf(each -> each == key || choice == 6);
      }
      if (random.nextInt(4) == 0) {
        site = new TestSite(stream);
      }
      // Offline, the publisher does not know the limit, and it is the platform that rejects.
      if (random.nextBoolean()) {
        site.spoolOffline(line.formatted(key));
        site.publish();
      } else {
        site.publish(line.formatted(key));
      }
      assertThat(stream.report().rejectedKeys()).as("step %d", step).isEqualTo(rejected.size());
    }
  }
}
