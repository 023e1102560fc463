package dev.culvert.store.access;

import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * The credentials that a restore brought back, any of which may have been revoked after the backup.
 * Opening a restored database suspends them all, in {@code afterMigrate.sql}.
 */
public final class Suspensions {
  /** The next step for whoever is refused. */
  public static final String HINT =
      "The platform's admin lifts this with `culvert restored confirm`. Nothing else needs to change.";

  /** What can be suspended. An agent stands for all its boxes. */
  public enum Kind {
    TOKEN,
    PUBLISH_KEY,
    AGENT,
    RELAY
  }

  /**
   * A credential that is suspended.
   *
   * @param rid for a relay, its name
   * @param ontology null for a relay
   * @param name a token's role and label, a key's stream, an agent's name or a relay's address
   */
  public record Suspended(Kind kind, String rid, @Nullable String ontology, String name) {}

  private Suspensions() {}

  /** Why a caller is refused, given what it presented, such as "the token". */
  public static String reason(String credential) {
    return credential + " is suspended, because the platform was restored from a backup";
  }

  public static boolean has(Handle handle, String rid) {
    return handle
        .select("SELECT EXISTS (SELECT FROM suspension WHERE rid = ?)", rid)
        .mapTo(Boolean.class)
        .one();
  }

  /** Those that have not been revoked or deleted since: all, or one ontology's and the relays. */
  public static List<Suspended> list(Handle handle, @Nullable String ontologyRid) {
    return handle
        .select(
            """
            SELECT c.*, o.api_name FROM suspension JOIN credential c USING (rid)
            LEFT JOIN ontology o ON o.rid = c.ontology_rid
            WHERE coalesce(c.ontology_rid = ?, true) ORDER BY o.api_name, kind, name, c.rid
            """,
            ontologyRid)
        .map(
            (row, context) ->
                new Suspended(
                    Kind.valueOf(row.getString("kind")),
                    row.getString("rid"),
                    row.getString("api_name"),
                    row.getString("name")))
        .list();
  }

  /** Orders confirmations, until the transaction ends. It holds up no reader. */
  public static void lock(Handle handle) {
    handle.execute("LOCK TABLE suspension IN EXCLUSIVE MODE");
  }

  public static void liftAll(Handle handle) {
    handle.execute("DELETE FROM suspension");
  }
}
