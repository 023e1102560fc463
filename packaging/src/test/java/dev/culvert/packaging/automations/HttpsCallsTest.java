package dev.culvert.packaging.automations;

import static dev.culvert.packaging.automations.Store.rule;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.testing.TestAuthority;
import java.io.ByteArrayInputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;

class HttpsCallsTest {
  @Test
  void aCallReachesOnlyAReceiverWithATrustedCertificateForItsHost() throws Exception {
    TestAuthority authority = new TestAuthority("Plant");
    SSLContext usual = SSLContext.getDefault();
    SSLContext.setDefault(trusting(authority));
    try (Receiver right = new Receiver(authority.issue("127.0.0.1").serverContext());
        Receiver misnamed = new Receiver(authority.issue("other.example.com").serverContext());
        Receiver unknown = new Receiver(TestAuthority.selfSigned("127.0.0.1").serverContext())) {
      Store store = new Store();
      store.put(rule("right", "true", "added", store.function("right", right)));
      store.put(rule("misnamed", "true", "added", store.function("misnamed", misnamed)));
      store.put(rule("unknown", "true", "added", store.function("unknown", unknown)));
      store.publish("a=1");
      store.work();
      assertThat(right.moves()).containsExactly("added a");
      assertThat(misnamed.calls).isEmpty();
      assertThat(unknown.calls).isEmpty();
      assertThat(store.runs("misnamed").get(0).error().message()).contains("TLS failed");
      assertThat(store.runs("unknown").get(0).error().message()).contains("TLS failed");
    } finally {
      SSLContext.setDefault(usual);
    }
  }

  private static SSLContext trusting(TestAuthority authority) throws Exception {
    KeyStore roots = KeyStore.getInstance("PKCS12");
    roots.load(null, null);
    roots.setCertificateEntry(
        "root",
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(authority.pem().getBytes(US_ASCII))));
    TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
    managers.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, managers.getTrustManagers(), null);
    return context;
  }
}
