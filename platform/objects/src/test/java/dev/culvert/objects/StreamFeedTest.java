package dev.culvert.objects;

import static dev.culvert.objects.Shop.DATABASE;
import static dev.culvert.objects.Shop.STATES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.objects.changes.Change;
import dev.culvert.objects.reading.ObjectView;
import dev.culvert.objects.writing.Backlog;
import dev.culvert.objects.writing.Bindings;
import dev.culvert.objects.writing.ObjectMaintenance;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.streams.Stream;
import dev.culvert.store.streams.Streams;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class StreamFeedTest {
  private static final String MIRROR =
      """
      properties: {k: {type: long}, v: {type: %s}, note: {type: string, writeback: true}}
      datasources: [{type: stream, stream: mes, mode: mirror, propertyMapping: {k: k, v: v}}]
      """;
  private static final String LONGS = MIRROR.formatted("long");

  private final Shop shop = new Shop();
  private final Stream mes = shop.stream("mes");

  @Test
  void aRowThatDoesNotFitIsCountedAndBlocksNothing() {
    shop.publish(mes, "{'k':9,'v':1.5}");
    assertThat(shop.define(LONGS).warnings()).singleElement().extracting("count").isEqualTo(1L);
    int rejected =
        shop.publish(
            mes,
            "{'k':1,'v':1}",
            "{'k':1,'v':'many'}",
            "{'k':'x','v':1}",
            "{'k':'01','v':7}",
            "{'k':'01','_deleted':true}",
            "{'k':2,'v':1e999999999}",
            "{'k':3}");
    assertThat(rejected).isEqualTo(4);
    assertThat(shop.log(0)).containsExactly("CREATED 1", "CREATED 3");
    assertThat(shop.properties("1")).isEqualTo("{'k':1,'v':1,'note':null}");
    Bindings.Binding binding =
        DATABASE.query(handle -> Bindings.of(handle, shop.state())).get(mes.rid());
    assertThat(binding.rejected()).isEqualTo(5);
    assertThat(binding.rejections().get(1))
        .isEqualTo(
            new Bindings.Rejection(
                "1", "\"many\" in the field \"v\" does not fit the long property \"v\""));
  }

  @Test
  void aKeyIsRejectedWhileItsLatestRowDoesNotFitThroughAnySync() {
    Random random = new Random(1);
    Set<Integer> misfits = new HashSet<>();
    Runnable publish =
        () -> {
          List<String> rows = new ArrayList<>();
          for (int n = 0; n < 3; n++) {
            int key = random.nextInt(4);
            int choice = random.nextInt(3);
            rows.add(
                "{'k':" + key + List.of(",'v':'x'}", ",'v':1}", ",'_deleted':true}").get(choice));
            misfits.remove(key);
            if (choice == 0) {
              misfits.add(key);
            }
          }
          shop.publish(mes, rows.toArray(String[]::new));
        };
    shop.atPhase = phase -> publish.run();
    shop.define(LONGS);
    for (int step = 0; step < 20; step++) {
      if (step % 4 == 0) {
        shop.sync(random.nextBoolean());
      } else {
        publish.run();
      }
      assertThat(rejectedKeys()).as("step %d", step).isEqualTo(misfits.size());
    }
    shop.publish(mes, "{'k':9,'v':'x'}");
    shop.define(MIRROR.formatted("string"));
    assertThat(rejectedKeys()).isZero();
  }

  private long rejectedKeys() {
    return DATABASE.query(handle -> Streams.activity(handle, mes.rid())).rejectedKeys();
  }

  @Test
  void aStringTakesNumbersAndNestedValuesAsTheyWereWritten() {
    shop.define(MIRROR.formatted("string"));
    shop.publish(mes, "{'k':1,'v':1.50}", "{'a':{'v':0},'v':{'é':[1.0,{}]},'k':2}");
    assertThat(shop.objects().values())
        .map(object -> object.properties().value("v"))
        .containsExactly("1.50", "{\"é\":[1.0,{}]}");
  }

  @Test
  void largeObjectsAreWrittenInPartsAndCanChangeAgainInOnePublish() {
    shop.define(MIRROR.formatted("string"));
    String large = "{'k':%s,'v':'" + "x".repeat(900_000) + "'}";
    shop.publish(mes, "{'k':0,'v':'small'}", large.formatted(1));
    List<String> rows = new ArrayList<>(List.of("{'k':0,'v':'first'}", "{'k':9}"));
    LongStream.rangeClosed(2, 6).forEach(key -> rows.add(large.formatted(key)));
    rows.addAll(
        List.of("{'k':0,'v':'last'}", "{'k':9,'v':'new'}", "{'k':1,'_deleted':true}", "{'k':2}"));
    shop.publish(mes, rows.toArray(String[]::new));
    assertThat(shop.log(9)).containsExactly("CHANGED 0", "CHANGED 9", "VANISHED 1", "CHANGED 2");
    assertThat(shop.objects().values())
        .map(ObjectView::version)
        .containsExactly(3L, 2L, 2L, 1L, 1L, 1L, 1L, 2L);
  }

  @Test
  void publishesDoNotWaitForASyncAndFollowItInOrder() {
    shop.publish(mes, "{'k':1,'v':0}");
    long[] next = {1};
    shop.atPhase = phase -> shop.publish(mes, "{'k':1,'v':" + next[0]++ + "}");
    shop.define(LONGS);
    shop.sync(true);
    shop.sync();
    assertThat(values()).isEqualTo(LongStream.range(1, next[0]).boxed().toList());
    assertThat(DATABASE.query(handle -> Backlog.waiting(handle, shop.state(), mes.rid())).rows())
        .isZero();
  }

  @Test
  void aBacklogOfLargeRowsIsReplayedWholeAndInOrder() {
    shop.define(MIRROR.formatted("string"));
    DATABASE.execute(
        handle ->
            handle.execute(
                "UPDATE object_type SET held_by = 'dead' WHERE rid = ?", shop.type.rid()));
    String large = "{'k':%s,'v':'" + "x".repeat(900_000) + "'}";
    shop.publish(mes, large.formatted(1), large.formatted(2));
    shop.publish(mes, large.formatted(3));
    shop.publish(mes, "{'k':1,'_deleted':true}", large.formatted(4));
    shop.publish(mes, "{'k':2}");
    new ObjectMaintenance(DATABASE, STATES, Limits.DEFAULTS).endAbandonedHolds();
    assertThat(shop.log(0))
        .containsExactly(
            "CREATED 1", "CREATED 2", "CREATED 3", "VANISHED 1", "CREATED 4", "CHANGED 2");
  }

  @Test
  void noPublishIsLostOrDoubledBetweenSyncs() {
    shop.define(LONGS);
    CompletableFuture<Void> publisher =
        CompletableFuture.runAsync(
            () ->
                LongStream.range(0, 300).forEach(n -> shop.publish(mes, "{'k':1,'v':" + n + "}")));
    while (!publisher.isDone()) {
      shop.sync(true);
    }
    publisher.join();
    assertThat(values()).isEqualTo(LongStream.range(0, 300).boxed().toList());
  }

  @Test
  void aSyncThatFailsLetsTheWaitingPublishesThrough() {
    shop.define(LONGS);
    shop.put(MIRROR.formatted("string"));
    shop.atPhase =
        phase -> {
          if (phase.equals("commit")) {
            shop.publish(mes, "{'k':1,'v':5}");
            throw new IllegalStateException("cancelled");
          }
        };
    assertThatThrownBy(shop::sync).hasMessage("cancelled");
    assertThat(shop.properties("1")).isEqualTo("{'k':1,'v':5,'note':null}");
  }

  @Test
  void theHoldOfADeadSyncIsEndedAndAnEditWaitsForThat() throws Exception {
    shop.define(LONGS);
    DATABASE.execute(
        handle ->
            handle.execute(
                "UPDATE object_type SET held_by = 'dead' WHERE rid = ?", shop.type.rid()));
    shop.publish(mes, "{'k':1,'v':5}");
    FutureTask<ObjectView> edit = new FutureTask<>(() -> shop.edit("1", "note", "rush"));
    new Thread(edit).start();
    assertThat(shop.objects()).isEmpty();
    new ObjectMaintenance(DATABASE, STATES, Limits.DEFAULTS).endAbandonedHolds();
    assertThat(edit.get().version()).isEqualTo(2);
    assertThat(shop.properties("1")).isEqualTo("{'k':1,'v':5,'note':'rush'}");
  }

  private List<Object> values() {
    return shop.changes(0).stream().map(Change::after).map(after -> after.value("v")).toList();
  }
}
