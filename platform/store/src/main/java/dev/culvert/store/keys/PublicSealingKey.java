package dev.culvert.store.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import com.google.crypto.tink.HybridEncrypt;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.TinkProtoKeysetFormat;
import com.google.crypto.tink.hybrid.HybridConfig;
import com.google.crypto.tink.subtle.Ed25519Verify;
import java.security.GeneralSecurityException;
import java.util.Base64;

/**
 * Seals what only its {@link SealingKey} opens, and checks what that key signed.
 *
 * @param text a Tink keyset and an Ed25519 key, both in base64, with a dot between
 */
public record PublicSealingKey(String text) {
  static PublicSealingKey of(byte[] keyset, byte[] verifier) {
    Base64.Encoder base64 = Base64.getEncoder();
    return new PublicSealingKey(
        base64.encodeToString(keyset) + "." + base64.encodeToString(verifier));
  }

  /** In base64. It opens only under the same context. */
  String seal(byte[] secret, String context) {
    try {
      HybridConfig.register();
      return Base64.getEncoder()
          .encodeToString(
              TinkProtoKeysetFormat.parseKeysetWithoutSecret(part(0), RegistryConfiguration.get())
                  .getPrimitive(RegistryConfiguration.get(), HybridEncrypt.class)
                  .encrypt(secret, context.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("not a public sealing key", e);
    }
  }

  public boolean signed(String statement, byte[] signature) {
    try {
      new Ed25519Verify(part(1)).verify(signature, statement.getBytes(UTF_8));
      return true;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return false;
    }
  }

  public String fingerprint() {
    return Hashing.sha256().hashString(text, UTF_8).toString();
  }

  private byte[] part(int index) {
    return Base64.getDecoder().decode(Iterables.get(Splitter.on('.').split(text), index, ""));
  }
}
