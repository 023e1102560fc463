package dev.culvert.objects;

import static dev.culvert.objects.SyncTest.assertFails;
import static dev.culvert.store.errors.ErrorCode.INVALID_DEFINITION;
import static dev.culvert.store.errors.ErrorCode.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.objects.types.ObjectTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeDefinitionsTest {
  private static final String PROPERTIES =
      """
      apiName: Item
      primaryKey: k
      properties:
        k: {type: string}
        qty: {type: long}
        done: {type: long}
        note: {type: string, writeback: true}
        left: {type: long, derived: qty - done}
        late: {type: boolean, derived: left > 0}
      """;
  private static final String SOUND =
      PROPERTIES
          + """
          datasources:
            - {type: dataset, dataset: items, propertyMapping: {k: id, qty: qty}}
            - {type: stream, stream: mes, mode: upsert, propertyMapping: {k: k, done: done}}
          """;

  private final Shop shop = new Shop();

  @BeforeEach
  void sources() {
    shop.dataset("items", "id", "qty").commit("a", 1L);
    shop.stream("mes");
    shop.stream("pairs", "k", "step");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          primaryKey: k | primaryKey: [k, qty] | primaryKey must be a single value
          primaryKey: k | primaryKey: id | "id" is not one of the properties
          primaryKey: k | primaryKey: note | cannot be writeback or derived
          k: id, | '' | dataset "items" does not map the primary key
          note: | the_note: | "the_note" is not camelCase
          note: | Note: | "Note" is not camelCase
          note: | qTY: | differ only in case
          apiName: Item | apiName: work-order | "work-order" is not camelCase
          qty: qty | qty: Qty | has no column "Qty"
          qty: qty | amount: qty | maps "amount", which is not one of the properties
          done: done | qty: done | both dataset "items" and stream "mes" map the property "qty"
          qty: qty | note: qty | which is a writeback property
          qty: qty | left: qty | which is a derived property
          dataset, dataset: items | stream, stream: mes, mode: mirror | stream "mes" is a datasource twice
          k: k, | k: other, | the key of stream "mes" is [k]
          stream: mes | stream: pairs | the key of stream "pairs" is [k, step]
          mode: upsert | mode: merge | must be one of mirror, upsert
          qty - done | int(string(late)) | cycle: left -> late -> left
          qty - done | left + 1 | cycle: left -> left
          qty - done | qty - dnoe | properties.left.derived, column 7: there is no property
          qty - done | note | gives string, but long is needed
          writeback: true | writeback: true, derived: k | both writeback and derived
          qty: {type: long} | qty: {type: number} | properties.qty.type: "number" is not a type
          """)
  void refuses(String sound, String unsound, String message) {
    assertFails(() -> shop.put(SOUND.replace(sound, unsound)), INVALID_DEFINITION, message);
  }

  @Test
  void anotherOntologysDatasetDoesNotExist() {
    assertFails(() -> new Shop().put(SOUND), NOT_FOUND, "no dataset \"items\"");
  }

  @Test
  void datasourcesAreKeptUnlessAnEmptyListIsGiven() {
    assertThat(shop.put(SOUND).warnings()).isEmpty();
    shop.sync();
    ObjectTypes.Put kept = shop.put(PROPERTIES);
    assertThat(kept.warnings()).singleElement().asString().contains("present ones are kept");
    assertThat(kept.sync()).isNull();
    assertThat(shop.define(PROPERTIES + "datasources: []").rowsRemoved()).isEqualTo(1);
    assertThat(shop.objects().get("a").sourceVanished()).isTrue();
  }
}
