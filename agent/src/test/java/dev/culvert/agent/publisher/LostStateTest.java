package dev.culvert.agent.publisher;

import static dev.culvert.agent.publisher.PublisherTest.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens when the publisher's directory or the platform is not as it was left. */
class LostStateTest {
  private final TestStream stream = new TestStream(Map.of("publish-rows", 3L));
  private final TestSite site = new TestSite(stream);

  LostStateTest() throws IOException {}

  @AfterEach
  void close() {
    stream.close();
  }

  private static void cutTail(TestSite site, int bytes) throws IOException {
    List<Path> segments = site.segments();
    if (!segments.isEmpty()) {
      try (RandomAccessFile file = open(segments.get(segments.size() - 1))) {
        file.setLength(Math.max(0, file.length() - bytes));
      }
    }
  }

  private static void flipByte(Path path, long at) throws IOException {
    try (RandomAccessFile file = open(path)) {
      file.seek(at);
      int before = file.read();
      file.seek(at);
      file.write(~before);
    }
  }

  private static RandomAccessFile open(Path path) throws IOException {
    return new RandomAccessFile(path.toFile(), "rw");
  }

  @Test
  void aWipedDirectorySendsOnlyWhatDiffersAndDeletesOnlyOnAnArray() throws Exception {
    site.publish("1=1", "2=1", "3=1", "4=1");
    TestSite wiped = new TestSite(stream);
    wiped.publish("1=1", "2=2");
    assertThat(stream.rows()).containsExactly("1=1", "2=2", "3=1", "4=1");
    wiped.publish("[1=1, 2=2, 3=1]");
    assertThat(stream.events()).endsWith("4=1", "2=2", "-4");
    assertThat(stream.carried).hasValue(6);
    assertThat(stream.comparisons).hasValue(1);
  }

  @Test
  void whatAWipedDirectorySpoolsOfflineStillDeletes() throws Exception {
    site.publish("1=1", "2=1", "3=1", "4=1");
    TestSite wiped = new TestSite(stream);
    wiped.spoolOffline("-4");
    wiped.spoolOffline("[1=1, 2=2]", "2=1");
    wiped.publish();
    assertThat(stream.events().subList(4, 8)).containsExactly("-4", "2=2", "2=1", "-3");
    assertThat(stream.carried).hasValue(8);
  }

  @Test
  void aRestoredPlatformIsSentWhatItLacksWithoutTheAdapter() throws Exception {
    site.publish("1=1", "2=1", "3=1");
    stream.backUp();
    site.publish("2=2", "2=3", "-3", "4=1");
    stream.restore();
    site.publish();
    assertThat(stream.rows()).containsExactly("1=1", "2=3", "4=1");
    assertThat(stream.carried).hasValue(7 + 3);
  }

  @Test
  void aPlatformRestoredUnderARunningPublisherIsMended() throws Exception {
    stream.backUp();
    try (TestSite.Running publisher = site.start()) {
      publisher.print("1=1");
      await().until(() -> stream.report().rows() == 1);
      publisher.print("2=1");
      await().until(() -> stream.report().rows() == 2);
      stream.restore();
      await().until(() -> stream.rows().equals(List.of("1=1", "2=1")));
    }
  }

  @Test
  void anOldCopyOfTheDirectoryTurnsNothingBack() throws Exception {
    site.publish("1=1", "2=1");
    site.spoolOffline("3=1");
    TestSite old = site.copy();
    site.publish("1=2", "2=2", "3=2");
    old.spoolOffline("1=1");
    old.publish();
    assertThat(stream.rows()).containsExactly("1=2", "2=2", "3=2");
    assertThat(stream.events()).hasSize(6);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 14, 40, 62})
  void aTornTailCostsOnlyTheEntryThatWasNotWritten(int missing) throws Exception {
    site.spoolOffline("1=1", "1=2", "2=1");
    cutTail(site, missing);
    site.publish("2=1", "3=1");
    assertThat(stream.events()).containsExactly("1=1", "1=2", "2=1", "3=1");
  }

  @Test
  void aTailThatWasSentBeforeItWasLostIsNotSentAgain() throws Exception {
    site.publish("1=1", "1=2", "2=1");
    cutTail(site, 70);
    site.publish("[1=2]");
    assertThat(stream.events()).containsExactly("1=1", "1=2", "2=1", "-2");
  }

  @Test
  void damageInTheMiddleCostsOnlyItsOwnEntry() throws Exception {
    site.spoolOffline("1=1", "2=1", "3=1");
    flipByte(site.segments().get(0), 100);
    site.publish();
    assertThat(stream.events()).containsExactly("1=1", "3=1");
    site.publish("2=1");
    assertThat(stream.rows()).hasSize(3);
    assertThat(stream.comparisons).hasValue(1);
  }

  @Test
  void anArrayThatLostARowInTheSpoolDeletesNothing() throws Exception {
    site.publish("1=1", "2=1", "3=1");
    TestSite wiped = new TestSite(stream);
    wiped.spoolOffline("[1=1, 2=1, 3=2]");
    flipByte(wiped.segments().get(0), 100);
    wiped.publish();
    assertThat(stream.rows()).containsExactly("1=1", "2=1", "3=2");
  }

  @Test
  void anArrayInAnOldCopyOfTheDirectoryDoesNotDeleteWhatCameAfterIt() throws Exception {
    site.spoolOffline("[1=1]");
    TestSite old = site.copy();
    site.publish("2=1");
    old.publish();
    assertThat(stream.events()).containsExactly("1=1", "2=1");
  }

  @Test
  void aLostPositionFileDoublesNothing() throws Exception {
    site.publish("1=1", "1=2");
    site.publish("1=3");
    site.spoolOffline("1=1");
    Files.writeString(site.state.resolve("position"), "junk");
    site.publish();
    assertThat(stream.events()).containsExactly("1=1", "1=2", "1=3", "1=1");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void afterAnyMishapsOneArrayMakesTheStreamEqualToIt(long seed) throws Exception {
    Random random = new Random(seed);
    List<TestSite> sites = new ArrayList<>(List.of(site));
    TestSite current = site;
    site.publish("0=0");
    stream.backUp();
    for (int step = 0; step < 25; step++) {
      current.segmentBytes = 200;
      String[] changes =
          random
              .ints(4, 0, 8)
              .mapToObj(id -> random.nextInt(4) == 0 ? "-" + id : id + "=" + random.nextInt(2))
              .toArray(String[]::new);
      if (random.nextBoolean()) {
        current.spoolOffline(changes);
      } else {
        stream.acksToLose.set(random.nextInt(2));
        current.publish(changes);
      }
      List<Path> segments = current.segments();
      switch (random.nextInt(9)) {
        case 0 -> cutTail(current, random.nextInt(200));
        case 1 -> flipByte(segments.get(random.nextInt(segments.size())), random.nextInt(49));
        case 2 -> Files.delete(segments.get(random.nextInt(segments.size())));
        case 3 -> Files.delete(current.state.resolve("position"));
        case 4 -> stream.restore();
        case 5 -> sites.add(current.copy());
        case 6 -> current = sites.get(random.nextInt(sites.size()));
        case 7 -> current = new TestSite(stream);
        default -> current.publish();
      }
      if (random.nextBoolean()) {
        Map<Integer, String> rows = new TreeMap<>();
        random.ints(5, 0, 8).forEach(id -> rows.put(id, id + "=" + random.nextInt(2)));
        String array = rows.values().toString();
        if (random.nextBoolean()) {
          // So that it knows if it was replaced, which would put the array out of date.
          current.publish();
          current.spoolOffline(array);
          current.publish();
        } else {
          current.publish(array);
        }
        assertThat(stream.rows()).as("step %d", step).containsExactlyElementsOf(rows.values());
        assertThat(stream.report().rows()).isEqualTo(rows.size());
      }
    }
  }
}
