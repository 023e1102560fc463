package dev.culvert.objects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.streams.Stream;
import java.math.BigDecimal;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A column of numbers goes from text to a decimal, whose scale then grows. */
class GrowingScaleTest {
  private static final int TEXT = -1;
  private static final String JOINED =
      """
      properties:
        {k: {type: %s}, amount: {type: decimal}, label: {type: string}, done: {type: long},
         twice: {type: decimal, derived: amount * 2}, note: {type: string, writeback: true}}
      datasources:
        - {type: dataset, dataset: one, propertyMapping: {k: k, amount: v}}
        - {type: dataset, dataset: two, propertyMapping: {k: k, label: v}}
        - {type: stream, stream: mes, mode: upsert, propertyMapping: {k: k, done: done}}
      """;

  private final Shop shop = new Shop();
  private final InMemoryDataset one = shop.dataset("one", "k", "v").withWidestDecimals();
  private final InMemoryDataset two = shop.dataset("two", "k", "v").withWidestDecimals();
  private final Stream mes = shop.stream("mes");

  @ParameterizedTest
  @CsvSource({"string, 7 1.5 2.50 100.0", "decimal, 7 1.5 2.50 100.0", "long, 7 100"})
  void noObjectChanges(String keyType, String keyList) throws InterruptedException {
    String[] keys = keyList.split(" ");
    commit(one, TEXT, keys);
    commit(two, TEXT, keys);
    shop.define(JOINED.formatted(keyType));
    for (String key : keys) {
      shop.edit(key, "note", "of " + key);
    }
    long changes = shop.state().lastChange();

    for (int scale : new int[] {2, 3, 9, TEXT}) {
      for (InMemoryDataset table : new InMemoryDataset[] {one, two}) {
        commit(table, scale, keys);
        shop.sync();
        assertThat(shop.log(changes)).isEmpty();
      }
    }
    assertThat(shop.objects()).containsOnlyKeys(keys);
    for (String key : keys) {
      assertThat(shop.properties(key)).contains("'note':'of " + key + "'");
    }
  }

  @Test
  void newKeysAreShortAndJoinHoweverADatasourceSpellsThem() {
    commit(one, 3, "7", "2.5");
    commit(two, TEXT, "7", "2.50");
    shop.define(JOINED.formatted("string"));
    shop.publish(mes, "{'k':'7','done':1}", "{'k':'2.50','done':2}");
    assertThat(shop.objects()).containsOnlyKeys("7", "2.5");
    assertThat(shop.properties("2.50"))
        .startsWith("{'k':'2.5','amount':'2.500','label':'2.50','done':2");

    one.commit(new BigDecimal("7.000"), new BigDecimal("7.001"));
    shop.sync();
    assertThat(shop.properties("7")).contains("'amount':'7.001'");
    assertThat(shop.properties("2.5")).contains("'amount':null");
  }

  @Test
  void ofTwoSpellingsTheLiveObjectGoesOnAndTheOtherIsKept() throws InterruptedException {
    commit(one, TEXT, "2.5");
    shop.define(JOINED.formatted("string"));
    shop.edit("2.5", "note", "old");
    commit(one, TEXT, "2.50");
    shop.sync();
    shop.edit("2.50", "note", "new");
    long changes = shop.state().lastChange();

    commit(one, 3, "2.5");
    shop.sync();
    assertThat(shop.log(changes)).isEmpty();
    assertThat(shop.properties("2.50")).contains("'new'");
    assertThat(shop.objects().get("2.5").properties().value("note")).isEqualTo("old");
  }

  /** Each number is a row's key and its value. */
  private static void commit(InMemoryDataset table, int scale, String... numbers) {
    table.commit(
        Arrays.stream(numbers)
            .<Object>map(text -> scale == TEXT ? text : new BigDecimal(text).setScale(scale))
            .flatMap(value -> Arrays.stream(new Object[] {value, value}))
            .toArray());
  }
}
