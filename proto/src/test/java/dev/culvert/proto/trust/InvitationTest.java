package dev.culvert.proto.trust;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.util.List;
import org.junit.jupiter.api.Test;

class InvitationTest {
  private final Invitation token =
      new Invitation(
          Invitation.Kind.AGENT_TOKEN,
          HostPort.parse("[fd00::5]:7443"),
          new Fingerprint("ab".repeat(32)),
          "cd".repeat(32));
  private final String text = token.encode();

  @Test
  void itSurvivesAMailProgramAndIsOneWordToAShell() {
    assertThat(text).matches("[\\w-]+");
    assertThat(
            Invitation.parse(
                token.kind(),
                "\uFEFF \u00A0" + text.substring(0, 72) + "\r\n" + text.substring(72) + "\r\n"))
        .isEqualTo(token);
    assertThat(token.toString()).doesNotContain(token.secret());
  }

  @Test
  void anotherEncodingIsNamed() {
    String misread = new String(text.getBytes(UTF_16), UTF_8);
    assertThatThrownBy(() -> Invitation.parse(token.kind(), misread))
        .hasMessageContaining("not UTF-8");
  }

  @Test
  void everyCutAndEveryChangedLetterIsRefused() {
    // The last letter holds padding bits, which say nothing.
    for (int at = 0; at < text.length() - 1; at++) {
      String changed =
          text.substring(0, at) + (text.charAt(at) == 'A' ? 'B' : 'A') + text.substring(at + 1);
      for (String damaged : List.of(text.substring(0, at), changed)) {
        assertThatThrownBy(() -> Invitation.parse(token.kind(), damaged))
            .isInstanceOf(WireException.class)
            .hasMessageStartingWith("This is not an agent token");
      }
    }
  }
}
