package dev.culvert.proto.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;

/**
 * What a site is given to reach the platform: where to dial, whom to trust and a secret. As text it
 * is an agent's token, a stream's publish key or a relay's join token.
 *
 * @param secret 32 random bytes in hex; the platform stores only {@link #hash}
 */
public record Invitation(Kind kind, HostPort relay, Fingerprint authority, String secret) {
  private static final int FIELD_BYTES = 32;
  private static final int CHECK_BYTES = 4;
  private static final HexFormat HEX = HexFormat.of();

  /** The prefix names the kind and the format's version, and lets scanners find a leaked one. */
  public enum Kind {
    AGENT_TOKEN("cva1_", "an agent token", "culvert connectivity agent token NAME"),
    PUBLISH_KEY("cvp1_", "a publish key", "culvert streams key create STREAM"),
    /** Its address is a server's internal one. */
    JOIN_TOKEN("cvr1_", "a relay's join token", "culvert nodes add-relay NAME --address HOST:PORT");

    private final String prefix;
    private final String noun;
    private final String issuer;

    Kind(String prefix, String noun, String issuer) {
      this.prefix = prefix;
      this.noun = noun;
      this.issuer = issuer;
    }
  }

  public static Invitation issue(Kind kind, HostPort relay, Fingerprint authority) {
    byte[] secret = new byte[FIELD_BYTES];
    new SecureRandom().nextBytes(secret);
    return new Invitation(kind, relay, authority, HEX.formatHex(secret));
  }

  /** Drops a byte-order mark and white space of any kind, such as a mail program's line breaks. */
  public static String compact(String text) {
    return text.replaceAll("[\\s\\h\\u200B\\uFEFF]", "");
  }

  public static Invitation parse(Kind kind, String text) {
    String compact = compact(text);
    if (compact.indexOf('\0') >= 0) {
      throw new WireException(
          "UNAUTHENTICATED",
          "This is not " + kind.noun + ": it is not UTF-8 text.",
          "Save it as UTF-8. Windows PowerShell's > and Notepad's \"Unicode\" write UTF-16.");
    }
    if (!compact.startsWith(kind.prefix)) {
      throw unreadable(
          kind, compact.isEmpty() ? "it is empty" : "it does not start with " + kind.prefix);
    }
    try {
      byte[] bytes = Base64.getUrlDecoder().decode(compact.substring(kind.prefix.length()));
      int end = bytes.length - CHECK_BYTES;
      if (end <= 2 * FIELD_BYTES || ByteBuffer.wrap(bytes).getInt(end) != check(bytes, end)) {
        throw new IllegalArgumentException("wrong check sum");
      }
      return new Invitation(
          kind,
          HostPort.parse(new String(bytes, 2 * FIELD_BYTES, end - 2 * FIELD_BYTES, UTF_8)),
          new Fingerprint(HEX.formatHex(bytes, 0, FIELD_BYTES)),
          HEX.formatHex(bytes, FIELD_BYTES, 2 * FIELD_BYTES));
    } catch (IllegalArgumentException e) {
      throw unreadable(kind, "it was cut short or changed in copying");
    }
  }

  public static byte[] hash(String secret) {
    return Hashing.sha256().hashString(secret, UTF_8).asBytes();
  }

  public String encode() {
    byte[] address = relay.toString().getBytes(UTF_8);
    ByteBuffer bytes = ByteBuffer.allocate(2 * FIELD_BYTES + address.length + CHECK_BYTES);
    bytes.put(HEX.parseHex(authority.hex())).put(HEX.parseHex(secret)).put(address);
    bytes.putInt(check(bytes.array(), bytes.position()));
    return kind.prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
  }

  /** Leaves the secret out, so that no log can hold it. */
  @Override
  public String toString() {
    return kind.noun + " for " + relay;
  }

  private static int check(byte[] bytes, int length) {
    return Hashing.crc32().hashBytes(bytes, 0, length).asInt();
  }

  private static WireException unreadable(Kind kind, String reason) {
    return new WireException(
        "UNAUTHENTICATED",
        "This is not " + kind.noun + ": " + reason + ".",
        "Copy all of it again, or issue another with `" + kind.issuer + "`.");
  }
}
