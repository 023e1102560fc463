package dev.culvert.store.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.google.common.hash.Hashing;
import com.google.crypto.tink.AccessesPartialKey;
import com.google.crypto.tink.HybridDecrypt;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.TinkProtoKeysetFormat;
import com.google.crypto.tink.hybrid.HpkeParameters;
import com.google.crypto.tink.hybrid.HpkePrivateKey;
import com.google.crypto.tink.hybrid.HybridConfig;
import com.google.crypto.tink.subtle.Ed25519Sign;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.formats.Formats;
import dev.culvert.store.json.Json;
import dev.culvert.store.secrets.PrivateFiles;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A private key that opens what was sealed to it (HPKE), and signs to show that it is held. */
@AccessesPartialKey
public final class SealingKey {
  private static final int FORMAT = 1;

  /** The file: a Tink keyset, in base64. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record KeyFile(int format, @Nullable String keyset) {}

  private final byte[] keyset;
  private final HybridDecrypt cipher;
  private final Ed25519Sign signer;
  private final PublicSealingKey publicKey;

  SealingKey(byte[] keyset) throws GeneralSecurityException {
    HybridConfig.register();
    this.keyset = keyset.clone();
    KeysetHandle handle =
        TinkProtoKeysetFormat.parseKeyset(
            keyset, InsecureSecretKeyAccess.get(), RegistryConfiguration.get());
    if (!(handle.getPrimary().getKey() instanceof HpkePrivateKey secret)) {
      throw new GeneralSecurityException("not an HPKE key");
    }
    cipher = handle.getPrimitive(RegistryConfiguration.get(), HybridDecrypt.class);
    // The signing key is derived, so that an operator has one key to copy and to keep.
    Ed25519Sign.KeyPair signing =
        Ed25519Sign.KeyPair.newKeyPairFromSeed(
            Hashing.hmacSha256(
                    secret.getPrivateKeyBytes().toByteArray(InsecureSecretKeyAccess.get()))
                .hashString("culvert signing key 1", UTF_8)
                .asBytes());
    signer = new Ed25519Sign(signing.getPrivateKey());
    publicKey =
        PublicSealingKey.of(
            TinkProtoKeysetFormat.serializeKeysetWithoutSecret(
                handle.getPublicKeysetHandle(), RegistryConfiguration.get()),
            signing.getPublicKey());
  }

  public static SealingKey generate() {
    try {
      HybridConfig.register();
      KeysetHandle handle =
          KeysetHandle.generateNew(
              HpkeParameters.builder()
                  .setKemId(HpkeParameters.KemId.DHKEM_X25519_HKDF_SHA256)
                  .setKdfId(HpkeParameters.KdfId.HKDF_SHA256)
                  .setAeadId(HpkeParameters.AeadId.AES_256_GCM)
                  .setVariant(HpkeParameters.Variant.TINK)
                  .build(),
              RegistryConfiguration.get());
      return new SealingKey(
          TinkProtoKeysetFormat.serializeKeyset(
              handle, InsecureSecretKeyAccess.get(), RegistryConfiguration.get()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Reads the key, after making one if the file does not exist. */
  public static SealingKey load(Path file) {
    String text = PrivateFiles.readOrCreate(file, () -> generate().fileText());
    try {
      KeyFile stored = Json.read(text, KeyFile.class);
      Formats.require("the key " + file, Integer.toString(stored.format()), FORMAT);
      return new SealingKey(Base64.getDecoder().decode(String.valueOf(stored.keyset())));
    } catch (GeneralSecurityException | IllegalArgumentException | UncheckedIOException e) {
      // The cause is left out, since it may quote the key.
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "the key " + file + " is damaged",
          "Restore it from a backup. If there is none, delete it and start again.");
    }
  }

  public PublicSealingKey publicKey() {
    return publicKey;
  }

  /** The statement must begin with its purpose, so that it can stand for no other. */
  public byte[] sign(String statement) {
    try {
      return signer.sign(statement.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Empty if it was sealed to another key or under another context, or has been changed. */
  Optional<byte[]> open(String sealed, String context) {
    try {
      return Optional.of(
          cipher.decrypt(Base64.getDecoder().decode(sealed), context.getBytes(UTF_8)));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  byte[] keyset() {
    return keyset.clone();
  }

  void saveTo(Path file) {
    PrivateFiles.write(file, fileText());
  }

  private String fileText() {
    return Json.write(new KeyFile(FORMAT, Base64.getEncoder().encodeToString(keyset)));
  }
}
