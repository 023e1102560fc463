package dev.culvert.agent.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.proto.wire.HostPort;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WebProxyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *                       | relay.example.com:7443 | true
          EXAMPLE.com             | relay.example.com:7443 | true
          a.org, .example.com     | example.com:7443       | true
          *.example.com           | relay.example.com:7443 | true
          ample.com               | relay.example.com:7443 | false
          relay.example.com:443   | relay.example.com:7443 | false
          <local>,10.0.0.0/8      | 10.9.8.7:7443          | true
          10.0.0.0/8              | 11.0.0.1:7443          | false
          10.0.0.0/8              | relay.example.com:7443 | false
          0.1                     | 10.0.0.1:7443          | false
          fd00::/16               | [fd00::5]:7443         | true
          ::1                     | [::1]:7443             | true
          """)
  void noProxyExemptsWhatItNames(String list, String relay, boolean exempt) {
    Map<String, String> environment = Map.of("HTTPS_PROXY", "proxy:3128", "no_proxy", list);
    assertThat(WebProxy.fromEnvironment(environment, HostPort.parse(relay)).isEmpty())
        .isEqualTo(exempt);
  }

  @Test
  void aLoginInTheVariableIsDecodedAndNeverShown() {
    WebProxy proxy = WebProxy.parse("HTTP://plant%5Cit:p%40ss+1@Proxy.Plant:3128/", "HTTPS_PROXY");
    assertThat(proxy.login()).isEqualTo("plant\\it:p@ss+1");
    assertThat(proxy).hasToString("http://proxy.plant:3128");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "socks5://u:secret@proxy:1080",
        "https://u:secret@proxy",
        "http://u:secret@proxy:99999",
        "socks5://secret:1"
      })
  void otherKindsOfProxyAreRefusedWithoutRepeatingTheUrl(String url) {
    assertThatThrownBy(() -> WebProxy.parse(url, "HTTPS_PROXY"))
        .hasMessage("HTTPS_PROXY is not the URL of an HTTP proxy.");
  }
}
