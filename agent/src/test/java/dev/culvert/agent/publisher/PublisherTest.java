package dev.culvert.agent.publisher;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.proto.publishing.PublishKey;
import dev.culvert.store.streams.StreamActivity;
import dev.culvert.store.streams.StreamDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PublisherTest {
  private TestStream stream;
  private TestSite site;

  static ConditionFactory await() {
    return Awaitility.await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(10));
  }

  private void open(Map<String, Long> limits) throws Exception {
    stream = new TestStream(limits);
    site = new TestSite(stream);
  }

  @AfterEach
  void close() {
    stream.close();
  }

  private static String[] rows(int from, int to, int value) {
    return IntStream.range(from, to).mapToObj(id -> id + "=" + value).toArray(String[]::new);
  }

  private static String array(String... rows) {
    return "[" + String.join(",", rows) + "]";
  }

  @Test
  void onlyDifferencesCrossTheLinkAndEachTakesEffectInOrder() throws Exception {
    open(Map.of());
    site.publish("1=1", "1=1", "1=2", "-1", "-1", "-7", "1=2", "2=1");
    site.publish("[2=1, 1=2]", "[3=1, 2=5]", "[]");
    assertThat(stream.events())
        .startsWith("1=1", "1=2", "-1", "1=2", "2=1", "-1", "3=1", "2=5")
        .hasSize(10);
    assertThat(stream.carried).hasValue(10);
    assertThat(stream.comparisons).hasValue(0);
    assertThat(stream.rows()).isEmpty();
  }

  @Test
  void aKeyThatAnArrayListsTwiceHasItsLastRowAndDoesNotFlicker() throws Exception {
    open(Map.of());
    site.publish("[1=1, 1=2, 2=1]", "[1=1, 1=2, 2=1]", "[1=1, 1=2, 2=1, -2]");
    assertThat(stream.events()).containsExactly("1=1", "1=2", "2=1", "-2");
  }

  @Test
  void anArrayLargerThanMemoryAndTheSpoolStillDeletesWhatItLacks() throws Exception {
    open(Map.of());
    site.publish("0=1");
    site.spoolLimit = 1_500_000;
    site.publish(array(rows(1, 30_000, 1)));
    assertThat(stream.report().rows()).isEqualTo(29_999);
    assertThat(stream.events()).hasSize(30_001).contains("-0");
  }

  @Test
  void aLostAcknowledgementDoublesNothing() throws Exception {
    open(Map.of("publish-rows", 2L));
    stream.acksToLose.set(3);
    String[] flips = IntStream.range(0, 40).mapToObj(n -> "1=" + n % 2).toArray(String[]::new);
    site.publish(flips);
    assertThat(stream.events()).containsExactly(flips);
    assertThat(stream.acksToLose).hasValue(0);
    assertThat(stream.comparisons).hasValue(0);
  }

  @Test
  void aFullSpoolStopsTheReadingAndDropsNothing() throws Exception {
    open(Map.of());
    site.spoolLimit = 200_000;
    site.cutOff = true;
    try (TestSite.Running publisher = site.start()) {
      CompletableFuture<Void> printed =
          CompletableFuture.runAsync(() -> publisher.print(rows(0, 20_000, 1)));
      await().until(() -> site.spoolBytes() >= site.spoolLimit);
      await().during(Duration.ofMillis(300)).until(() -> site.spoolBytes() < 2 * site.spoolLimit);
      assertThat(printed).isNotDone();
      site.cutOff = false;
      printed.get(2, MINUTES);
      publisher.finish();
    }
    assertThat(stream.events()).isEqualTo(List.of(rows(0, 20_000, 1)));
  }

  @Test
  void theSpoolShrinksToWhatTheStreamHoldsAndStillKnowsIt() throws Exception {
    open(Map.of());
    site.segmentBytes = 4_000;
    stream.backUp();
    try (TestSite.Running publisher = site.start()) {
      publisher.print("100=1");
      for (int value = 0; value < 30; value++) {
        publisher.print(rows(0, 50, value));
        int events = 1 + 50 * (value + 1);
        await().until(() -> stream.report().events() == events);
      }
      await().until(() -> site.spoolBytes() < 25_000);
    }
    site.publish(rows(0, 50, 29));
    assertThat(stream.carried).hasValue(1501);
    assertThat(stream.comparisons).hasValue(0);
    stream.restore();
    site.publish();
    assertThat(stream.rows()).hasSize(51).contains("0=29", "100=1");
  }

  @Test
  void aNewKeyPastTheLimitIsRejectedUntilThereIsRoom() throws Exception {
    open(Map.of("stream-keys", 2L));
    stream.acksToLose.set(1);
    assertThat(site.publish("1=1", "2=1", "3=1", "1=2").refusals()).isTrue();
    assertThat(stream.rows()).containsExactly("1=2", "2=1");
    assertThat(stream.report().rejected()).isEqualTo(1);
    assertThat(site.publish("4=1").refusals()).isTrue();
    assertThat(site.publish("[3=1, 4=1]").refusals()).isFalse();
    assertThat(stream.rows()).containsExactly("3=1", "4=1");
    assertThat(stream.report().rejected()).isEqualTo(2);
  }

  @Test
  void aRowSpooledBeforeTheLimitWasKnownBlocksNoOther() throws Exception {
    open(Map.of("stream-row-bytes", 20L));
    site.spoolOffline("1=12345678901234567890", "2=1");
    site.publish();
    assertThat(stream.rows()).containsExactly("2=1");
    assertThat(stream.report().rejected()).isEqualTo(1);
  }

  @Test
  void aKeyWhoseNewRowWasRefusedCanStillBeDeleted() throws Exception {
    open(Map.of("stream-row-bytes", 20L));
    site.publish("1=1", "2=1", "3=1");
    site.spoolOffline("1=12345678901234567890", "2=12345678901234567890");
    site.publish();
    try (TestSite.Running publisher = site.start()) {
      publisher.print("-1", "[3=1]");
      publisher.finish();
    }
    assertThat(stream.events()).containsExactly("1=1", "2=1", "3=1", "-1", "-2");
  }

  @Test
  void theLargerAStreamsRowsTheFewerAreFetchedAtOnce() throws Exception {
    open(Map.of());
    site.publish("1=1");
    assertThat(stream.fetchSize()).isEqualTo(1000);
    site.publish("2=" + "9".repeat(1_000_000), "3=1");
    site.publish("4=1");
    assertThat(stream.fetchSize()).isEqualTo(4);
  }

  @Test
  void batchesKeepToThePlatformsLimitsAndThePublisherWaitsItsTurn() throws Exception {
    open(Map.of("publish-bytes", 200L, "publishes-per-minute", 5L));
    try (TestSite.Running publisher = site.start()) {
      publisher.print(rows(0, 100, 1));
      await().until(() -> stream.report().rows() >= 15);
      assertThat(publisher.outcome).isNotDone();
    }
    assertThat(stream.batches.get()).isBetween(5, 10);
  }

  @Test
  void anIdlePublisherIsHeard() throws Exception {
    open(Map.of());
    assertThat(stream.report().status()).isEqualTo(StreamActivity.Status.SILENT);
    try (TestSite.Running publisher = site.start()) {
      Instant first = await().until(() -> stream.report().lastHeartbeatAt(), time -> time != null);
      await().until(() -> stream.report().lastHeartbeatAt().isAfter(first));
      assertThat(stream.report().status()).isEqualTo(StreamActivity.Status.LIVE);
      assertThat(StreamActivity.Status.of(first, true, first.plusSeconds(45)))
          .isEqualTo(StreamActivity.Status.SILENT);
      publisher.finish();
    }
  }

  @Test
  void aSupersededPublisherStopsAndSaysSo() throws Exception {
    open(Map.of());
    try (TestSite.Running first = site.start()) {
      first.print("1=1");
      await().until(() -> stream.report().rows() == 1);
      new TestSite(stream).publish("1=2");
      assertThatThrownBy(() -> first.outcome.get(2, MINUTES)).hasMessageContaining("superseded");
    }
    assertThat(stream.events()).containsExactly("1=1", "1=2");
  }

  @Test
  void oneThatWasSupersededWhileAwayDoesNotTakeTheStreamBack() throws Exception {
    open(Map.of());
    TestSite other = new TestSite(stream);
    try (TestSite.Running first = site.start()) {
      first.print("1=1");
      await().until(() -> stream.report().rows() == 1);
      site.cutOff = true;
      stream.acksToLose.set(1);
      await().until(() -> stream.acksToLose.get() == 0);
      other.publish("1=2");
      first.print("1=3");
      site.cutOff = false;
      assertThatThrownBy(() -> first.outcome.get(2, MINUTES)).hasMessageContaining("superseded");
    }
    assertThat(stream.rows()).containsExactly("1=2");
  }

  @Test
  void aRevokedKeyStopsAConnectedPublisherAndANewKeyCarriesOn() throws Exception {
    open(Map.of());
    try (TestSite.Running publisher = site.start()) {
      publisher.print("1=1");
      await().until(() -> stream.report().rows() == 1);
      stream.catalog.revokeKey(
          stream.scope, stream.catalog.listKeys(stream.scope, "s").get(0).rid());
      assertThatThrownBy(() -> publisher.outcome.get(2, MINUTES)).hasMessageContaining("revoked");
    }
    site.spoolOffline("2=1");
    assertThatThrownBy(site::publish).hasMessageContaining("revoked");
    assertThat(stream.rows()).containsExactly("1=1");
    site.key = PublishKey.parse(stream.catalog.createKey(stream.scope, "s").publishKey());
    site.publish();
    assertThat(stream.events()).containsExactly("1=1", "2=1");
  }

  @Test
  void aKeyAndAStateDirectoryServeTheirOwnStreamAlone() throws Exception {
    open(Map.of());
    site.publish("1=1");
    String other =
        stream
            .catalog
            .put(stream.scope, new StreamDefinition("t", List.of("id"), null), false)
            .rid();
    site.key = new PublishKey(stream.key.invitation(), other, List.of("id"));
    assertThatThrownBy(() -> site.publish("2=1")).hasMessageContaining("state of another stream");
    TestSite fresh = new TestSite(stream);
    fresh.key = site.key;
    assertThatThrownBy(() -> fresh.publish("2=1")).hasMessageContaining("for stream \"s\" alone");
    assertThat(stream.catalog.show(stream.scope, "t").rows()).isZero();
  }
}
