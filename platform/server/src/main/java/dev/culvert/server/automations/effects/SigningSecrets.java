package dev.culvert.server.automations.effects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.crypto.tink.Aead;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.TinkProtoKeysetFormat;
import com.google.crypto.tink.aead.AeadConfig;
import com.google.crypto.tink.aead.PredefinedAeadParameters;
import dev.culvert.server.automations.definition.Automation;
import dev.culvert.server.automations.definition.Automations;
import dev.culvert.store.access.Scope;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.secrets.PrivateFiles;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;

/**
 * The secrets that sign function calls. Each is sealed, for its automation, with a key in a file.
 */
public final class SigningSecrets {
  private static final String FORMAT = "culvert-automations-key-1:";

  private final SecureRandom random = new SecureRandom();
  private final Supplier<Aead> cipher;

  /** The file is written when it is first needed. */
  public SigningSecrets(Path keyFile) {
    cipher = Suppliers.memoize(() -> load(keyFile));
  }

  /** Gives the automation a new secret, and returns it as Standard Webhooks writes one. */
  public String issue(Handle handle, Scope scope, Resource automation) {
    byte[] secret = new byte[32];
    random.nextBytes(secret);
    try {
      byte[] sealed = cipher.get().encrypt(secret, automation.rid().getBytes(UTF_8));
      Automations.setSecret(handle, automation.rid(), Base64.getEncoder().encodeToString(sealed));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    Resources.audit(handle, scope, "set-secret", automation);
    return "whsec_" + Base64.getEncoder().encodeToString(secret);
  }

  byte[] open(Automation automation) {
    try {
      byte[] sealed = Base64.getDecoder().decode(requireNonNull(automation.sealedSecret()));
      return cipher.get().decrypt(sealed, automation.rid().getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "the signing secret was sealed with a key that this server does not have",
          "Restore keys/automations.key, or make a new secret: culvert automations rotate-secret "
              + automation.resource().apiName(),
          e);
    }
  }

  private static Aead load(Path file) {
    String text = PrivateFiles.readOrCreate(file, SigningSecrets::newKey).strip();
    try {
      if (!text.startsWith(FORMAT)) {
        throw new GeneralSecurityException("unknown format");
      }
      AeadConfig.register();
      byte[] keyset = Base64.getDecoder().decode(text.substring(FORMAT.length()));
      return TinkProtoKeysetFormat.parseKeyset(
              keyset, InsecureSecretKeyAccess.get(), RegistryConfiguration.get())
          .getPrimitive(RegistryConfiguration.get(), Aead.class);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "the key in " + file + " cannot be read",
          "Restore it from a backup.",
          e);
    }
  }

  private static String newKey() {
    try {
      AeadConfig.register();
      byte[] keyset =
          TinkProtoKeysetFormat.serializeKeyset(
              KeysetHandle.generateNew(
                  PredefinedAeadParameters.AES256_GCM, RegistryConfiguration.get()),
              InsecureSecretKeyAccess.get(),
              RegistryConfiguration.get());
      return FORMAT + Base64.getEncoder().encodeToString(keyset) + "\n";
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
