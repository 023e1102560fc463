package dev.culvert.worker.sources.sockets;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CertificateNamesTest {
  private final CertificateNames names =
      new CertificateNames(
          List.of("INVOICE.example", "*.plant.example", "*.example", "10.0.0.2"),
          List.of("10.0.0.1", "fd00:0:0:0:0:0:0:1"));

  @ParameterizedTest
  @CsvSource({
    "invoice.example, true",
    "erp.plant.example, true",
    "a.erp.plant.example, false",
    "plant.example, false",
    "invoice.example.net, false",
    "10.0.0.1, true",
    "fd00::1, true",
    "10.0.0.2, false"
  })
  void aWildcardIsOneLabelAndAnAddressIsNoName(String host, boolean covered) {
    assertThat(names.cover(host)).isEqualTo(covered);
  }
}
