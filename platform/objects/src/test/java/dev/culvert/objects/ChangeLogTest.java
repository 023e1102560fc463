package dev.culvert.objects;

import static dev.culvert.objects.Shop.DATABASE;
import static dev.culvert.objects.SyncTest.assertFails;
import static dev.culvert.store.errors.ErrorCode.CONFLICT;
import static dev.culvert.store.errors.ErrorCode.INVALID_ARGUMENT;
import static dev.culvert.store.errors.ErrorCode.LIMIT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.objects.changes.Change;
import dev.culvert.objects.changes.ChangeLog;
import dev.culvert.objects.changes.Cursor;
import dev.culvert.objects.types.ObjectTypes;
import dev.culvert.objects.types.TypeState;
import dev.culvert.objects.writing.Upkeep;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.streams.Stream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChangeLogTest {
  private final Shop shop = new Shop();
  private final Stream mes = shop.stream("mes");

  @BeforeEach
  void fiveChangesInThreePublishes() {
    shop.define(
        """
        properties: {k: {type: string}, v: {type: long}}
        datasources: [{type: stream, stream: mes, mode: mirror, propertyMapping: {k: k, v: v}}]
        """);
    shop.publish(mes, "{'k':'a','v':1}", "{'k':'b','v':1}");
    shop.publish(mes, "{'k':'a','v':2}", "{'k':'a','_deleted':true}");
    shop.publish(mes, "{'k':'a','v':3}");
  }

  @Test
  void readingGoesOnFromAnyChange() {
    Cursor third = Cursor.parse(shop.type.rid(), shop.changes(0).get(2).cursor());
    assertThat(shop.log(third.change())).containsExactly("VANISHED a", "RESTORED a");
    assertFails(() -> Cursor.parse(mes.rid(), third.toString()), INVALID_ARGUMENT, "not a cursor");
    assertFails(() -> shop.log(6), CONFLICT, "past the type's latest change");
  }

  @Test
  void changesAreFoundByObjectAndByCause() {
    assertThat(history(3)).map(Change::version).containsExactly(4L, 3L, 2L);
    String chain = shop.changes(2).get(0).chainId();
    List<Change> caused =
        DATABASE.query(handle -> ChangeLog.ofChain(handle, shop.state(), chain, 9));
    assertThat(caused).map(Change::changed).containsExactly(List.of("v"), List.of());
  }

  @Test
  void aCursorBeforeWhatIsKeptIsRefused() {
    expire(Limits.DEFAULTS);
    assertThat(shop.log(0)).hasSize(5);
    expire(new Limits(Map.of(Limit.OBJECT_CHANGES, 3L)));
    assertFails(() -> shop.log(1), LIMIT_EXCEEDED, "too old");
    assertThat(shop.log(2)).hasSize(3);
    assertThat(history(9)).hasSize(3);
    age(8);
    assertFails(() -> shop.log(4), LIMIT_EXCEEDED, "object-change-days");
    shop.publish(mes, "{'k':'c'}");
    assertThat(shop.log(5)).containsExactly("CREATED c");
  }

  @Test
  void aConsumerThatLagsKeepsWhatItNeedsForThirtyDays() {
    Cursor read = new Cursor(shop.type.rid(), 3);
    DATABASE.execute(handle -> ChangeLog.pin(handle, shop.state(), mes.rid(), read));
    age(29);
    assertFails(() -> shop.log(1), LIMIT_EXCEEDED, "too old");
    assertThat(shop.log(3)).hasSize(2);
    age(2);
    assertFails(() -> shop.log(3), LIMIT_EXCEEDED, "too old");
  }

  @Test
  void aDeletedTypeLeavesNoTable() {
    TypeState state = shop.state();
    Upkeep upkeep = new Upkeep(DATABASE, Shop.STATES, Limits.DEFAULTS);
    upkeep.dropDeleted();
    assertThat(tables(state)).isEqualTo(2);
    DATABASE.useTransaction(handle -> ObjectTypes.delete(handle, shop.scope, shop.type));
    upkeep.dropDeleted();
    assertThat(tables(state)).isZero();
    assertThat(shop.publish(mes, "{'k':'c','v':'no type minds this'}")).isZero();
  }

  private List<Change> history(int limit) {
    return shop.read(reader -> reader.history("a", limit));
  }

  private static int tables(TypeState type) {
    String count = "SELECT count(*) FROM pg_tables WHERE tablename IN (?, ?)";
    return DATABASE.query(
        handle ->
            handle.select(count, type.objectTable(), type.changeTable()).mapTo(int.class).one());
  }

  private void age(int days) {
    String update =
        "UPDATE " + shop.state().changeTable() + " SET time = time - ? * interval '1 day'";
    DATABASE.execute(handle -> handle.execute(update, days));
    expire(Limits.DEFAULTS);
  }

  private void expire(Limits limits) {
    DATABASE.execute(handle -> ChangeLog.expire(handle, shop.state(), limits));
  }
}
