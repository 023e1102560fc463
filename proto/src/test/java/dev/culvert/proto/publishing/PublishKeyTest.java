package dev.culvert.proto.publishing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PublishKeyTest {
  private final PublishKey key =
      new PublishKey(
          Invitation.issue(
              Invitation.Kind.PUBLISH_KEY,
              HostPort.parse("relay.example.com:443"),
              new Fingerprint("ab".repeat(32))),
          "ri.stream.1.2",
          List.of("工厂", "wo no"));

  @Test
  void itSurvivesNotepadAndMail() {
    String text = key.encode();
    assertThat(
            PublishKey.parse(
                "\uFEFF" + text.substring(0, 72) + "\r\n" + text.substring(72) + "\r\n"))
        .isEqualTo(key);
    assertThat(key.toString()).doesNotContain(key.invitation().secret());
  }

  @Test
  void oneThatIsCutAnywhereIsRefused() {
    String text = key.encode();
    for (int length = 0; length < text.length(); length++) {
      String cut = text.substring(0, length);
      assertThatThrownBy(() -> PublishKey.parse(cut))
          .isInstanceOf(WireException.class)
          .hasMessageContaining("not a publish key");
    }
  }
}
