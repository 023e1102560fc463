package dev.culvert.server.freshness;

import static dev.culvert.server.freshness.BuildTarget.Activity.BUILDING;
import static dev.culvert.server.freshness.BuildTarget.Activity.IDLE;
import static dev.culvert.server.freshness.BuildTarget.Activity.RETRYING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.streams.StreamActivity;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a type is stale, which steps a reader starts, and how long {@code --fresh} waits. */
class UpstreamGraphTest {
  private final Sketch line = new Sketch("load", "sum<load", "type<sum");

  @ParameterizedTest
  @CsvSource({"1000, false", "1300, false", "1301, true"})
  void anImportLagsOnceItIsOlderThanTheMaximumAge(long now, boolean stale) {
    line.now = now;
    assertThat(line.graph().isStale()).isEqualTo(stale);
    assertThat(line.due()).isEqualTo(stale ? List.of("load") : List.of());
  }

  @ParameterizedTest
  @CsvSource({
    "1, 59, false",
    "1, 60, true",
    "2, 119, false",
    "2, 120, true",
    "4, 479, false",
    "4, 480, true",
    "99, 599, false",
    "99, 600, true"
  })
  void aFailingStepRestsForAMinuteAndThenLonger(int failures, long secondsSince, boolean tried) {
    line.step("load").failed(failures, 2_000);
    line.now = 2_000 + secondsSince;
    assertThat(line.due()).isEqualTo(tried ? List.of("load") : List.of());
  }

  @Test
  void noProducerOfDatasetsIsIgnored() {
    assertThat(Stream.of(ResourceKind.values()).filter(ResourceKind::producesDataset))
        .isNotEmpty()
        .isSubsetOf(UpstreamGraphReader.KINDS);
  }

  @Test
  void aChangedDefinitionLagsAndEndsTheBackOff() {
    line.now = 1_010;
    line.step("sum").failed(3, 1_005).definedAt = 1_002;
    assertThat(line.graph().isStale()).isTrue();
    assertThat(line.due()).isEmpty();
    line.step("sum").definedAt = 1_006;
    assertThat(line.due()).containsExactly("sum");
  }

  @Test
  void aFailureOfAStepThatDoesNotLagIsNoTrouble() {
    line.step("load").failed(1, 1_000);
    assertThat(line.graph().isStale()).isFalse();
    assertThat(StaleReasons.of(line.graph())).isEmpty();
  }

  @Test
  void onlyTheImportsAboveARestingStepRestWithIt() {
    Sketch two = new Sketch("a", "b", "sum<a", "type<sum,b");
    two.now = 2_000;
    two.step("sum").behind(IDLE).failed(1, 1_990);
    assertThat(two.due()).containsExactly("b");
    two.now = 2_050;
    assertThat(two.due()).as("the commit of a will try sum, once").containsExactly("a", "b");
    two.step("a").failed(1, 2_049);
    assertThat(two.due()).containsExactly("b", "sum");
  }

  @Test
  void whatWasNeverBuiltIsBuiltFromTheTop() {
    Sketch fresh = new Sketch("moves", "items", "sum<moves,~items", "type<sum");
    Stream.of("moves", "items", "sum").forEach(name -> fresh.step(name).success = null);
    assertThat(fresh.due()).containsExactly("moves", "items");
    fresh.step("moves").built(999, 1_000);
    assertThat(fresh.due())
        .as("no commit of a snapshot input will queue it")
        .containsExactly("items", "sum");
    fresh.step("items").failed(1, 1_000);
    assertThat(fresh.due()).isEmpty();
  }

  @Test
  void anInputThatNothingProducesIsNamed() {
    Sketch cut = new Sketch("sum<orphan", "type<sum");
    cut.step("sum").success = null;
    assertThat(cut.due()).isEmpty();
    assertThat(StaleReasons.of(cut.graph()).get(0).message()).contains("orphan", "no producer");
  }

  @Test
  void readersAreToldTheCodeOfAFailureButNotItsText() {
    line.now = 2_000;
    line.step("load").failed(1, 1_999);
    assertThat(StaleReasons.of(line.graph()).toString())
        .contains("SOURCE_QUERY_FAILED", "load", "its-build")
        .doesNotContain("Smith");
  }

  @Test
  void aWaitEndsWhenWhatWasOwedHasArrivedThoughMoreKeepsComing() {
    line.now = 2_000;
    FreshReadProgress wait = new FreshReadProgress(line.graph());
    assertThat(wait.isOver(line.graph())).isFalse();
    line.now = 2_400;
    line.step("load").built(2_000, 2_001).activity = BUILDING;
    line.step("sum").built(1_999, 2_002).behind(BUILDING);
    line.step("type").built(2_003, 2_004).behind(BUILDING);
    assertThat(wait.isOver(line.graph())).as("sum began before the import ended").isFalse();
    line.step("sum").built(2_005, 2_006);
    assertThat(wait.isOver(line.graph())).isFalse();
    line.step("load").built(2_007, 2_008);
    line.step("sum").built(2_009, 2_010);
    line.step("type").built(2_007, 2_008);
    assertThat(wait.isOver(line.graph())).isTrue();
  }

  @Test
  void nobodyWaitsForWhatCannotSucceed() {
    line.now = 2_000;
    line.streams.add(
        new UpstreamStream(
            "mes",
            "mes",
            StaleReasons.ofStream("mes", StreamActivity.Status.SILENT, null, false),
            0,
            null,
            null));
    line.obstacles.put("load", new Failure(ErrorCode.CONFLICT, "paused", "resume"));
    assertThat(isOverAtOnce(line)).isTrue();
    line.obstacles.clear();
    line.step("load").activity = RETRYING;
    assertThat(isOverAtOnce(line)).as("a first hiccup may pass").isFalse();
    line.step("load").failed(1, 1_900);
    line.step("sum").behind(BUILDING);
    assertThat(isOverAtOnce(line)).isTrue();
    line.step("load").activity = BUILDING;
    assertThat(isOverAtOnce(line)).as("the source may be back").isFalse();
  }

  @Test
  void aWaitCoversThePublishesThatCameBeforeIt() {
    Sketch streamed = new Sketch("type<mes");
    streamed.streams.add(new UpstreamStream("mes", "mes", null, 7, 6L, null));
    FreshReadProgress wait = new FreshReadProgress(streamed.graph());
    assertThat(streamed.graph().isStale()).isFalse();
    assertThat(wait.isOver(streamed.graph())).isFalse();
    streamed.streams.set(0, new UpstreamStream("mes", "mes", null, 9, 8L, null));
    assertThat(wait.isOver(streamed.graph())).isTrue();
    streamed.streams.set(
        0, new UpstreamStream("mes", "mes", null, 9, 8L, ErrorCode.LIMIT_EXCEEDED));
    assertThat(streamed.graph().isStale()).isTrue();
    assertThat(isOverAtOnce(streamed)).isTrue();
  }

  @Test
  void anImportPastHalfItsAgeGoesWithOneThatIsDue() {
    Sketch three = new Sketch("a", "b", "c", "type<a,b,c");
    three.step("b").built(1_100, 1_101);
    three.step("c").built(1_200, 1_201);
    three.now = 1_300;
    assertThat(three.due()).isEmpty();
    three.now = 1_301;
    assertThat(three.due()).containsExactly("a", "b");
  }

  @Test
  void onlyWhatFailedInARefreshIsRunAgainWhileItsRestWaits() {
    Sketch two = new Sketch("a", "b", "type<a,b");
    two.step("b").missedRefresh = true;
    two.step("b").failed(1, 1_010);
    two.now = 1_020;
    assertThat(two.graph().isStale()).as("however young its last success").isTrue();
    two.step("type").behind(BuildTarget.Activity.WAITING);
    assertThat(isOverAtOnce(two)).isTrue();

    two.now = 1_400;
    assertThat(two.due()).containsExactly("b");
    assertThat(isOverAtOnce(two)).isFalse();
  }

  @Test
  void aTransformThatReadsTheClockAgesAndIsWaitedFor() {
    line.step("sum").readsClock = true;
    line.step("load").built(1_290, 1_291);
    line.now = 1_301;
    assertThat(line.graph().isStale()).isTrue();
    assertThat(line.due()).containsExactly("sum");
    assertThat(isOverAtOnce(line)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"~, false, 0, 0", "+, true, 1, 0", "!, true, 0, 1"})
  void aChangedSnapshotInput(String mark, boolean stale, int due, int problems) {
    Sketch lookup = new Sketch("items", "sum<" + mark + "items", "type<sum");
    lookup.step("sum").behind(IDLE);
    assertThat(lookup.graph().isStale()).isEqualTo(stale);
    assertThat(lookup.due()).hasSize(due);
    assertThat(StaleReasons.of(lookup.graph())).hasSize(problems);
  }

  private static boolean isOverAtOnce(Sketch sketch) {
    return new FreshReadProgress(sketch.graph()).isOver(sketch.graph());
  }
}
