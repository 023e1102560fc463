package dev.culvert.store.connectivity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.HybridEncrypt;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.TinkProtoKeysetFormat;
import com.google.crypto.tink.hybrid.HybridConfig;
import java.security.GeneralSecurityException;
import java.util.Base64;

/** Seals passwords with the public key alone, so that whoever holds it can read none of them. */
public final class PasswordSealer {
  private final HybridEncrypt cipher;

  /** Takes what {@link PasswordOpener#publicKey} gives. */
  public PasswordSealer(byte[] publicKey) {
    try {
      HybridConfig.register();
      cipher =
          TinkProtoKeysetFormat.parseKeysetWithoutSecret(publicKey, RegistryConfiguration.get())
              .getPrimitive(RegistryConfiguration.get(), HybridEncrypt.class);
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("not a public sealing key", e);
    }
  }

  SealedPassword seal(Connection connection, String password) {
    try {
      byte[] sealed =
          cipher.encrypt(password.getBytes(UTF_8), connection.destination().getBytes(UTF_8));
      return new SealedPassword(Base64.getEncoder().encodeToString(sealed));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
