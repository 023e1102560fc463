package dev.culvert.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.culvert.proto.publishing.PublishKey;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;

/**
 * Every kind of token, and publish keys. Text is refused without being quoted, or else reads back
 * the same once it is written again. The input is also put behind a right check sum.
 */
final class TokensTarget implements Target {
  private static final String SECRET = "5e".repeat(32);

  @Override
  public void check(byte[] input) {
    String text = new String(input, UTF_8);
    byte[] fields = Bytes.concat(new byte[64], input);
    byte[] sum = Ints.toByteArray(Hashing.crc32().hashBytes(fields).asInt());
    String summed = Base64.getUrlEncoder().encodeToString(Bytes.concat(fields, sum));
    for (Invitation.Kind kind : Invitation.Kind.values()) {
      String prefix = invitation(kind).encode().split("_", 2)[0] + "_";
      for (String token : List.of(text, prefix + summed)) {
        readsBack(token, each -> Invitation.parse(kind, each), Invitation::encode);
      }
    }
    String head = invitation(Invitation.Kind.PUBLISH_KEY).encode();
    for (String key :
        List.of(text, head + "." + text + "." + Hashing.crc32().hashString(text, UTF_8))) {
      readsBack(key, PublishKey::parse, PublishKey::encode);
    }
  }

  private static <T> void readsBack(
      String text, Function<String, T> parse, Function<T, String> encode) {
    T parsed;
    try {
      parsed = parse.apply(text);
    } catch (WireException e) {
      assertThat(e.code()).isEqualTo("UNAUTHENTICATED");
      assertThat(e.getMessage()).doesNotContainPattern("[\\w-]{20}");
      return;
    }
    String written = encode.apply(parsed);
    assertThat(parse.apply(written)).isEqualTo(parsed);
    assertThat(parse.apply("\uFEFF" + written.replaceAll(".{60}", "$0\r\n"))).isEqualTo(parsed);
  }

  @Override
  public List<byte[]> seeds() {
    List<String> seeds = new ArrayList<>(List.of("relay.example:7443", "[fd00::5]:1", "cmkAaWQ"));
    for (Invitation.Kind kind : Invitation.Kind.values()) {
      seeds.add(invitation(kind).encode());
    }
    Invitation publishing = invitation(Invitation.Kind.PUBLISH_KEY);
    seeds.add(new PublishKey(publishing, "ri.stream.1", List.of("a", "b")).encode());
    return Target.texts(seeds.toArray(String[]::new));
  }

  private static Invitation invitation(Invitation.Kind kind) {
    return new Invitation(
        kind, new HostPort("relay.example", 7443), new Fingerprint("ab".repeat(32)), SECRET);
  }
}
