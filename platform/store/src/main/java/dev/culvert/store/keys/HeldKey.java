package dev.culvert.store.keys;

import com.google.common.collect.ImmutableList;
import dev.culvert.store.access.Audit;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/** This process's copy of a private key, which follows the rotations that any holder makes. */
public final class HeldKey implements Sealer {
  private final Database database;
  private final KeyUse use;
  private final Path file;
  private final Inbox inbox;

  /** The newest first. The others stay in memory, for a secret read just before a rotation. */
  private volatile ImmutableList<SealingKey> keys;

  private HeldKey(Database database, KeyUse use, Path file, Inbox inbox) {
    this.database = database;
    this.use = use;
    this.file = file;
    this.inbox = inbox;
    keys = ImmutableList.of(SealingKey.load(file));
  }

  /**
   * Makes a key only if the platform has none yet, and refuses any but the platform's.
   *
   * @param replace gives up the platform's key, and all that it sealed, if this is not it
   */
  public static HeldKey open(
      Database database, KeyUse use, Path folder, Inbox inbox, boolean replace) {
    Path file = folder.resolve(use.file());
    return database.inTransaction(
        handle -> {
          KeyHistory.lock(handle);
          boolean free = replace || KeyHistory.last(handle, use).isEmpty();
          if (!free && Files.notExists(file)) {
            throw notHeld(use, file + " is missing, and the platform already has such a key");
          }
          HeldKey held = new HeldKey(database, use, file, inbox);
          if (free && held.catchUp(handle).isEmpty()) {
            KeyHistory.add(handle, use, held.current().publicKey(), null);
          }
          held.tend();
          return held;
        });
  }

  public SealingKey current() {
    return keys.get(0);
  }

  /** Takes up a rotated key. Throws a CONFLICT if the platform's key cannot be had. */
  public void tend() {
    database.execute(handle -> inbox.holds(handle, use, requireCurrent(handle)));
  }

  /** Empty if no key of this platform opens it under the context. */
  public Optional<byte[]> open(String sealed, String context) {
    return openWithKnown(sealed, context)
        .or(
            () -> {
              database.execute(this::catchUp);
              return openWithKnown(sealed, context);
            });
  }

  @Override
  public String seal(Handle handle, byte[] secret, String context) {
    use.lockToSeal(handle);
    return KeyHistory.latestFrom(handle, use, current().publicKey())
        .orElseThrow(this::differs)
        .key()
        .seal(secret, context);
  }

  /**
   * Replaces the key, and seals every secret anew, in one transaction. The new key is on disk
   * before that commits, so a crash leaves a key for whichever state the database is in.
   */
  public Rotation rotate(SealedColumn column, String actor) {
    Rotation rotation =
        database.inTransaction(
            handle -> {
              lockOthersOut(handle);
              // The old key is about to be deleted, so this commit must outlast a crash.
              if (handle
                  .select("SHOW synchronous_commit")
                  .mapTo(String.class)
                  .one()
                  .equals("off")) {
                handle.execute("SET LOCAL synchronous_commit = on");
              }
              requireCurrent(handle);
              SealingKey old = current();
              SealingKey next = SealingKey.generate();
              next.saveTo(nextFile());
              int generation = KeyHistory.add(handle, use, next.publicKey(), old);
              inbox.sendToOthers(handle, use, old, next, generation);
              Audit.record(
                  handle, null, actor, "key.rotate", use.file(), "generation " + generation);
              return reseal(
                  handle, column, old, new KeyHistory.Generation(generation, next.publicKey()));
            });
    tend();
    return rotation;
  }

  private void lockOthersOut(Handle handle) {
    // While this waits, those who change the table wait behind it.
    handle.execute("SET LOCAL lock_timeout = '10s'");
    try {
      KeyHistory.lock(handle);
      use.lockToRotate(handle);
    } catch (JdbiException e) {
      if (e.getCause() instanceof SQLException sql && "55P03".equals(sql.getSQLState())) {
        throw new CulvertException(
            ErrorCode.CONFLICT,
            use.file() + " was not rotated, since a backup or a long transaction is under way",
            "Try again when it has ended.",
            e);
      }
      throw e;
    }
  }

  private Rotation reseal(
      Handle handle, SealedColumn column, SealingKey old, KeyHistory.Generation next) {
    List<SealedColumn.Secret> secrets = column.all(handle);
    List<String> unreadable = new ArrayList<>();
    for (SealedColumn.Secret secret : secrets) {
      old.open(secret.sealed(), secret.context())
          .ifPresentOrElse(
              plain ->
                  column.replace(handle, secret.rid(), next.key().seal(plain, secret.context())),
              () -> unreadable.add(secret.rid()));
    }
    return new Rotation(use.file(), next.number(), secrets.size() - unreadable.size(), unreadable);
  }

  private Optional<byte[]> openWithKnown(String sealed, String context) {
    return keys.stream().flatMap(key -> key.open(sealed, context).stream()).findFirst();
  }

  private int requireCurrent(Handle handle) {
    return catchUp(handle).orElseThrow(this::differs).number();
  }

  /** The generation in use, if this process now holds it. */
  private synchronized Optional<KeyHistory.Generation> catchUp(Handle handle) {
    List<KeyHistory.Generation> trusted =
        KeyHistory.trustedFrom(handle, use, current().publicKey());
    if (trusted.size() <= 1) {
      return trusted.stream().findFirst();
    }
    KeyHistory.Generation latest = trusted.get(trusted.size() - 1);
    // One that is not in the history is from a rotation that was never committed.
    Optional<SealingKey> madeHere =
        Optional.of(nextFile())
            .filter(Files::exists)
            .map(SealingKey::load)
            .filter(key -> trusted.stream().anyMatch(each -> each.key().equals(key.publicKey())));
    SealingKey fetched = inbox.fetch(handle, use, madeHere.orElse(current()), latest.number());
    if (!fetched.publicKey().equals(latest.key())) {
      return Optional.empty();
    }
    fetched.saveTo(file);
    keys = ImmutableList.<SealingKey>builder().add(fetched).addAll(keys).build();
    try {
      if (madeHere.isPresent()) {
        Files.delete(nextFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.of(latest);
  }

  private Path nextFile() {
    return file.resolveSibling(use.file() + ".next");
  }

  private CulvertException differs() {
    return notHeld(use, file + " is not the key that the platform uses now");
  }

  private static CulvertException notHeld(KeyUse use, String message) {
    return new CulvertException(
        ErrorCode.CONFLICT,
        message,
        ("Copy keys/%1$s from a running %2$s, or from the backup that the database came from. If it"
                + " is lost, start once with --replace %1$s, and set again the secrets that it sealed.")
            .formatted(use.file(), use.holder()));
  }
}
