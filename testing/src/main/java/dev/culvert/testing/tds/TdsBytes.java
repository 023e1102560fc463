package dev.culvert.testing.tds;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.io.ByteArrayOutputStream;

/** Builds the little-endian fields of MS-TDS section 2.2.5. */
final class TdsBytes {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  TdsBytes number(long value, int width) {
    for (int i = 0; i < width; i++) {
      bytes.write((int) (value >> (8 * i)));
    }
    return this;
  }

  TdsBytes octets(int... values) {
    for (int value : values) {
      bytes.write(value);
    }
    return this;
  }

  TdsBytes raw(byte[] value) {
    bytes.writeBytes(value);
    return this;
  }

  /** The bytes after their count. */
  TdsBytes counted(byte[] value, int countWidth) {
    return number(value.length, countWidth).raw(value);
  }

  /** UTF-16 after its count of characters: B_VARCHAR at width 1, US_VARCHAR at width 2. */
  TdsBytes text(String value, int countWidth) {
    return number(value.length(), countWidth).raw(value.getBytes(UTF_16LE));
  }

  byte[] toArray() {
    return bytes.toByteArray();
  }
}
