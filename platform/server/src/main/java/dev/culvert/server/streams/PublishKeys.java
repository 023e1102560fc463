package dev.culvert.server.streams;

import dev.culvert.proto.publishing.PublishKey;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.store.access.Audit;
import dev.culvert.store.access.Scope;
import dev.culvert.store.access.Suspensions;
import dev.culvert.store.database.Rows;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.names.Rids;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.streams.Stream;
import dev.culvert.store.streams.Streams;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;

/** The keys that publish to streams. Only their hashes are kept. */
public final class PublishKeys {
  private static final String LIVE =
      """
      SELECT k.rid AS key_rid, k.created_at AS key_created_at, r.*
      FROM publish_key k JOIN resource r ON r.rid = k.stream_rid
      WHERE k.revoked_at IS NULL
      """;
  private static final RowMapper<Key> KEY =
      (row, context) ->
          new Key(
              row.getString("key_rid"),
              row.getString("api_name"),
              Rows.instant(row, "key_created_at"));

  /** A key without its secret. */
  public record Key(String rid, String stream, Instant createdAt) {}

  /** A new key, the one time that it is shown. */
  public record IssuedKey(String rid, String stream, String publishKey, List<String> warnings) {}

  /** What a valid secret is good for. */
  record Grant(String keyRid, Stream stream) {}

  private PublishKeys() {}

  static IssuedKey create(
      Handle handle, Scope scope, Stream stream, HostPort relay, Fingerprint authority) {
    Invitation invitation = Invitation.issue(Invitation.Kind.PUBLISH_KEY, relay, authority);
    String rid = Rids.create("publish-key", scope.ontologyRid());
    handle.execute(
        "INSERT INTO publish_key (rid, stream_rid, hash) VALUES (?, ?, ?)",
        rid,
        stream.rid(),
        Invitation.hash(invitation.secret()));
    Audit.record(handle, scope, "publish-key.create", rid, stream.apiName());
    String local =
        "The key names the relay as %s, which only this machine can reach. For a publisher"
            + " elsewhere, start culvert serve with --relay-address HOST:PORT and create another.";
    return new IssuedKey(
        rid,
        stream.apiName(),
        new PublishKey(invitation, stream.rid(), stream.key()).encode(),
        relay.isLocalOnly() ? List.of(local.formatted(relay)) : List.of());
  }

  static List<Key> list(Handle handle, Stream stream) {
    return handle
        .select(LIVE + "AND r.rid = ? ORDER BY k.created_at", stream.rid())
        .map(KEY)
        .list();
  }

  /** Once this commits, no batch that was sent with the key can. */
  public static Key revoke(Handle handle, Scope scope, String rid) {
    Key key =
        handle
            .select(
                LIVE + "AND k.rid = ? AND r.ontology_rid = ?",
                Rids.printable(rid),
                scope.ontologyRid())
            .map(KEY)
            .findOne()
            .orElseThrow(
                () ->
                    new CulvertException(
                        ErrorCode.NOT_FOUND,
                        "there is no publish key \"" + rid + "\"",
                        "See a stream's keys: culvert streams key list STREAM"));
    Streams.lock(handle, Streams.get(handle, scope, key.stream()).rid());
    handle.execute("UPDATE publish_key SET revoked_at = now() WHERE rid = ?", rid);
    Audit.record(handle, scope, "publish-key.revoke", rid, key.stream());
    return key;
  }

  static Grant authenticate(Handle handle, String secret, String streamRid) {
    Grant grant =
        handle
            .select(LIVE + "AND k.hash = ?", Invitation.hash(secret))
            .map(
                (row, context) ->
                    new Grant(
                        row.getString("key_rid"),
                        Streams.of(handle, Resources.ROW.map(row, context))))
            .findOne()
            .orElseThrow(PublishKeys::refused);
    if (Suspensions.has(handle, grant.keyRid())) {
      // A publisher gives up at a refusal that is not retryable.
      throw CulvertException.retryable(
          ErrorCode.UNAUTHENTICATED,
          Suspensions.reason("the publish key") + ".",
          Suspensions.HINT,
          null);
    }
    if (!grant.stream().rid().equals(streamRid)) {
      throw new CulvertException(
          ErrorCode.FORBIDDEN,
          "this publish key is for " + grant.stream().resource().described() + " alone",
          "Issue a key for the other stream: culvert streams key create STREAM");
    }
    return grant;
  }

  static void requireLive(Handle handle, String keyRid) {
    String live = "SELECT EXISTS (SELECT FROM publish_key WHERE rid = ? AND revoked_at IS NULL)";
    if (!handle.select(live, keyRid).mapTo(boolean.class).one()) {
      throw refused();
    }
  }

  static CulvertException refused() {
    return new CulvertException(
        ErrorCode.UNAUTHENTICATED,
        "the publish key is revoked, or unknown to this platform",
        "Issue another with `culvert streams key create STREAM`. What is spooled is then sent.");
  }
}
