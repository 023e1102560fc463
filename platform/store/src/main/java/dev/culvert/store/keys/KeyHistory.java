package dev.culvert.store.keys;

import dev.culvert.store.database.AdvisoryLock;
import dev.culvert.store.database.Rows;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * The public keys that a use has had. Each was endorsed by the one before, so whoever knows one can
 * trust its successors without trusting the database.
 */
public final class KeyHistory {
  /** One key of a use. */
  record Generation(int number, PublicSealingKey key) {}

  /**
   * The key in use.
   *
   * @param awaitedBy the nodes that have yet to fetch it
   */
  public record Standing(String key, int generation, Instant createdAt, List<String> awaitedBy) {}

  private record Entry(Generation generation, @Nullable ByteBuffer endorsement) {}

  private KeyHistory() {}

  /** Until the transaction ends, no other makes or changes a key, and no backup begins. */
  public static void lock(Handle handle) {
    AdvisoryLock.KEYS.lockForTransaction(handle);
  }

  public static List<Standing> list(Handle handle) {
    return handle
        .select(
            """
            SELECT DISTINCT ON (name) name, generation, created_at,
                   ARRAY(SELECT DISTINCT node FROM key_holder JOIN key_delivery d USING (name, inbox)
                         WHERE name = k.name ORDER BY node) AS awaited_by
            FROM sealing_key k ORDER BY name DESC, generation DESC
            """)
        .map(
            (row, context) ->
                new Standing(
                    row.getString("name"),
                    row.getInt("generation"),
                    Rows.instant(row, "created_at"),
                    List.of((String[]) row.getArray("awaited_by").getArray())))
        .list();
  }

  /** What the database says is in use. */
  static Optional<Generation> last(Handle handle, KeyUse use) {
    return entries(handle, use).stream().map(Entry::generation).reduce((a, b) -> b);
  }

  /** The key in use, if it is the known one or descends from it. */
  static Optional<Generation> latestFrom(Handle handle, KeyUse use, PublicSealingKey known) {
    return trustedFrom(handle, use, known).stream().reduce((a, b) -> b);
  }

  /** The known key and its successors; none unless they lead to the key in use. */
  static List<Generation> trustedFrom(Handle handle, KeyUse use, PublicSealingKey known) {
    List<Generation> trusted = new ArrayList<>();
    for (Entry entry : entries(handle, use)) {
      Generation next = entry.generation();
      boolean endorsed =
          !trusted.isEmpty()
              && entry.endorsement() != null
              && trusted
                  .get(trusted.size() - 1)
                  .key()
                  .signed(succession(use, next.key()), entry.endorsement().array());
      if (endorsed || next.key().equals(known)) {
        trusted.add(next);
      } else {
        trusted.clear();
      }
    }
    return trusted;
  }

  /** Puts the key in use, and returns its generation. */
  static int add(Handle handle, KeyUse use, PublicSealingKey key, @Nullable SealingKey before) {
    int generation = last(handle, use).map(Generation::number).orElse(0) + 1;
    handle.execute(
        """
        INSERT INTO sealing_key (name, generation, public_key, endorsement)
        VALUES (?, ?, ?, decode(?, 'hex'))
        """,
        use.file(),
        generation,
        key.text(),
        before == null ? null : HexFormat.of().formatHex(before.sign(succession(use, key))));
    return generation;
  }

  private static String succession(KeyUse use, PublicSealingKey next) {
    return "culvert next " + use.file() + " " + next.text();
  }

  private static List<Entry> entries(Handle handle, KeyUse use) {
    return handle
        .select("SELECT * FROM sealing_key WHERE name = ? ORDER BY generation", use.file())
        .map(
            (row, context) -> {
              byte[] endorsement = row.getBytes("endorsement");
              return new Entry(
                  new Generation(
                      row.getInt("generation"), new PublicSealingKey(row.getString("public_key"))),
                  endorsement == null ? null : ByteBuffer.wrap(endorsement));
            })
        .list();
  }
}
