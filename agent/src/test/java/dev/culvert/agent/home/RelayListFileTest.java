package dev.culvert.agent.home;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.wire.HostPort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RelayListFileTest {
  private static final HostPort TOKEN = HostPort.parse("old.example.com:7443");
  private static final Fingerprint AUTHORITY = new Fingerprint("ab".repeat(32));
  private static final String SAVED =
      """
      # The relays that this machine dials. The platform keeps the list.
      format: 1
      relay: a.example.com:7443 a
      relay: [2001:db8::1]:443 b
      token-address: old.example.com:7443
      token-relay: a
      token-reach: PUBLIC
      issued: 1800000000000
      authority: %s
      """
          .formatted(AUTHORITY.hex());

  @TempDir Path folder;

  private List<String> dialled(String text) throws IOException {
    Files.writeString(folder.resolve("relays.txt"), text);
    return new RelayListFile(new Home(folder), TOKEN, AUTHORITY)
        .known().addresses().stream().map(HostPort::toString).toList();
  }

  @Test
  void theTokensAddressIsDialledFirstForAsLongAsItsRelayIsListed() throws IOException {
    assertThat(dialled(SAVED))
        .containsExactly("old.example.com:7443", "a.example.com:7443", "[2001:db8::1]:443")
        .isEqualTo(dialled("\uFEFF" + SAVED.replace("\n", " \r\n\r\n")));
    assertThat(dialled(SAVED.replace("relay: a.example.com:7443 a\n", "")))
        .containsExactly("[2001:db8::1]:443");
  }

  @Test
  void aFileThatIsCutShortOrAnotherTokensIsIgnored() throws IOException {
    for (int length = 0; length < SAVED.length() - 1; length++) {
      assertThat(dialled(SAVED.substring(0, length))).containsExactly(TOKEN.toString());
    }
    assertThat(dialled(SAVED.replace("old.", "older."))).containsExactly(TOKEN.toString());
  }

  @Test
  void aNewerFormatIsRefused() {
    assertThatThrownBy(() -> dialled(SAVED.replace("format: 1", "format: 2")))
        .hasMessageContaining("relays.txt has format 2");
  }
}
