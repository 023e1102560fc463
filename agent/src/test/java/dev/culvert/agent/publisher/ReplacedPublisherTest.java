package dev.culvert.agent.publisher;

import static dev.culvert.agent.publisher.PublisherTest.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.culvert.proto.v1.PublishRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A publisher that comes back after another had its stream turns nothing back. */
class ReplacedPublisherTest {
  private static final Clock EARLIER = Clock.offset(Clock.systemUTC(), Duration.ofHours(-1));

  private final TestStream stream = new TestStream(Map.of());
  private final TestSite old = new TestSite(stream);
  private final TestSite other = new TestSite(stream);

  ReplacedPublisherTest() throws IOException {}

  @AfterEach
  void close() {
    stream.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itsSpoolIsKeptReadableAndWhatItPrintsNextIsSent(boolean knowsItsRuns) throws Exception {
    old.publish("1=1", "3=1");
    old.spoolOffline("[1=2]");
    if (!knowsItsRuns) {
      Files.delete(old.state.resolve("runs"));
    }
    other.publish("[1=3, 2=3, 3=3]");

    assertThat(old.publish().replaced()).isFalse();
    assertThat(stream.rows()).containsExactly("1=3", "2=3", "3=3");
    assertThat(old.setAside())
        .containsExactly("{\"_deleted\":true,\"id\":3,\"v\":1}", "{\"id\":1,\"v\":2}");

    old.spoolOffline("[1=2, 2=3]");
    old.publish();
    assertThat(stream.rows()).containsExactly("1=2", "2=3");
  }

  @Test
  void aBookmarkThatWasMovedToTheOthersPositionHidesNothing() throws Exception {
    try (TestSite.Running publisher = old.start()) {
      publisher.print("1=1");
      await().until(() -> stream.report().events() == 1);
      old.cutOff = true;
      stream.acksToLose.set(1);
      await().until(() -> stream.acksToLose.get() == 0);
      long spooled = old.spoolBytes();
      publisher.print("1=2");
      await().until(() -> old.spoolBytes() > spooled);
    }
    other.publish("1=3");
    try (StateDirectory ours = StateDirectory.open(old.state, stream.key.streamRid());
        StateDirectory theirs = StateDirectory.open(other.state, stream.key.streamRid())) {
      ours.save(
          ours.checkpoint()
              .storedAt(theirs.checkpoint().platform(), theirs.checkpoint().version()));
    }
    Files.delete(old.state.resolve("runs"));
    old.cutOff = false;
    old.publish();
    assertThat(stream.rows()).containsExactly("1=3");
  }

  @Test
  void eachTakeoverIsAuditedAndARestartIsNot() throws Exception {
    old.publish("1=1");
    old.publish("1=2");
    assertThat(stream.auditedActions()).doesNotContain("stream.takeover");
    other.publish("1=3");
    old.publish();
    assertThat(stream.auditedActions()).filteredOn("stream.takeover"::equals).hasSize(2);
  }

  @Test
  void oneThatHadNothingToChangeHasReplacedItToo() throws Exception {
    old.publish("1=1");
    old.spoolOffline("1=2");
    other.publish("1=1");
    old.publish();
    assertThat(stream.events()).containsExactly("1=1");
  }

  @Test
  void oneThatNeverConnectedGoesByItsAge() throws Exception {
    old.clock = EARLIER;
    old.spoolOffline("[1=1]");
    other.publish("1=2", "2=2");
    old.clock = Clock.systemUTC();
    old.publish();
    assertThat(stream.events()).containsExactly("1=2", "2=2");
  }

  @Test
  void oneThatRanOfflineAllAlongSetsAsideWhatItHasReadAndAnArrayThatItIsReading() throws Exception {
    old.publish("1=1");
    old.cutOff = true;
    try (TestSite.Running publisher = old.start()) {
      long spooled = old.spoolBytes();
      publisher.print("1=2\n[4=2,");
      await().until(() -> old.spoolBytes() > spooled);
      other.publish("1=3", "2=3");
      old.cutOff = false;
      await().until(() -> Files.exists(old.state.resolve("replaced-1.jsonl")));
      publisher.print("5=2]", "6=4");
      publisher.finish();
      assertThat(publisher.outcome.get().replaced()).isTrue();
    }
    assertThat(stream.rows()).containsExactly("1=3", "2=3", "6=4");
  }

  @Test
  void anImageOfABoxThatRanOnIsReplacedByThatBox() throws Exception {
    try (TestSite.Running publisher = other.start()) {
      publisher.print("1=1");
      await().until(() -> stream.report().events() == 1);
      TestSite image = other.copy();
      image.clock = EARLIER;
      image.spoolOffline("[1=2]");
      publisher.print("1=3", "2=3");
      publisher.finish();
      image.clock = Clock.systemUTC();
      image.publish();
    }
    assertThat(stream.rows()).containsExactly("1=3", "2=3");
  }

  @Test
  void aPlatformRestoredToItsPredecessorsTimeHasNotReplacedIt() throws Exception {
    old.publish("1=1");
    stream.backUp();
    other.publish("1=2");
    other.spoolOffline("2=2");
    stream.restore();
    other.publish();
    assertThat(stream.rows()).containsExactly("1=2", "2=2");
  }

  @Test
  void itDoesNotMendARestoredPlatformThatAnotherHasTakenSince() throws Exception {
    stream.backUp();
    old.publish("1=1");
    old.publish("1=2");
    stream.restore();
    other.publish("1=3", "2=3");
    old.publish();
    assertThat(stream.rows()).containsExactly("1=3", "2=3");
  }

  @Test
  void thePlatformRefusesTheOldSpoolOfOneThatCannotTellThatItWasReplaced() throws Exception {
    sendWithoutOwnRuns(1, 1, "1=1");
    sendWithoutOwnRuns(2, 1, "1=2");
    other.publish("1=3");
    assertThatThrownBy(() -> sendWithoutOwnRuns(3, 2, "1=4")).hasMessageContaining("out of date");
    assertThat(stream.events()).containsExactly("1=1", "1=2", "1=3");
  }

  /** As a publisher of version 0.1.0 does. */
  private void sendWithoutOwnRuns(long run, long spooledBy, String row) {
    PublishRequest.Builder request = PublishRequest.newBuilder();
    try (UplinkCall session = new UplinkCall(stream.platform(() -> false), new Signal())) {
      request
          .getHelloBuilder()
          .setProtocol(1)
          .setSecret(stream.key.invitation().secret())
          .setStreamRid(stream.key.streamRid())
          .setRun(run);
      session.ask(request);
      request.getBatchBuilder().getThroughBuilder().setRun(spooledBy).setOffset(run);
      request.getBatchBuilder().addChangesBuilder().setRow(ByteString.copyFrom(TestSite.json(row)));
      session.ask(request);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aSpoolIsSentExactlyIfNoOtherPublisherCameBetween(long seed) throws Exception {
    Random random = new Random(seed);
    List<TestSite> sites = List.of(old, other);
    List<Map<Integer, String>> unsent = List.of(new TreeMap<>(), new TreeMap<>());
    Map<Integer, String> expected = new TreeMap<>();
    old.publish();
    other.publish();
    int holder = 1;
    for (int step = 0; step < 20; step++) {
      int at = random.nextInt(2);
      int key = random.nextInt(4);
      String row = key + "=" + random.nextInt(3);
      if (random.nextBoolean()) {
        sites.get(at).spoolOffline(row);
        unsent.get(at).put(key, row);
      } else {
        sites.get(at).publish(row);
        if (holder == at) {
          expected.putAll(unsent.get(at));
        }
        expected.put(key, row);
        unsent.get(at).clear();
        holder = at;
        assertThat(stream.rows()).as("step %d", step).containsExactlyElementsOf(expected.values());
      }
    }
  }
}
