package dev.culvert.store.connectivity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.keys.HeldKey;
import dev.culvert.store.keys.Rotation;
import dev.culvert.store.keys.SealedColumn;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Opens passwords with the private sealing key, which only workers hold. */
public final class PasswordOpener {
  private final HeldKey key;

  public PasswordOpener(HeldKey key) {
    this.key = key;
  }

  /** The password of a connection that may be used now. */
  public String open(Connection connection) {
    connection.requireUsable();
    return key.open(requireNonNull(connection.password()).base64(), connection.destination())
        .map(password -> new String(password, UTF_8))
        .orElseThrow(
            () ->
                new CulvertException(
                    ErrorCode.SOURCE_LOGIN_FAILED,
                    "the stored password of "
                        + connection.resource().described()
                        + " was sealed with another key, or for another destination",
                    "Restore the sealing key, or set it again: "
                        + connection.setPasswordCommand()));
  }

  /** Replaces the key, and seals every password with the new one. */
  public Rotation rotate(String actor) {
    return key.rotate(new Stored(), actor);
  }

  private static final class Stored implements SealedColumn {
    @Override
    public List<SealedColumn.Secret> all(Handle handle) {
      return handle
          .select("SELECT rid FROM connection WHERE sealed_password IS NOT NULL")
          .mapTo(String.class)
          .list()
          .stream()
          .map(rid -> Connections.byRid(handle, rid))
          .map(
              each ->
                  new SealedColumn.Secret(
                      each.rid(), requireNonNull(each.password()).base64(), each.destination()))
          .toList();
    }

    @Override
    public void replace(Handle handle, String rid, String sealed) {
      handle.execute("UPDATE connection SET sealed_password = ? WHERE rid = ?", sealed, rid);
    }
  }
}
