package dev.culvert.server.console;

import static dev.culvert.store.access.Role.READER;

import dev.culvert.server.api.Api;
import dev.culvert.server.api.Call;
import dev.culvert.store.access.ApiTokens;
import dev.culvert.store.access.Caller;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.database.Database;
import dev.culvert.store.secrets.BearerSecrets;
import java.util.HexFormat;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Browsers' sessions, and the one-time links that start them. Only their hashes are kept. */
public final class ConsoleSessions {
  private enum Purpose {
    SESSION(12 * 60),
    LINK(5);

    private final int minutes;

    Purpose(int minutes) {
      this.minutes = minutes;
    }
  }

  /**
   * A link that signs a browser in, once.
   *
   * @param path below the server's address. Its code is a fragment, which reaches no proxy's log.
   */
  public record Link(String path, long validSeconds) {}

  private ConsoleSessions() {}

  public static void addTo(Api api, Database database) {
    api.global()
        .post("/console-links", READER, "Create a one-time link that signs a browser in")
        .query("ontology")
        .returns(Link.class, call -> database.query(handle -> link(handle, call)));
  }

  public static void expire(Handle handle) {
    handle.execute("DELETE FROM console_secret WHERE expires_at < now()");
  }

  private static Link link(Handle handle, Call call) {
    String next =
        call.query("ontology")
            .map(name -> Ontologies.enter(handle, call.caller(), name).ontology())
            .map(ontology -> "?next=" + Addresses.encode(Addresses.of(ontology)))
            .orElse("");
    String code = issue(handle, Purpose.LINK, call.caller());
    return new Link(SignIn.PATH + next + "#" + code, Purpose.LINK.minutes * 60L);
  }

  static Optional<Caller> redeemLink(Handle handle, String code) {
    return caller(
        handle,
        """
        DELETE FROM console_secret WHERE hash = ? AND purpose = 'LINK' AND expires_at > now()
        RETURNING token_rid
        """,
        code);
  }

  /** Returns the session's secret. */
  static String start(Handle handle, Caller caller) {
    return issue(handle, Purpose.SESSION, caller);
  }

  /** Empty once the session has ended or its token is revoked. */
  static Optional<Caller> holder(Handle handle, String secret) {
    return caller(
        handle,
        """
        SELECT token_rid FROM console_secret
        WHERE hash = ? AND purpose = 'SESSION' AND expires_at > now()
        """,
        secret);
  }

  static void end(Handle handle, String secret) {
    handle.execute(
        "DELETE FROM console_secret WHERE hash = ?", (Object) BearerSecrets.hash(secret));
  }

  /** What the session's pages send with each change. The secret cannot be worked out from it. */
  static String csrfToken(String secret) {
    return HexFormat.of().formatHex(BearerSecrets.hash("csrf " + secret));
  }

  private static String issue(Handle handle, Purpose purpose, Caller caller) {
    String secret = BearerSecrets.generate();
    handle.execute(
        "INSERT INTO console_secret VALUES (?, ?, ?, now() + make_interval(mins => ?))",
        BearerSecrets.hash(secret),
        purpose.name(),
        caller.tokenRid(),
        purpose.minutes);
    return secret;
  }

  private static Optional<Caller> caller(Handle handle, String sql, String secret) {
    return handle
        .select(sql, (Object) BearerSecrets.hash(secret))
        .mapTo(String.class)
        .findOne()
        .flatMap(rid -> ApiTokens.holder(handle, rid));
  }
}
