package dev.culvert.store.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Secrets that are shown once and stored hashed. They are random, so a fast hash will do. */
public final class BearerSecrets {
  private static final SecureRandom RANDOM = new SecureRandom();

  private BearerSecrets() {}

  public static String generate() {
    byte[] bytes = new byte[24];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  public static byte[] hash(String secret) {
    return Hashing.sha256().hashString(secret, UTF_8).asBytes();
  }
}
