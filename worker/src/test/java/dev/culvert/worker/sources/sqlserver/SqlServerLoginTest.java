package dev.culvert.worker.sources.sqlserver;

import static dev.culvert.store.errors.ErrorCode.SOURCE_LOGIN_FAILED;
import static dev.culvert.store.errors.ErrorCode.SOURCE_TLS_FAILED;
import static dev.culvert.store.errors.ErrorCode.SOURCE_UNREACHABLE;
import static dev.culvert.store.errors.ErrorCode.TARGET_NOT_ALLOWED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.testing.TestAuthority;
import dev.culvert.testing.TestAuthority.Identity;
import dev.culvert.testing.tds.TdsServer;
import dev.culvert.testing.tds.TdsServer.Encryption;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlServerLoginTest {
  private static final TestAuthority PLANT_CA = new TestAuthority("Plant CA");
  private static final Identity ISSUED = PLANT_CA.issue(Responder.HOST);
  private static final Identity SELF_SIGNED = TestAuthority.selfSigned("SSL_Self_Signed_Fallback");

  @AutoClose Responder erp;

  @ParameterizedTest
  @CsvSource({
    "NONE, OFF, false",
    "OFFERED, OFF, false",
    "OFFERED, UNVERIFIED, true",
    "OFFERED, VERIFY, true",
    "REQUIRED, VERIFY, true"
  })
  void logsInUnderANameThatResolvesOnlyOnSite(Encryption server, TlsChoice tls, boolean encrypted)
      throws Exception {
    start(server, tls == TlsChoice.VERIFY ? ISSUED : SELF_SIGNED, tls);
    erp.url += ";applicationIntent=ReadOnly";
    assertThat(erp.rows()).containsExactly("{\"n\":1}");
    assertThat(erp.server.logins())
        .containsExactly(
            new TdsServer.Login(
                "reader", TdsServer.PASSWORD, "erp", "culvert build-7", true, encrypted));
  }

  @Test
  void verifyRefusesASelfSignedCertificate() throws Exception {
    start(Encryption.OFFERED, SELF_SIGNED, TlsChoice.VERIFY);
    assertTlsFails("self-signed certificate for CN=SSL_Self_Signed_Fallback", "unverified");
  }

  @Test
  void verifyRefusesAPrivateAuthorityThatWasNotGiven() throws Exception {
    start(Encryption.OFFERED, ISSUED, TlsChoice.VERIFY);
    erp.caCertificate = null;
    assertTlsFails("issued by CN=Plant CA", "caCertificate");
  }

  @Test
  void verifyChecksTheRealNameAndNotThePlaceholder() throws Exception {
    start(Encryption.OFFERED, PLANT_CA.issue(SqlServerDialect.PLACEHOLDER_HOST), TlsChoice.VERIFY);
    assertTlsFails("not for " + Responder.HOST, "a name from the certificate");
  }

  @ParameterizedTest
  @CsvSource({"VERIFY, en", "UNVERIFIED, zh-CN", "VERIFY, fr"})
  void tlsIsNeverDroppedInWhateverLanguageTheDriverSaysSo(TlsChoice tls, String language)
      throws Exception {
    start(Encryption.NONE, ISSUED, tls);
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag(language));
    try {
      assertTlsFails("offers no TLS", "set tls to off");
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void offIsNotSilentlyRaised() throws Exception {
    start(Encryption.REQUIRED, ISSUED, TlsChoice.OFF);
    assertTlsFails("only over TLS: the server forces encryption", "Set tls to verify");
  }

  @ParameterizedTest
  @EnumSource
  void aServerWithOnlyTls10IsNamedAsSuch(TlsChoice tls) throws Exception {
    start(Encryption.TLS_1_0_ONLY, ISSUED, tls);
    assertTlsFails("offers only TLS 1.0", "TLS 1.2 update");
  }

  @Test
  void soIsOneThatHangsUpOnTheHandshake() throws Exception {
    start(Encryption.HANGS_UP, ISSUED, TlsChoice.UNVERIFIED);
    assertTlsFails("hung up during the TLS handshake", "TLS 1.2 update");
  }

  @Test
  void aWrongPasswordIsTriedOnce() {
    erp = new Responder();
    erp.password = "guess";
    CulvertException failure = erp.failure(SOURCE_LOGIN_FAILED);
    assertThat(failure).hasMessageEndingWith("Login failed for user 'reader'. (error 18456)");
    assertThat(failure.isRetryable()).isFalse();
    assertThat(erp.server.logins()).hasSize(1);
  }

  @Test
  void anUnknownDatabaseIsNamed() {
    erp = new Responder();
    erp.url += "2";
    assertThat(erp.failure(SOURCE_UNREACHABLE)).hasMessageContaining("open database \"erp2\"");
    assertThat(erp.server.logins()).hasSize(1);
  }

  /** The second host is one that fails to resolve without a question to DNS. */
  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "[replica]"})
  void aRedirectionIsNotFollowedOffTheRoute(String host) {
    erp = new Responder();
    erp.server.redirectTo(host);
    assertThat(erp.failure(TARGET_NOT_ALLOWED)).hasMessageContaining("on to another server");
  }

  private void start(Encryption encryption, Identity identity, TlsChoice tls) throws Exception {
    erp = new Responder(encryption, identity);
    erp.tls = tls;
    erp.caCertificate = tls == TlsChoice.VERIFY ? PLANT_CA.pem() : null;
  }

  private void assertTlsFails(String message, String hint) {
    CulvertException failure = erp.failure(SOURCE_TLS_FAILED);
    assertThat(failure).hasMessageContaining(message);
    assertThat(failure.failure().hint()).contains(hint);
    assertThat(erp.server.logins()).as("no password was sent").isEmpty();
  }
}
