package dev.culvert.agent.network;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressScopeTest {
  @ParameterizedTest
  @CsvSource({
    "203.0.113.7, PUBLIC",
    "172.32.0.1, PUBLIC",
    "100.128.0.1, PUBLIC",
    "2001:db8::1, PUBLIC",
    "10.1.2.3, PRIVATE",
    "172.16.0.1, PRIVATE",
    "192.168.0.1, PRIVATE",
    "100.64.0.1, PRIVATE",
    "fd00::5, PRIVATE",
    "::ffff:10.1.2.3, PRIVATE",
    "127.0.0.2, LOCAL",
    "0.0.0.0, LOCAL",
    "169.254.0.1, LOCAL",
    "::1, LOCAL",
    "fe80::1, LOCAL"
  })
  void ofAnAddress(String address, AddressScope expected) {
    assertThat(AddressScope.of(InetAddresses.forString(address))).isEqualTo(expected);
  }
}
