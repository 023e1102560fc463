package dev.culvert.objects.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import dev.culvert.store.types.ValueText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A key as it is indexed. It depends on the key's text alone, so an object keeps it when the key's
 * type changes. Ids sort as listings do: whole numbers by value, then other keys by their bytes.
 */
public final class ObjectId implements Comparable<ObjectId> {
  /** Sorts before every key's id. */
  public static final ObjectId FIRST = new ObjectId(new byte[0]);

  private static final byte NUMBER = 0;
  private static final byte TEXT = 1;

  /** PostgreSQL indexes some 2,700 bytes at most. A hash stands for what a key has past this. */
  private static final int KEPT_BYTES = 256;

  private final byte[] bytes;

  public ObjectId(byte[] bytes) {
    this.bytes = bytes;
  }

  /** The id of a primary key's value. */
  public static ObjectId of(Object key) {
    if (key instanceof Long || key instanceof Integer) {
      return ofNumber(((Number) key).longValue());
    }
    String text = identity(key);
    Long number = text.length() <= 20 ? Longs.tryParse(text) : null;
    if (number != null && number.toString().equals(text)) {
      return ofNumber(number);
    }
    byte[] utf8 = text.getBytes(UTF_8);
    int kept = Math.min(utf8.length, KEPT_BYTES);
    byte[] hash = kept < utf8.length ? Hashing.sha256().hashBytes(utf8).asBytes() : new byte[0];
    return new ObjectId(
        ByteBuffer.allocate(1 + kept + hash.length).put(TEXT).put(utf8, 0, kept).put(hash).array());
  }

  /** The one text of all the values that are the same key, such as 1.5 and 1.50. */
  public static String identity(Object key) {
    String text = ValueText.of(key);
    boolean fractional =
        key instanceof BigDecimal
            || ((key instanceof Double || key instanceof Float)
                && Double.isFinite(((Number) key).doubleValue()));
    return fractional ? new BigDecimal(text).stripTrailingZeros().toPlainString() : text;
  }

  private static ObjectId ofNumber(long number) {
    return new ObjectId(
        ByteBuffer.allocate(9).put(NUMBER).putLong(number ^ Long.MIN_VALUE).array());
  }

  /** Not a copy. */
  public byte[] bytes() {
    return bytes;
  }

  @Override
  public int compareTo(ObjectId other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ObjectId id && Arrays.equals(bytes, id.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }
}
