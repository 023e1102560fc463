package dev.culvert.store.connectivity;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PemTextTest {
  private static final String ONE =
      "-----BEGIN CERTIFICATE-----\n%s\nrn+/==\n-----END CERTIFICATE-----\n"
          .formatted("MIIB".repeat(16));

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", " ", "", "\\n", "\\r\\n"})
  void aChainIsTheSameWhateverBecameOfItsLineEnds(String lineEnd) {
    assertThat(PemText.normal((ONE + ONE).replace("\n", lineEnd))).isEqualTo(ONE + ONE);
  }
}
