package dev.culvert.agent.publisher;

import dev.culvert.proto.publishing.KeyId;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One record of the spool. On disk: its size (4 bytes), a CRC-32C of the rest (4), kind (1), run
 * (8), digest (8), key (16), hash (8), and the row if there is one.
 *
 * @param run the start of the publisher that wrote it
 * @param digest {@link SpoolIndex#digest} once the entry is applied, by which a loss is noticed
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are never compared, and too many to copy.
record SpoolEntry(Kind kind, long run, long digest, KeyId key, long hash, byte[] row) {
  static final int HEADER_BYTES = 49;
  static final byte[] NO_ROW = {};
  static final KeyId NO_KEY = new KeyId(0, 0);

  private static final Kind[] KINDS = Kind.values();

  /** Stored by ordinal. */
  enum Kind {
    /** A new or changed row, to be sent. Without a row: the key's latest was set aside. */
    PUT,
    /** A row is gone, to be sent. */
    DELETE,
    /** A row printed again before the platform was reached. Sent only if the platform differs. */
    SAME,
    /** The same, for the deletion of a row that the publisher did not know. */
    ABSENT,
    /** A complete array before the platform was reached: any other key that it holds must go. */
    COMPLETE,
    /** The platform holds this row. Only its hash is here, if it came from the platform. */
    HELD,
    /** The platform does not hold this key. */
    NOT_HELD;

    boolean addsKey() {
      return this == PUT || this == SAME || this == HELD;
    }

    boolean removesKey() {
      return this == DELETE || this == ABSENT || this == NOT_HELD;
    }

    boolean isChange() {
      return this == PUT || this == DELETE;
    }

    /** Whether it says what the adapter last printed for its key. */
    boolean isPrinted() {
      return isChange() || this == SAME || this == ABSENT;
    }
  }

  int size() {
    return HEADER_BYTES + row.length;
  }

  @SuppressWarnings("EnumOrdinal") // The order of the kinds is part of the format.
  void write(ByteBuffer to) {
    int start = to.position();
    to.putInt(size()).putInt(0).put((byte) kind.ordinal()).putLong(run).putLong(digest);
    key.write(to).putLong(hash).put(row);
    to.putInt(start + 4, checksum(to, start, size()));
  }

  /** The size of the entry whose header is next, or 0 if that cannot be a header. */
  static int claimedSize(ByteBuffer from) {
    int size = from.getInt(from.position());
    int kind = from.get(from.position() + 8);
    return size >= HEADER_BYTES && kind >= 0 && kind < KINDS.length ? size : 0;
  }

  /** Passes and returns the next entry, all of which is in the buffer; null if it is damaged. */
  static @Nullable SpoolEntry read(ByteBuffer from) {
    int start = from.position();
    int size = from.getInt(start);
    if (from.getInt(start + 4) != checksum(from, start, size)) {
      return null;
    }
    from.position(start + 8);
    SpoolEntry entry =
        new SpoolEntry(
            KINDS[from.get()],
            from.getLong(),
            from.getLong(),
            KeyId.read(from),
            from.getLong(),
            new byte[size - HEADER_BYTES]);
    from.get(entry.row);
    return entry;
  }

  private static int checksum(ByteBuffer buffer, int start, int size) {
    CRC32C crc = new CRC32C();
    crc.update(buffer.slice(start + 8, size - 8));
    return (int) crc.getValue();
  }
}
