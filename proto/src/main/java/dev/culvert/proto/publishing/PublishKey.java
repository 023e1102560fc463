package dev.culvert.proto.publishing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.WireException;
import java.util.List;

/**
 * All that a publisher needs. It names the stream and its key fields as well as the way to the
 * relay, so that even a first start can read and spool while the platform is out of reach.
 */
public record PublishKey(Invitation invitation, String streamRid, List<String> keyFields) {
  /** The version of the publishing protocol that this code speaks. */
  public static final int PROTOCOL = 1;

  private static final BaseEncoding BASE64 = BaseEncoding.base64Url().omitPadding();

  /** Ignores a byte-order mark and white space, such as a mail program's line breaks. */
  public static PublishKey parse(String text) {
    List<String> parts = Splitter.on('.').splitToList(Invitation.compact(text));
    Invitation invitation = Invitation.parse(Invitation.Kind.PUBLISH_KEY, parts.get(0));
    boolean whole =
        parts.size() == 3
            && parts.get(2).equals(check(parts.get(1)))
            && BASE64.canDecode(parts.get(1));
    List<String> names =
        whole
            ? Splitter.on('\0').splitToList(new String(BASE64.decode(parts.get(1)), UTF_8))
            : List.of();
    if (names.size() < 2) {
      throw new WireException(
          "UNAUTHENTICATED",
          "This is not a publish key: it was cut short or changed in copying.",
          "Copy all of it again, or issue another with `culvert streams key create STREAM`.");
    }
    return new PublishKey(invitation, names.get(0), names.subList(1, names.size()));
  }

  public String encode() {
    byte[] names = (streamRid + '\0' + String.join("\0", keyFields)).getBytes(UTF_8);
    String stream = BASE64.encode(names);
    return invitation.encode() + '.' + stream + '.' + check(stream);
  }

  private static String check(String text) {
    return Hashing.crc32().hashString(text, UTF_8).toString();
  }
}
