package dev.culvert.store.keys;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.secrets.PrivateFiles;
import java.nio.file.Path;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/**
 * What a server knows of the key that opens passwords: its public half, kept in a file. It takes
 * the first one that a worker publishes, and after that only those which a rotation endorsed. So
 * whoever can merely write to the database cannot have passwords sealed to a key of their own.
 */
public final class PinnedKey implements Sealer {
  private static final KeyUse USE = KeyUse.PASSWORDS;
  private static final String FORMAT = "culvert-public-key-1:";

  private final Path file;

  public PinnedKey(Path folder) {
    file = folder.resolve("sealing.pub");
  }

  public synchronized void pin(PublicSealingKey key) {
    PrivateFiles.write(file, FORMAT + key.text() + "\n");
  }

  /** The key in use; empty until a worker has started. Throws a CONFLICT if it is a stranger's. */
  public synchronized Optional<PublicSealingKey> latest(Handle handle) {
    Optional<PublicSealingKey> claimed =
        KeyHistory.last(handle, USE).map(KeyHistory.Generation::key);
    if (claimed.isEmpty()) {
      return claimed;
    }
    PublicSealingKey pinned = read(claimed.get());
    PublicSealingKey latest =
        KeyHistory.latestFrom(handle, USE, pinned).orElseThrow(this::stranger).key();
    if (!latest.equals(pinned)) {
      pin(latest);
    }
    return Optional.of(latest);
  }

  @Override
  public String seal(Handle handle, byte[] secret, String context) {
    USE.lockToSeal(handle);
    return latest(handle)
        .orElseThrow(
            () ->
                new CulvertException(
                    ErrorCode.UNAVAILABLE,
                    "there is no key to seal a password with, since no worker has started yet",
                    "Start one: culvert serve --roles worker"))
        .seal(secret, context);
  }

  private PublicSealingKey read(PublicSealingKey first) {
    String text = PrivateFiles.readOrCreate(file, () -> FORMAT + first.text() + "\n").strip();
    if (!text.startsWith(FORMAT)) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          file + " is damaged, or was written by a newer version of Culvert",
          "Copy it from another server, or run that version.");
    }
    return new PublicSealingKey(text.substring(FORMAT.length()));
  }

  private CulvertException stranger() {
    return new CulvertException(
        ErrorCode.CONFLICT,
        "the database names a sealing key that is neither the one in "
            + file
            + " nor a rotation of it",
        "If you replaced the key or restored an older database, delete that file. If not, somebody"
            + " has changed the database.");
  }
}
