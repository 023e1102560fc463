package dev.culvert.objects;

import static dev.culvert.store.errors.ErrorCode.KEY_VIOLATION;
import static dev.culvert.store.errors.ErrorCode.SCHEMA_CHANGED;
import static dev.culvert.store.errors.ErrorCode.VALUE_NOT_REPRESENTABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.culvert.objects.types.ObjectTypes;
import dev.culvert.objects.types.TypeState;
import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.json.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SyncTest {
  private static final String ITEMS =
      """
      properties: {k: {type: string}, qty: {type: %s}, note: {type: %s, writeback: true}}
      datasources: [{type: dataset, dataset: items, propertyMapping: {k: k, qty: qty}}]
      """;
  private static final String USUAL = ITEMS.formatted("long", "string");

  private final Shop shop = new Shop();
  private final InMemoryDataset items = shop.dataset("items", "k", "qty", "unmapped");

  @Test
  void onlyWhatChangedIsReadAndWritten() {
    items.commit("a", 1L, 0, "b", 2L, 0, "c", 3L, 0, "d", 4L, 0);
    assertThat(counts(shop.define(USUAL))).containsExactly(4L, 4L, 0L, 0L);
    items.commit("a", 1L, 0, "b", 2L, 9, "c", 30L, 0, "e", 5L, 0);
    BuildResult result = shop.sync();
    assertThat(result.incremental()).isTrue();
    assertThat(counts(result)).containsExactly(6L, 1L, 1L, 1L);
    assertThat(shop.log(4)).containsExactly("CHANGED c", "VANISHED d", "CREATED e");
    assertThat(shop.objects().get("b").version()).isEqualTo(1);
    assertThat(counts(shop.sync())).containsOnly(0L);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 20})
  void aRepeatedOrNullKeyFailsTheSyncAndChangesNothing(long stagingBytes) {
    shop.stagingBytes = stagingBytes;
    items.commit("a", 1L, 0, "b", 2L, 0, "b", 2L, 0);
    assertFails(() -> shop.define(USUAL), KEY_VIOLATION, "\"b\" in the key column \"k\"");
    assertThat(shop.objects()).isEmpty();
    items.commit("a", 1L, 0);
    shop.sync();
    items.commit("0", 0L, 0, "a", 1L, 0, "a", 2L, 0);
    assertFails(shop::sync, KEY_VIOLATION, "\"a\"");
    assertFails(() -> shop.sync(true), KEY_VIOLATION, "\"a\"");
    items.commit("a", 5L, 0, null, 1L, 0);
    assertFails(shop::sync, KEY_VIOLATION, "null");
    assertThat(shop.log(0)).containsExactly("CREATED a");
    items.commit("a", 5L, 0);
    assertThat(counts(shop.sync())).containsExactly(2L, 0L, 1L, 0L);
  }

  @Test
  void aValueThatDoesNotFitNamesItsPlace() {
    items.commit("a", new BigDecimal("2.00"), 0, "b", new BigDecimal("2.50"), 0);
    assertFails(
        () -> shop.define(USUAL),
        VALUE_NOT_REPRESENTABLE,
        "\"2.50\" in the column \"qty\" of dataset \"items\" (key \"b\") does not fit the long");
  }

  @Test
  void aDatasetThatIsBuiltLaterHasItsColumnsCheckedThen() {
    assertThat(shop.put(USUAL.replace("qty: qty", "qty: qyt")).warnings()).hasSize(1);
    shop.sync();
    items.commit("a", 1L, 0);
    assertFails(shop::sync, SCHEMA_CHANGED, "no column \"qyt\"");
  }

  @Test
  void aRedefinitionTakesEffectAsAWholeAndKeepsEdits() throws InterruptedException {
    items.commit("a", 1L, 0, "gone", 2L, 0);
    shop.define(USUAL);
    shop.edit("a", "note", "soon");
    items.commit("a", 1L, 0);
    shop.sync();

    shop.put(ITEMS.formatted("'decimal(5,1)'", "long"));
    assertFails(shop::sync, VALUE_NOT_REPRESENTABLE, "the edit \"soon\" of the object \"a\"");
    assertThat(shop.properties("a")).isEqualTo("{'k':'a','qty':1,'note':'soon'}");
    shop.edit("a", "note", "12");
    assertThat(shop.sync().reason()).isEqualTo("the definition changed");
    assertThat(shop.properties("a")).isEqualTo("{'k':'a','qty':'1.0','note':12}");
    assertThat(shop.properties("gone")).isEqualTo("{'k':'gone','qty':'2.0','note':null}");
  }

  @Test
  void aNewPropertyChangesNoObjectAndARemovedOneStaysInItsHistory() {
    items.commit("a", 1L, 0);
    shop.define(USUAL);
    String wider = USUAL.replace("{k: {", "{first: {type: date, writeback: true}, k: {");
    assertThat(counts(shop.define(wider))).containsExactly(1L, 0L, 0L, 0L);
    assertThat(shop.properties("a")).isEqualTo("{'first':null,'k':'a','qty':1,'note':null}");
    shop.define(USUAL.replace(" qty: {type: long},", "").replace(", qty: qty", ""));
    assertThat(shop.properties("a")).isEqualTo("{'k':'a','note':null}");
    assertThat(shop.changes(1).get(0).changed()).containsExactly("qty");
    assertThat(Json.write(shop.changes(1).get(0).before())).contains("\"qty\":1");
  }

  @Test
  void objectsAreKnownByTheirKeysTextWhateverItsPropertyOrType() throws InterruptedException {
    items.commit("7", 70L, 0);
    shop.define(USUAL);
    shop.edit("7", "note", "kept");
    shop.define(USUAL.replace("k: {type: string}", "k: {type: long}"));
    assertThat(shop.properties("7")).isEqualTo("{'k':7,'qty':70,'note':'kept'}");
    shop.define("primaryKey: qty\n" + USUAL);
    assertThat(shop.log(3)).containsExactly("VANISHED 7", "CREATED 70");
  }

  @Test
  void aDerivedValueThatFailsIsNullAndCounted() {
    items.commit("a", 0L, 0, "b", 4L, 0, "c", null, 0);
    BuildResult result =
        shop.define(
            """
            properties: {k: {type: string}, twice: {type: long, derived: share * 2},
                         share: {type: long, derived: 100 / qty}, qty: {type: long}}
            datasources: [{type: dataset, dataset: items, propertyMapping: {k: k, qty: qty}}]
            """);
    assertThat(shop.properties("a")).isEqualTo("{'k':'a','twice':null,'share':null,'qty':0}");
    assertThat(shop.properties("b")).isEqualTo("{'k':'b','twice':50,'share':25,'qty':4}");
    assertThat(result.warnings())
        .singleElement()
        .extracting("column", "count")
        .containsExactly("share", 1L);
    items.commit("a", 0L, 0, "b", 0L, 0);
    shop.sync();
    assertThat(shop.state().derivedErrors())
        .containsExactly(new TypeState.DerivedError("share", 2, "b", "division by zero"));
  }

  @Test
  void manyObjectsPassThroughEveryBatchOnce() {
    String filler = "x".repeat(300);
    items.commit(LongStream.range(0, 3 * 9_000).mapToObj(n -> n % 3 == 0 ? n : filler).toArray());
    assertThat(counts(shop.define(ITEMS.formatted("string", "long"))))
        .containsExactly(9_000L, 9_000L, 0L, 0L);
    items.commit(LongStream.range(3, 3 * 9_001).mapToObj(n -> n % 3 == 0 ? n : "y").toArray());
    assertThat(counts(shop.sync())).containsExactly(18_000L, 1L, 8_999L, 1L);
    assertThat(shop.log(0)).hasSize(18_001).doesNotHaveDuplicates();
    assertThat(shop.objects()).hasSize(9_001);
  }

  @Test
  void aDeleteWaitsForASyncThatIsCommitting() {
    shop.publish(shop.stream("mes"), "{'k':'a'}");
    String mirrored =
        """
        properties: {k: {type: string}}
        datasources: [{type: stream, stream: mes, mode: mirror, propertyMapping: {k: k}}]
        """;
    shop.put(mirrored);
    List<CompletableFuture<Void>> deletes = new ArrayList<>();
    shop.atPhase =
        phase -> {
          if (phase.equals("commit")) {
            deletes.add(
                CompletableFuture.runAsync(
                    () ->
                        Shop.DATABASE.useTransaction(
                            h -> ObjectTypes.delete(h, shop.scope, shop.type))));
            await()
                .atMost(Duration.ofMinutes(1))
                .until(
                    () ->
                        Shop.DATABASE.query(
                            h ->
                                h.select("SELECT bool_or(NOT granted) FROM pg_locks")
                                    .mapTo(Boolean.class)
                                    .one()));
          }
        };
    assertThat(shop.sync().rowsAdded()).isEqualTo(1);
    deletes.get(0).join();
    assertFails(shop::state, ErrorCode.NOT_FOUND, "has been deleted");
  }

  static void assertFails(ThrowingCallable work, ErrorCode code, String text) {
    assertThatThrownBy(work)
        .isInstanceOfSatisfying(CulvertException.class, e -> assertThat(e.code()).isEqualTo(code))
        .hasMessageContaining(text);
  }

  private static List<Long> counts(BuildResult result) {
    return List.of(
        result.rowsRead(), result.rowsAdded(), result.rowsChanged(), result.rowsRemoved());
  }
}
