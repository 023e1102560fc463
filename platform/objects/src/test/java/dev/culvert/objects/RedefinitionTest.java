package dev.culvert.objects;

import static dev.culvert.objects.SyncTest.assertFails;
import static dev.culvert.store.errors.ErrorCode.CONFLICT;
import static dev.culvert.store.errors.ErrorCode.INVALID_DEFINITION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.json.Json;
import dev.culvert.store.resources.Loss;
import dev.culvert.store.streams.Stream;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a new definition keeps of the objects, and what its put says that it would not. */
class RedefinitionTest {
  private static final String USUAL =
      """
      primaryKey: k
      properties:
        k: {type: string}
        qty: {type: long}
        done: {type: string}
        a: {type: string, writeback: true}
        b: {type: string, writeback: true}
      datasources:
        - {type: dataset, dataset: items, propertyMapping: {k: k, qty: qty}}
        - {type: stream, stream: mes, mode: upsert, propertyMapping: {k: k, done: done}}
      """;

  private final Shop shop = new Shop();

  /** The object 3 has vanished, and the stream no longer has a row for 2. */
  @BeforeEach
  void objects() throws InterruptedException {
    InMemoryDataset items = shop.dataset("items", "k", "qty").commit("1", 10L, "2", 20L, "3", 30L);
    Stream mes = shop.stream("mes");
    shop.define(USUAL);
    shop.publish(mes, "{'k':'1','done':'x'}", "{'k':'2','done':'y'}", "{'k':'2','_deleted':true}");
    shop.edit("1", "a", "11");
    shop.edit("1", "b", "bee");
    shop.edit("3", "a", "soon");
    items.commit("1", 10L, "2", 20L);
    shop.sync();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a: {                  | c: {                   | discard the edits of "a" in 2 objects (to rename a property, give it renamedFrom)
          b: {type: string, writeback: true | b: {type: string | discard the edits of "b" in 1 object, as it is no longer writeback
          a: {type: string      | a: {type: long         | discard the edits of "a" in 1 object, which do not fit the type long
          k: k, qty             | k: qty, qty            | change the primary key, and so part the edits from 2 objects or move them to others
          k: {type: string}     | k: {type: long}        | change the primary key, and so part the edits from 2 objects or move them to others
          done: done            | done: other            | lose the values of "done" in 1 object, which stream "mes" no longer holds
          mode: upsert          | mode: mirror           | lose the values of "done" in 1 object, which stream "mes" no longer holds
          qty: {type: long}     | qty: {type: date}      | lose the last values of "qty" in 1 vanished object
          qty: {type: long}     | qty: {type: string}    |
          qty: qty              | qty: k                 |
          """)
  void aPutNamesWhatItWouldLose(String usual, String changed, String loss) {
    assertThat(losses(USUAL.replace(usual, changed)))
        .isEqualTo(loss == null ? List.of() : List.of(loss));
  }

  @Test
  void forceDiscardsWhatWasNamedAndIsNotAskedForAgain() {
    String changed = USUAL.replace("a: {type: string", "a: {type: long").replace("b: {", "c: {");
    shop.force = true;
    assertThat(losses(changed)).hasSize(2);
    shop.force = false;
    assertThat(losses(changed)).isEmpty();
    shop.sync();
    assertThat(shop.properties("1")).endsWith("'a':11,'c':null}");
    assertThat(shop.properties("3")).endsWith("'a':null,'c':null}");
  }

  @Test
  void anEditMadeBetweenThePutAndItsSyncIsNotDiscarded() throws InterruptedException {
    String without = USUAL.replace("b: {", "c: {");
    shop.edit("1", "b", null);
    assertThat(losses(without)).isEmpty();
    shop.edit("2", "b", "late");
    assertFails(shop::sync, CONFLICT, "the edit of \"b\" in the object \"2\"");
    shop.force = true;
    shop.define(without);
    assertThat(shop.properties("2")).doesNotContain("late");
  }

  @Test
  void aRenameKeepsValuesAndHistoryAndChangesNoObject() {
    long changes = shop.state().lastChange();
    String renamed =
        """
        primaryKey: id
        properties:
          id: {type: string, renamedFrom: k}
          count: {type: long, renamedFrom: qty}
          made: {type: string, renamedFrom: done}
          c: {type: string, writeback: true, renamedFrom: a}
          b: {type: string, writeback: true}
        """;
    assertThat(losses(renamed)).isEmpty();
    shop.sync();
    assertThat(shop.properties("2"))
        .isEqualTo("{'id':'2','count':20,'made':'y','c':null,'b':null}");
    assertThat(shop.properties("3"))
        .isEqualTo("{'id':'3','count':30,'made':null,'c':'soon','b':null}");
    assertThat(shop.state().lastChange()).isEqualTo(changes);
    assertThat(shop.changes(5).get(0).changed()).containsExactly("c");
    assertThat(shop.put(renamed).sync()).isNull();
  }

  @Test
  void aSwapHappensOnceThoughTheFileKeepsSayingSo() {
    String swapped =
        USUAL.replace("a: {", "a: {renamedFrom: b, ").replace("b: {", "b: {renamedFrom: a, ");
    for (String each : List.of(swapped, swapped, "displayName: Other\n" + swapped)) {
      assertThat(losses(each)).isEmpty();
      shop.sync();
      assertThat(shop.properties("1")).endsWith("'a':'bee','b':'11'}");
    }
  }

  @Test
  void renamesFollowEachOtherWithinAPutAndAcrossPutsThatNeverSynced() {
    shop.put(USUAL.replace("b: {", "c: {renamedFrom: b, ").replace("a: {", "b: {renamedFrom: a, "));
    assertThat(losses(USUAL.replace("b: {", "d: {renamedFrom: c, ").replace("a: {", "b: {")))
        .isEmpty();
    shop.sync();
    assertThat(shop.properties("1")).endsWith("'b':'11','d':'bee'}");
  }

  @Test
  void aRenameOntoAnotherPropertyConvertsAndLeavesThatOnesHistory() {
    String onto =
        USUAL
            .replace("  a: {type: string, writeback: true}\n", "")
            .replace("b: {type: string", "b: {renamedFrom: a, type: long");
    shop.force = true;
    assertThat(losses(onto)).hasSize(2).anyMatch(loss -> loss.contains("\"b\" in 1 object"));
    shop.sync();
    assertThat(shop.properties("1")).endsWith("'done':'x','b':11}");
    assertThat(Json.write(shop.changes(6).get(0).after()))
        .contains("\"b (before version 2)\":\"bee\"");
  }

  @Test
  void anUnsoundRenameIsRefusedAndAMisspeltOneNamed() {
    assertFails(
        () -> shop.put(USUAL.replace("a: {", "a: {renamedFrom: a, ")),
        INVALID_DEFINITION,
        "itself");
    assertFails(
        () -> shop.put(USUAL.replace("writeback:", "renamedFrom: z, writeback:")),
        INVALID_DEFINITION,
        "both \"a\" and \"b\" are renamedFrom \"z\"");
    assertThat(shop.put(USUAL.replace("a: {", "c: {renamedFrom: z, ")).warnings())
        .containsExactly("The type had no property \"z\", so \"c\" is a new one.");
  }

  private List<String> losses(String yaml) {
    return shop.put(yaml).losses().stream().map(Loss::effect).toList();
  }
}
