package dev.culvert.store.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/**
 * How a node gets a rotated key. To open a delivery takes both the key before it and the node's own
 * key, so neither a leaked old key nor a process that never held one can read it.
 *
 * @param key the node's own, which is never copied or backed up
 */
public record Inbox(String node, SealingKey key) {
  /** From now on the node is sent no key. */
  public static void remove(Handle handle, String node) {
    handle.execute("DELETE FROM key_holder WHERE node = ?", node);
    handle.execute("DELETE FROM key_delivery WHERE inbox NOT IN (SELECT inbox FROM key_holder)");
  }

  /** Asks for the keys after this generation, and drops the deliveries up to it. */
  void holds(Handle handle, KeyUse use, int generation) {
    handle.execute(
        """
        INSERT INTO key_holder (name, node, inbox) VALUES (?, ?, ?)
        ON CONFLICT (name, node) DO UPDATE SET inbox = excluded.inbox
        WHERE key_holder.inbox <> excluded.inbox
        """,
        use.file(),
        node,
        address());
    handle.execute(
        "DELETE FROM key_delivery WHERE name = ? AND inbox = ? AND generation <= ?",
        use.file(),
        address(),
        generation);
  }

  void sendToOthers(Handle handle, KeyUse use, SealingKey old, SealingKey next, int generation) {
    byte[] inner = old.publicKey().seal(next.keyset(), context(use)).getBytes(UTF_8);
    handle
        .select(
            "SELECT DISTINCT inbox FROM key_holder WHERE name = ? AND node <> ?", use.file(), node)
        .mapTo(String.class)
        .list()
        .forEach(
            inbox ->
                handle.execute(
                    "INSERT INTO key_delivery (name, inbox, generation, sealed) VALUES (?, ?, ?, ?)",
                    use.file(),
                    inbox,
                    generation,
                    new PublicSealingKey(inbox).seal(inner, context(use))));
  }

  /** The last key that the deliveries lead to from the held one. Anyone can have sent it. */
  SealingKey fetch(Handle handle, KeyUse use, SealingKey held, int upTo) {
    SealingKey last = held;
    for (String sealed :
        handle
            .select(
                "SELECT sealed FROM key_delivery WHERE name = ? AND inbox = ? AND generation <= ? ORDER BY generation",
                use.file(),
                address(),
                upTo)
            .mapTo(String.class)
            .list()) {
      last = open(sealed, use, last).orElse(last);
    }
    return last;
  }

  private Optional<SealingKey> open(String sealed, KeyUse use, SealingKey before) {
    Optional<byte[]> keyset =
        key.open(sealed, context(use))
            .flatMap(inner -> before.open(new String(inner, UTF_8), context(use)));
    try {
      return keyset.isEmpty() ? Optional.empty() : Optional.of(new SealingKey(keyset.get()));
    } catch (GeneralSecurityException notAKey) {
      return Optional.empty();
    }
  }

  private String address() {
    return key.publicKey().text();
  }

  private static String context(KeyUse use) {
    return "culvert delivery of " + use.file();
  }
}
