package dev.culvert.server.streams;

import dev.culvert.proto.publishing.BadRowException;
import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import dev.culvert.proto.publishing.RowParser;
import dev.culvert.proto.v1.PublishedChange;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One change of a batch, as the platform read it for itself.
 *
 * @param row null if the key's row is to go
 */
record Change(UUID id, @Nullable Row row) {
  /** Empty if it is neither a row of the stream nor a key. */
  static Optional<Change> read(PublishedChange published, RowParser parser) {
    if (published.getDeleted().size() == KeyId.BYTES) {
      return Optional.of(new Change(KeyId.of(published.getDeleted()).toUuid(), null));
    }
    try {
      Row row = parser.parse(ByteBuffer.wrap(published.getRow().toByteArray()));
      return Optional.of(new Change(row.id().toUuid(), row.deleted() ? null : row));
    } catch (BadRowException e) {
      return Optional.empty();
    }
  }
}
