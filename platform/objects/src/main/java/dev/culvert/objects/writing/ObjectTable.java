package dev.culvert.objects.writing;

import dev.culvert.objects.types.TypeState;
import dev.culvert.objects.values.ObjectId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.argument.Argument;
import org.postgresql.PGConnection;

/** The table of one type's {@link StoredObject}s. */
final class ObjectTable {
  private static final String COLUMNS = "version, holders, last_change, id, shown, waiting";

  private final Handle handle;
  private final String name;

  ObjectTable(Handle handle, TypeState type) {
    this.handle = handle;
    name = type.objectTable();
  }

  /** Without its index, which is quicker built at the end. The free space is for updates. */
  void create() {
    handle.execute(
        """
        CREATE TABLE %s (
          version     bigint NOT NULL,
          holders     bigint NOT NULL,
          last_change bigint NOT NULL,
          id          bytea NOT NULL,
          shown       text COLLATE "C" NOT NULL,
          waiting     text COLLATE "C"
        ) WITH (fillfactor = 90)
        """
            .formatted(name));
  }

  static void encode(StoredObject object, CopyBuffer rows) {
    rows.row(6).add(object.version()).add(object.holders()).add(object.lastChange());
    rows.add(object.id().bytes()).add(object.shown()).add(object.waiting());
  }

  /** Only in the transaction that created the table. */
  void load(CopyBuffer rows) {
    rows.copyInto(handle, name, ", FREEZE");
  }

  void index() {
    handle.execute("ALTER TABLE " + name + " ADD PRIMARY KEY (id)");
  }

  /** The joined tokens of an object that was loaded twice. */
  Optional<String> duplicate() {
    return handle
        .select("SELECT min(shown) FROM " + name + " GROUP BY id HAVING count(*) > 1 LIMIT 1")
        .mapTo(String.class)
        .findOne();
  }

  Map<ObjectId, StoredObject> read(Collection<ObjectId> ids) {
    Map<ObjectId, StoredObject> found = new HashMap<>();
    handle
        .createQuery("SELECT " + COLUMNS + " FROM " + name + " WHERE id = ANY (?)")
        .bind(0, array("bytea", ids.stream().map(ObjectId::bytes).toArray(byte[][]::new)))
        .map(
            (row, context) ->
                new StoredObject(
                    new ObjectId(row.getBytes(4)),
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getString(5),
                    row.getString(6)))
        .forEach(object -> found.put(object.id(), object));
    return found;
  }

  void write(List<StoredObject> objects) {
    if (objects.isEmpty()) {
      return;
    }
    handle
        .createUpdate(
            """
            INSERT INTO %s SELECT * FROM unnest(?, ?, ?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE
            SET version = excluded.version, holders = excluded.holders,
                last_change = excluded.last_change, shown = excluded.shown,
                waiting = excluded.waiting
            """
                .formatted(name))
        .bind(0, array("int8", objects.stream().mapToLong(StoredObject::version).toArray()))
        .bind(1, array("int8", objects.stream().mapToLong(StoredObject::holders).toArray()))
        .bind(2, array("int8", objects.stream().mapToLong(StoredObject::lastChange).toArray()))
        .bind(3, array("bytea", objects.stream().map(o -> o.id().bytes()).toArray(byte[][]::new)))
        .bind(4, array("text", objects.stream().map(StoredObject::shown).toArray(String[]::new)))
        .bind(5, array("text", objects.stream().map(StoredObject::waiting).toArray(String[]::new)))
        .execute();
  }

  /** The driver's own arrays travel in binary. */
  private static Argument array(String type, Object elements) {
    return (position, statement, context) ->
        statement.setArray(
            position,
            statement.getConnection().unwrap(PGConnection.class).createArrayOf(type, elements));
  }
}
