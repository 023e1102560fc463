package dev.culvert.objects.changes;

import static java.util.Objects.requireNonNull;

import dev.culvert.objects.types.PropertyValues;
import dev.culvert.objects.types.TypeState;
import dev.culvert.store.database.Rows;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.names.Rids;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/**
 * A type's changes. The type has one writer at a time, who numbers them in the transaction that
 * makes them, so they become visible in order and without gaps. Each such commit notifies the topic
 * that is the type's rid.
 */
public final class ChangeLog {
  /** A read takes further batches until it has this much. */
  private static final int READ_BYTES = 128 << 10;

  private static final int HISTORY_CHARACTERS = 8 << 20;

  /** Some changes, and where to go on from. */
  public record Page(List<Change> changes, ChangeCursor next) {}

  private ChangeLog() {}

  public static void create(Handle handle, TypeState type) {
    handle
        .createScript(
            """
            CREATE TABLE %1$s (
              last     bigint PRIMARY KEY,
              first    bigint NOT NULL,
              time     timestamptz NOT NULL DEFAULT clock_timestamp(),
              chain_id text COLLATE "C" NOT NULL,
              lines    text NOT NULL
            ) WITH (toast_tuple_target = 8160);
            ALTER TABLE %1$s ALTER lines SET STORAGE EXTERNAL;
            CREATE INDEX ON %1$s (chain_id);
            """
                .formatted(type.changeTable()))
        .execute();
  }

  public static void append(Handle handle, TypeState type, List<ChangeBatch> batches) {
    String insert =
        "INSERT INTO " + type.changeTable() + " (last, first, chain_id, lines) VALUES (?, ?, ?, ?)";
    for (ChangeBatch batch : batches) {
      handle.execute(insert, batch.last(), batch.first(), batch.chainId(), batch.lines());
    }
  }

  /** The cursor after all the changes that this state has seen. */
  public static ChangeCursor end(TypeState type) {
    return ChangeCursor.after(type, type.lastChange());
  }

  /** The next changes, as far as this state has seen them: none at the end. */
  public static Page read(Handle handle, TypeState type, ChangeCursor after) {
    if (after.change() > type.lastChange()) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "the cursor " + after + " lies past the type's latest change",
          "The platform may have been restored from a backup. List the objects again, and go on"
              + " from the listing's cursor.");
    }
    if (after.change() == type.lastChange()) {
      return new Page(List.of(), after);
    }
    Query query =
        handle.select(
            """
            SELECT * FROM (
              SELECT *, sum(octet_length(lines)) OVER (ORDER BY last) - octet_length(lines) AS taken
              FROM (SELECT * FROM %s WHERE last > ? ORDER BY last LIMIT 100) next) counted
            WHERE taken < ? ORDER BY last
            """
                .formatted(type.changeTable()),
            after.change(),
            READ_BYTES);
    List<ChangeBatch.Entry> entries = entries(query, type, after.change() + 1, type.lastChange());
    if (entries.isEmpty() || entries.get(0).number() != after.change() + 1) {
      throw new CulvertException(
          ErrorCode.LIMIT_EXCEEDED,
          "the cursor %s is too old: the changes after it are no longer kept (%s, %s)"
              .formatted(after, Limit.OBJECT_CHANGE_DAYS.setting(), Limit.OBJECT_CHANGES.setting()),
          "List the objects again, and go on from the listing's cursor.");
    }
    return new Page(
        entries.stream().map(ChangeBatch.Entry::change).toList(),
        ChangeCursor.after(type, entries.get(entries.size() - 1).number()));
  }

  /** An object's kept changes, from the one of this number backwards. */
  public static List<Change> history(Handle handle, TypeState type, long latest, int limit) {
    String select =
        "SELECT * FROM " + type.changeTable() + " WHERE last >= ? ORDER BY last LIMIT 1";
    List<Change> changes = new ArrayList<>();
    long number = latest;
    long characters = 0;
    while (number > 0 && changes.size() < limit) {
      if (characters > HISTORY_CHARACTERS) {
        throw new CulvertException(
            ErrorCode.LIMIT_EXCEEDED,
            "the object's latest "
                + changes.size()
                + " changes hold more than 8 MB, and there are more",
            "Ask for fewer: add --limit " + changes.size() + ".");
      }
      List<ChangeBatch.Entry> found = entries(handle.select(select, number), type, number, number);
      for (ChangeBatch.Entry entry : found) {
        changes.add(entry.change());
        characters += characters(entry.change().before()) + characters(entry.change().after());
      }
      number = found.isEmpty() ? 0 : found.get(0).previous();
    }
    return changes;
  }

  /** The first changes of one cause. */
  public static List<Change> ofChain(Handle handle, TypeState type, String chainId, int limit) {
    String select =
        "SELECT * FROM %s WHERE chain_id = ? AND last > ? ORDER BY last LIMIT 1"
            .formatted(type.changeTable());
    List<Change> changes = new ArrayList<>();
    long after = 0;
    while (after < type.lastChange() && changes.size() < limit) {
      Query query = handle.select(select, Rids.printable(chainId), after);
      List<ChangeBatch.Entry> found = entries(query, type, 0, type.lastChange());
      found.stream().limit(limit - changes.size()).forEach(entry -> changes.add(entry.change()));
      after = found.isEmpty() ? type.lastChange() : found.get(found.size() - 1).number();
    }
    return changes;
  }

  /** Keeps the changes after the cursor for a resource that follows them, while it lags. */
  public static void pin(Handle handle, TypeState type, String consumerRid, ChangeCursor read) {
    handle.execute(
        """
        INSERT INTO object_change_pin VALUES (?, ?, ?)
        ON CONFLICT (type_id, consumer_rid) DO UPDATE SET read_change = excluded.read_change
        """,
        type.id(),
        consumerRid,
        read.change());
  }

  /** Forgets the oldest changes, up to the first that must be kept, so that none is left alone. */
  public static void expire(Handle handle, TypeState type, Limits limits) {
    handle
        .createUpdate(
            """
            DELETE FROM %1$s WHERE last < coalesce((
              SELECT last FROM %1$s
              WHERE last > :lastChange - :count AND time > now() - :days * interval '1 day'
                 OR last > (SELECT min(read_change) FROM object_change_pin WHERE type_id = :type)
                    AND time > now() - :lagDays * interval '1 day'
              ORDER BY last LIMIT 1), :lastChange + 1)
            """
                .formatted(type.changeTable()))
        .bind("type", type.id())
        .bind("lastChange", type.lastChange())
        .bind("count", limits.get(Limit.OBJECT_CHANGES))
        .bind("days", limits.get(Limit.OBJECT_CHANGE_DAYS))
        .bind("lagDays", limits.get(Limit.CONSUMER_LAG_DAYS))
        .execute();
  }

  private static long characters(@Nullable PropertyValues values) {
    return values == null ? 0 : values.characters();
  }

  private static List<ChangeBatch.Entry> entries(Query query, TypeState type, long from, long to) {
    return query
        .map(
            (row, context) ->
                new ChangeBatch(
                        row.getLong("first"),
                        row.getLong("last"),
                        row.getString("chain_id"),
                        row.getString("lines"))
                    .entries(
                        type, requireNonNull(type.layout()), Rows.instant(row, "time"), from, to))
        .list()
        .stream()
        .flatMap(List::stream)
        .toList();
  }
}
