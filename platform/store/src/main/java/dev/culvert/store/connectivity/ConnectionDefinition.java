package dev.culvert.store.connectivity;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A source database, the account to read it with, and the policy that leads there.
 *
 * @param caCertificate PEM text of the authority that signed the database's certificate
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ConnectionDefinition(
    String apiName,
    @Nullable String displayName,
    String url,
    String username,
    String egress,
    @Nullable TlsChoice tls,
    @Nullable String caCertificate) {
  /** How the worker and the database protect their session. */
  public enum TlsChoice {
    VERIFY,
    UNVERIFIED,
    /** Unverified, and with the algorithms of SQL Server 2016 and older, which Java refuses. */
    LEGACY,
    OFF;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public ConnectionDefinition {
    url = url.strip();
    tls = tls == null ? TlsChoice.VERIFY : tls;
    // The same certificate, saved by another editor, must not count as a new one.
    caCertificate =
        caCertificate == null || caCertificate.isBlank() ? null : PemText.normal(caCertificate);
    if (username.isBlank() || username.chars().anyMatch(Character::isISOControl)) {
      throw invalidDefinition(
          "username is empty or holds a control character",
          "Give the name of the database account that imports read with.");
    }
  }

  @Override
  public TlsChoice tls() {
    return Objects.requireNonNull(tls);
  }

  ConnectionDefinition withEgress(String other) {
    return new ConnectionDefinition(apiName, displayName, url, username, other, tls, caCertificate);
  }
}
