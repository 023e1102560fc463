package dev.culvert.objects.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import dev.culvert.objects.values.ObjectId;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;

/**
 * A page token is the last id of its page, so pages stay in place while objects come and go. A
 * checksum before it refuses one that is cut short or belongs to another type.
 */
final class PageTokens {
  private static final BaseEncoding BASE64 = BaseEncoding.base64Url().omitPadding();
  private static final int CHECKSUM_LENGTH = 8;

  private PageTokens() {}

  static String write(String typeRid, ObjectId last) {
    String id = BASE64.encode(last.bytes());
    return checksum(typeRid, id) + id;
  }

  static ObjectId read(String typeRid, String token) {
    String id = token.substring(Math.min(token.length(), CHECKSUM_LENGTH));
    if (!token.startsWith(checksum(typeRid, id)) || !BASE64.canDecode(id)) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "the page token is not one of this object type's",
          "Give a listing's nextPageToken unchanged, or none for the first page.");
    }
    return new ObjectId(BASE64.decode(id));
  }

  private static String checksum(String typeRid, String id) {
    return Hashing.crc32().hashString(typeRid + id, UTF_8).toString();
  }
}
