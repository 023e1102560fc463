package dev.culvert.proto.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostPortTest {
  @ParameterizedTest
  @CsvSource({
    "ERP.Plant.INTERNAL:1433, erp.plant.internal:1433",
    "[FD00:0:0::05]:5432, [fd00::5]:5432",
    "[::ffff:10.0.0.5]:1, 10.0.0.5:1",
    "sql_01:065535, sql_01:65535",
    "büro.example:1, xn--bro-hoa.example:1"
  })
  void aTargetHasOneSpelling(String typed, String canonical) {
    assertThat(HostPort.parse(typed)).hasToString(canonical).isEqualTo(HostPort.parse(canonical));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "erp",
        ":1",
        "erp:",
        "erp:0",
        "erp:65536",
        "fd00::5:1",
        "*.plant:1",
        "10.0.0.0/8:1",
        "a b:1",
        "erp';x:1",
        "[erp]:1"
      })
  void anythingElseIsRefused(String typed) {
    assertThatThrownBy(() -> HostPort.parse(typed)).isInstanceOf(IllegalArgumentException.class);
  }
}
