package dev.culvert.store.connectivity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.google.crypto.tink.HybridDecrypt;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.TinkProtoKeysetFormat;
import com.google.crypto.tink.hybrid.HpkeParameters;
import com.google.crypto.tink.hybrid.HybridConfig;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.json.Json;
import dev.culvert.store.secrets.PrivateFiles;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** The private sealing key, which is kept in a file and given to workers only. */
public final class PasswordOpener {
  private static final int FORMAT = 1;

  /** The file: a Tink keyset, in base64. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record KeyFile(int format, @Nullable String keyset) {}

  private final HybridDecrypt cipher;
  private final byte[] publicKey;

  private PasswordOpener(KeysetHandle keyset) throws GeneralSecurityException {
    cipher = keyset.getPrimitive(RegistryConfiguration.get(), HybridDecrypt.class);
    publicKey =
        TinkProtoKeysetFormat.serializeKeysetWithoutSecret(
            keyset.getPublicKeysetHandle(), RegistryConfiguration.get());
  }

  /** Reads the key, after making one if the file does not exist. */
  public static PasswordOpener load(Path file) {
    String text = PrivateFiles.readOrCreate(file, PasswordOpener::generate);
    try {
      KeyFile stored = Json.read(text, KeyFile.class);
      if (stored.format() > FORMAT) {
        throw new CulvertException(
            ErrorCode.CONFLICT,
            "the sealing key " + file + " was written by a newer version of Culvert",
            "Run that version or a later one.");
      }
      HybridConfig.register();
      byte[] keyset = Base64.getDecoder().decode(String.valueOf(stored.keyset()));
      return new PasswordOpener(
          TinkProtoKeysetFormat.parseKeyset(
              keyset, InsecureSecretKeyAccess.get(), RegistryConfiguration.get()));
    } catch (GeneralSecurityException | IllegalArgumentException | UncheckedIOException e) {
      // The cause is left out, since it may quote the key.
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "the sealing key " + file + " is damaged",
          "Restore it from a backup, or delete it and set every connection's password again.");
    }
  }

  /** All that a {@link PasswordSealer} needs. */
  public byte[] publicKey() {
    return publicKey.clone();
  }

  /** The password of a connection that may be used now. */
  public String open(Connection connection) {
    connection.requireUsable();
    try {
      byte[] sealed = Base64.getDecoder().decode(requireNonNull(connection.password()).base64());
      return new String(cipher.decrypt(sealed, connection.destination().getBytes(UTF_8)), UTF_8);
    } catch (GeneralSecurityException e) {
      throw new CulvertException(
          ErrorCode.SOURCE_LOGIN_FAILED,
          "the stored password of "
              + connection.resource().described()
              + " was sealed with another key, or for another destination",
          "Restore the sealing key, or set it again: " + connection.setPasswordCommand(),
          e);
    }
  }

  private static String generate() {
    try {
      HybridConfig.register();
      KeysetHandle keyset =
          KeysetHandle.generateNew(
              HpkeParameters.builder()
                  .setKemId(HpkeParameters.KemId.DHKEM_X25519_HKDF_SHA256)
                  .setKdfId(HpkeParameters.KdfId.HKDF_SHA256)
                  .setAeadId(HpkeParameters.AeadId.AES_256_GCM)
                  .setVariant(HpkeParameters.Variant.TINK)
                  .build(),
              RegistryConfiguration.get());
      byte[] bytes =
          TinkProtoKeysetFormat.serializeKeyset(
              keyset, InsecureSecretKeyAccess.get(), RegistryConfiguration.get());
      return Json.write(new KeyFile(FORMAT, Base64.getEncoder().encodeToString(bytes)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
