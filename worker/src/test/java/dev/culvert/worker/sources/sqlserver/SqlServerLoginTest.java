package dev.culvert.worker.sources.sqlserver;

import static dev.culvert.store.errors.ErrorCode.SOURCE_LOGIN_FAILED;
import static dev.culvert.store.errors.ErrorCode.SOURCE_TLS_FAILED;
import static dev.culvert.store.errors.ErrorCode.SOURCE_UNREACHABLE;
import static dev.culvert.store.errors.ErrorCode.TARGET_NOT_ALLOWED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.TestAuthority;
import dev.culvert.testing.TestAuthority.Identity;
import dev.culvert.testing.tds.TdsReply;
import dev.culvert.testing.tds.TdsServer;
import dev.culvert.testing.tds.TdsServer.Encryption;
import dev.culvert.testing.tds.TdsType;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.suite.Calls;
import java.time.Duration;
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
    "OFFERED, LEGACY, true",
    "REQUIRED, LEGACY, true",
    "SHA_1, LEGACY, true",
    "SHA_1_RSA_EXCHANGE, LEGACY, true",
    "REQUIRED, VERIFY, true"
  })
  void logsInUnderANameThatResolvesOnlyOnSite(Encryption server, TlsChoice tls, boolean encrypted)
      throws Exception {
    start(server, tls == TlsChoice.VERIFY ? ISSUED : SELF_SIGNED, tls);
    erp.url += ";applicationIntent=ReadOnly";
    assertThat(erp.rows()).containsExactly("{\"n\":1}");
    // No language is asked for, so the login's own holds, with its date order.
    assertThat(erp.server.logins())
        .containsExactly(
            new TdsServer.Login(
                "reader", TdsServer.PASSWORD, "erp", "culvert build-7", "", true, true, encrypted));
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
  @CsvSource({"VERIFY, en", "UNVERIFIED, zh-CN", "VERIFY, fr", "LEGACY, en"})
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

  @ParameterizedTest
  @CsvSource({"SHA_1, VERIFY", "SHA_1, UNVERIFIED", "SHA_1, OFF", "SHA_1_RSA_EXCHANGE, UNVERIFIED"})
  void oldAlgorithmsAreOnlyForTheConnectionThatAsks(Encryption server, TlsChoice tls)
      throws Exception {
    start(server, ISSUED, TlsChoice.LEGACY);
    try (SourceSession legacy = erp.session()) {
      legacy.clock();
      erp.tls = tls;
      assertThat(erp.failure(SOURCE_TLS_FAILED).failure().hint())
          .contains("Set tls to legacy", "SHA-256 certificate")
          .doesNotContain("update");
    }
    assertThat(erp.server.logins()).hasSize(1);
  }

  @Test
  void aServerThatHangsUpEvenOnOldAlgorithmsNeedsItsUpdate() throws Exception {
    start(Encryption.HANGS_UP, ISSUED, TlsChoice.LEGACY);
    assertTlsFails("even with old algorithms", "TLS 1.2 update");
  }

  @Test
  void aLegacySessionStreamsIsTestedAndTimesOut() throws Exception {
    start(Encryption.SHA_1, ISSUED, TlsChoice.LEGACY);
    erp.answer(new TdsReply().column("s", TdsType.NVARCHAR_MAX).row("数".repeat(99)).forever());
    assertThat(erp.rows()).hasSize(10_000).containsOnly("{\"s\":\"" + "数".repeat(99) + "\"}");
    assertThat(new Calls(erp.source()).test(false).getChecks(1).getDetail())
        .startsWith("unverified certificate of CN=SSL_Self_Signed_Fallback");

    erp.timeout = Duration.ofSeconds(1);
    erp.answer(new TdsReply().column("n", TdsType.INT).thenSilence());
    erp.failure(ErrorCode.TIMEOUT);
  }

  @Test
  void whatTheDriverCallsTransientIsRetriedAndBlamesNoPassword() throws Exception {
    erp = new Responder();
    Object[] errors =
        Class.forName("com.microsoft.sqlserver.jdbc.SQLServerError$TransientError")
            .getEnumConstants();
    assertThat(errors).isNotEmpty();
    for (Object error : errors) {
      erp.server.refuseLogins(Integer.parseInt(error.toString().replaceAll("\\D", "")));
      assertThat(erp.failure(ErrorCode.SOURCE_UNREACHABLE).isRetryable()).as("%s", error).isTrue();
    }
    assertThat(erp.server.logins()).hasSameSizeAs(errors);
  }

  @ParameterizedTest
  @CsvSource({"40532, USER@SERVER", "40615, firewall", "17892, own client"})
  void aRefusalThatIsNotOfThePasswordBlamesNeitherItNorThePort(int number, String remedy) {
    erp = new Responder();
    erp.server.refuseLogins(number);
    assertThat(erp.failure(ErrorCode.SOURCE_UNREACHABLE).failure().hint())
        .contains(remedy)
        .doesNotContain("port");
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
