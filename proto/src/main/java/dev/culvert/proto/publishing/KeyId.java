package dev.culvert.proto.publishing;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Stands for a row's key, whatever its length: the first 128 bits of its SHA-256. */
public record KeyId(long high, long low) {
  public static final int BYTES = 16;

  public static KeyId read(ByteBuffer from) {
    return new KeyId(from.getLong(), from.getLong());
  }

  public static KeyId of(ByteString bytes) {
    return read(bytes.asReadOnlyByteBuffer());
  }

  public static KeyId of(UUID uuid) {
    return new KeyId(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits());
  }

  public ByteBuffer write(ByteBuffer to) {
    return to.putLong(high).putLong(low);
  }

  public ByteString toBytes() {
    return ByteString.copyFrom(write(ByteBuffer.allocate(BYTES)).array());
  }

  public UUID toUuid() {
    return new UUID(high, low);
  }
}
