package dev.culvert.datasets.storage;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.json.Json;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * Keeps a storage to one platform. A stamp in its root names the platform, and holds a token that
 * is replaced every minute. So it also tells the platform from a copy of its database, which knows
 * the earlier tokens alone, and the storage from a copy of it, which holds an earlier one.
 */
final class StorageOwnership {
  static final String FILE = "culvert-storage.json";

  /** What the admin writes in place of the stamp. A copy that broke off can leave an empty file. */
  static final String ACCEPT = "accept";

  private static final int FORMAT = 1;

  /** The times put the tokens in order, so they rise even if the clock is set back. */
  private static final String NOW =
      """
      (SELECT greatest(clock_timestamp(), max(greatest(issued_at, written_at)) + interval '1 us')
       FROM storage_claim)
      """;

  private final Database database;

  /** What the stamp says of a storage that is no other platform's. */
  enum Standing {
    /** It holds this platform's latest stamp. */
    OURS,
    /** It has no stamp, or that of another place or an earlier time. It may lack files. */
    UNPROVEN,
    /** The admin has asked for the storage to be taken with whatever it holds. */
    AS_IT_IS
  }

  record Stamp(int format, UUID platform, String location, UUID token) {}

  StorageOwnership(Database database) {
    this.database = database;
  }

  /** Throws if the storage is another platform's. */
  Standing examine(Volume volume) {
    String location = volume.place().toString();
    // Read before the stamp, so that one which is replaced meanwhile does not look old.
    Instant latest =
        database
            .query(
                handle ->
                    handle
                        .select(
                            """
                            SELECT max(issued_at) FROM storage_claim
                            WHERE location = ? AND written_at IS NOT NULL
                            """,
                            location)
                        .mapTo(Instant.class)
                        .findOne())
            .orElse(Instant.EPOCH);
    String text = read(volume);
    if (!isStamp(text)) {
      return text.isEmpty() ? Standing.UNPROVEN : Standing.AS_IT_IS;
    }
    Stamp stamp = parse(volume, text);
    if (!platform().equals(stamp.platform())) {
      throw taken(volume, "belongs to another Culvert platform");
    } else if (!location.equals(stamp.location())) {
      return Standing.UNPROVEN;
    }
    Instant written =
        written(stamp).orElseThrow(() -> taken(volume, "is used by another copy of this platform"));
    return written.isBefore(latest) ? Standing.UNPROVEN : Standing.OURS;
  }

  /** Throws unless this platform may write to the storage and sweep it. */
  void check(Volume volume) {
    Stamp stamp =
        Optional.of(read(volume))
            .filter(StorageOwnership::isStamp)
            .map(text -> parse(volume, text))
            .filter(it -> volume.place().toString().equals(it.location()))
            .orElseThrow(
                () ->
                    new CulvertException(
                        ErrorCode.UNAVAILABLE,
                        "the storage " + volume.place() + " lacks this platform's " + FILE,
                        "Check that it is mounted, and shared by every server and worker. To claim"
                            + " it anew, restart them all, or set it again if it is an ontology's."));
    if (written(stamp).isEmpty()) {
      throw taken(volume, "is used by another platform, or another copy of this one");
    }
  }

  /** Call it outside a transaction: the token must be known before it is on the storage. */
  void stamp(Volume volume) {
    Stamp stamp = new Stamp(FORMAT, platform(), volume.place().toString(), UUID.randomUUID());
    database.execute(
        handle ->
            handle.execute(
                "INSERT INTO storage_claim VALUES (?, ?, %s)".formatted(NOW),
                stamp.token(),
                stamp.location()));
    volume.write(FILE, Json.write(stamp) + "\n");
    database.execute(
        handle ->
            handle.execute(
                """
                WITH old AS (
                  DELETE FROM storage_claim
                  WHERE location = ? AND issued_at < (
                    SELECT issued_at FROM storage_claim WHERE location = ? AND written_at IS NOT NULL
                    ORDER BY issued_at DESC OFFSET 1000 LIMIT 1))
                UPDATE storage_claim SET written_at = %s WHERE token = ?
                """
                    .formatted(NOW),
                stamp.location(),
                stamp.location(),
                stamp.token()));
  }

  /** Empty if this database never issued the token. */
  private Optional<Instant> written(Stamp stamp) {
    return database.query(
        handle ->
            handle
                .select(
                    "SELECT coalesce(written_at, %s) FROM storage_claim WHERE token = ?"
                        .formatted(NOW),
                    stamp.token())
                .mapTo(Instant.class)
                .findOne());
  }

  private UUID platform() {
    return database.query(
        handle -> handle.select("SELECT id FROM storage_owner").mapTo(UUID.class).one());
  }

  /** Empty if there is no file. */
  private static String read(Volume volume) {
    return volume.read(FILE).orElse("").replace("\uFEFF", "").strip();
  }

  private static boolean isStamp(String text) {
    return !text.isEmpty() && !text.equals(ACCEPT);
  }

  private static Stamp parse(Volume volume, String text) {
    try {
      JsonNode tree = Json.MAPPER.readTree(text);
      if (tree.path("format").asInt() > FORMAT) {
        throw new CulvertException(
            ErrorCode.CONFLICT,
            "the storage " + volume.place() + " was written by a newer version of Culvert",
            "Run that version or a later one.");
      } else if (tree.hasNonNull("token")) {
        return Json.MAPPER.treeToValue(tree, Stamp.class);
      }
    } catch (JsonProcessingException e) {
      LoggerFactory.getLogger(StorageOwnership.class).debug("cannot read {}", FILE, e);
    }
    throw taken(volume, "has a " + FILE + " that Culvert did not write");
  }

  private static CulvertException taken(Volume volume, String problem) {
    return new CulvertException(
        ErrorCode.CONFLICT,
        "the storage " + volume.place() + " " + problem,
        "Give each platform a place of its own. If no other will use this one again, delete "
            + volume.place()
            + "/"
            + FILE
            + ".");
  }
}
