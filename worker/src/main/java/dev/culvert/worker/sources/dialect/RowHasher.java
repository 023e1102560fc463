package dev.culvert.worker.sources.dialect;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Hashes one row after another. Numbers are written big-endian. */
public final class RowHasher {
  private final ByteBuffer pending = ByteBuffer.allocate(4096);
  private final MessageDigest sha256;

  public RowHasher() {
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  public void putByte(int value) {
    reserve(1).put((byte) value);
  }

  public void putInt(int value) {
    reserve(Integer.BYTES).putInt(value);
  }

  public void putLong(long value) {
    reserve(Long.BYTES).putLong(value);
  }

  public void putAscii(String text) {
    putBytes(text.getBytes(US_ASCII), 0, text.length());
  }

  public void putBytes(byte[] bytes, int offset, int length) {
    if (reserve(length).remaining() < length) {
      sha256.update(bytes, offset, length);
    } else {
      pending.put(bytes, offset, length);
    }
  }

  public long endRow() {
    flush();
    return Longs.fromByteArray(sha256.digest());
  }

  private ByteBuffer reserve(int bytes) {
    if (pending.remaining() < bytes) {
      flush();
    }
    return pending;
  }

  private void flush() {
    sha256.update(pending.flip());
    pending.clear();
  }
}
