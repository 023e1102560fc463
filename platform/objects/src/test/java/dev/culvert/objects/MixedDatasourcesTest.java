package dev.culvert.objects;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.culvert.objects.changes.Change;
import dev.culvert.objects.types.PropertyValues;
import dev.culvert.store.json.Json;
import dev.culvert.store.streams.Stream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random syncs, publishes, edits and redefinitions, against a model that is a few maps. */
class MixedDatasourcesTest {
  /** Stands for a stream's row that does not fit. */
  private static final Long MISFIT = -1L;

  private static final List<String> KEYS = List.of("a", "b", "7", "07", "e");
  private static final Map<String, String> SOURCES =
      Map.of(
          "one", "{type: dataset, dataset: one, propertyMapping: {k: k, one: v}}",
          "two", "{type: dataset, dataset: two, propertyMapping: {k: k, two: v}}",
          "mirror",
              "{type: stream, stream: mirror, mode: mirror, propertyMapping: {k: k, mirror: v}}",
          "upsert",
              "{type: stream, stream: upsert, mode: upsert, propertyMapping: {k: k, upsert: v}}");

  @Property(tries = 15, seed = "20260301", shrinking = ShrinkingMode.OFF)
  void objectsAndTheirChangesFollowTheModel(@ForAll long seed) throws InterruptedException {
    Run run = new Run(new Random(seed));
    for (int step = 0; step < 25; step++) {
      run.step();
      run.compare();
    }
    run.replayLog();
  }

  private record Expected(String properties, boolean vanished, long version) {}

  private static final class Run {
    private final Random random;
    private final Shop shop = new Shop();
    private final Map<String, InMemoryDataset> tables = new TreeMap<>();
    private final Map<String, Stream> streams = new TreeMap<>();

    /** What each source holds now. */
    private final Map<String, Map<String, Long>> rows = new HashMap<>();

    /** What each of the type's sources has given it. */
    private final Map<String, Map<String, Long>> given = new TreeMap<>();

    private final Map<String, Long> notes = new HashMap<>();
    private final Set<String> known = new TreeSet<>();
    private final Map<String, Expected> expected = new HashMap<>();

    Run(Random random) {
      this.random = random;
      shop.stagingBytes = random.nextBoolean() ? 0 : 1 << 20;
      new TreeSet<>(SOURCES.keySet()).forEach(name -> rows.put(name, new TreeMap<>()));
      List.of("one", "two").forEach(name -> tables.put(name, shop.dataset(name, "k", "v")));
      List.of("mirror", "upsert").forEach(name -> streams.put(name, shop.stream(name)));
      for (int i = 0; i < 3; i++) {
        commit();
        publish();
      }
      redefine();
    }

    void step() throws InterruptedException {
      switch (random.nextInt(12)) {
        case 0 -> redefine();
        case 1, 2 -> edit();
        case 3, 4, 5 -> {
          commit();
          commit();
          shop.sync(random.nextInt(4) == 0);
          synced();
        }
        default -> publish();
      }
    }

    private void redefine() {
      List<String> chosen = new ArrayList<>(new TreeSet<>(SOURCES.keySet()));
      Collections.shuffle(chosen, random);
      chosen.removeIf(name -> random.nextInt(3) == 0);
      shop.define(
          """
          properties:
            {k: {type: string}, one: {type: long}, two: {type: long}, mirror: {type: long},
             upsert: {type: long}, note: {type: long, writeback: true},
             sum: {type: long, derived: one + upsert}}
          datasources: %s
          """
              .formatted(chosen.stream().map(SOURCES::get).toList()));
      given.keySet().retainAll(chosen);
      for (String name : chosen) {
        Map<String, Long> values = given.computeIfAbsent(name, added -> new HashMap<>());
        values.putAll(Maps.filterValues(rows.get(name), value -> !MISFIT.equals(value)));
      }
      synced();
    }

    private void commit() {
      String name = random.nextBoolean() ? "one" : "two";
      Map<String, Long> table = rows.get(name);
      for (int i = 0; i < 2; i++) {
        table.put(key(), value());
      }
      table.remove(key());
      List<Object> values = new ArrayList<>();
      table.forEach((key, value) -> values.addAll(Arrays.asList(key, value)));
      tables.get(name).commit(values.toArray());
      if (random.nextInt(8) == 0) {
        tables.get(name).expireChanges();
      }
    }

    private void synced() {
      tables.keySet().forEach(name -> given.replace(name, new HashMap<>(rows.get(name))));
      settle();
    }

    private void publish() {
      String name = random.nextBoolean() ? "mirror" : "upsert";
      Map<String, Long> values = given.getOrDefault(name, new HashMap<>());
      List<String> published = new ArrayList<>();
      for (int i = random.nextInt(3); i >= 0; i--) {
        String key = key();
        int kind = random.nextInt(6);
        if (kind == 0) {
          published.add("{'k':'%s','v':'many'}".formatted(key));
          rows.get(name).put(key, MISFIT);
        } else if (kind < 3) {
          published.add("{'k':'%s','_deleted':true}".formatted(key));
          rows.get(name).remove(key);
          values.keySet().removeIf(held -> held.equals(key) && name.equals("mirror"));
        } else {
          Long value = value();
          published.add("{'k':'%s','v':%s}".formatted(key, value));
          rows.get(name).put(key, value);
          values.put(key, value);
        }
        settle();
      }
      shop.publish(streams.get(name), published.toArray(String[]::new));
    }

    private void edit() throws InterruptedException {
      String key = key();
      if (expected.containsKey(key) && !expected.get(key).vanished()) {
        Long value = value();
        shop.edit(key, "note", value == null ? null : value.toString());
        notes.put(key, value);
        settle();
      }
    }

    private void settle() {
      given.values().forEach(values -> known.addAll(values.keySet()));
      for (String key : known) {
        boolean live =
            given.keySet().equals(Set.of("upsert"))
                || given.entrySet().stream()
                    .anyMatch(e -> !e.getKey().equals("upsert") && e.getValue().containsKey(key));
        Expected before = expected.get(key);
        if (live || before != null) {
          String properties = live ? properties(key) : before.properties();
          if (before == null
              || before.vanished() == live
              || !before.properties().equals(properties)) {
            expected.put(
                key, new Expected(properties, !live, before == null ? 1 : before.version() + 1));
          }
        }
      }
    }

    private String properties(String key) {
      Long one = of("one", key);
      Long upsert = of("upsert", key);
      return "{'k':'%s','one':%s,'two':%s,'mirror':%s,'upsert':%s,'note':%s,'sum':%s}"
          .formatted(
              key,
              one,
              of("two", key),
              of("mirror", key),
              upsert,
              notes.get(key),
              one == null || upsert == null ? null : one + upsert);
    }

    void compare() {
      Map<String, Expected> actual = new HashMap<>();
      shop.objects()
          .forEach(
              (key, object) ->
                  actual.put(
                      key,
                      new Expected(
                          text(object.properties()), object.sourceVanished(), object.version())));
      assertThat(actual).isEqualTo(expected);
      long vanished = expected.values().stream().filter(Expected::vanished).count();
      assertThat(shop.state())
          .extracting("live", "vanished")
          .containsExactly(expected.size() - vanished, vanished);
    }

    /** A subscriber that applies each change ends with the same objects. */
    void replayLog() {
      Map<String, Expected> copy = new HashMap<>();
      for (Change change : shop.changes(0)) {
        Expected before = copy.getOrDefault(change.key(), new Expected("null", false, 0));
        assertThat(text(change.before())).isEqualTo(before.properties());
        assertThat(change.version()).isEqualTo(before.version() + 1);
        assertThat(change.change() == Change.Kind.RESTORED).isEqualTo(before.vanished());
        boolean gone = change.change() == Change.Kind.VANISHED;
        String properties = gone ? before.properties() : text(change.after());
        copy.put(change.key(), new Expected(properties, gone, change.version()));
      }
      assertThat(copy).isEqualTo(expected);
    }

    private static String text(PropertyValues values) {
      return Json.write(values).replace('"', '\'');
    }

    private Long of(String source, String key) {
      return given.getOrDefault(source, Map.of()).get(key);
    }

    private String key() {
      return KEYS.get(random.nextInt(KEYS.size()));
    }

    private Long value() {
      return random.nextInt(5) == 0 ? null : Long.valueOf(random.nextInt(3));
    }
  }
}
