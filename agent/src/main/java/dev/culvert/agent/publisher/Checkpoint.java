package dev.culvert.agent.publisher;

import dev.culvert.proto.v1.SpoolPosition;

/**
 * How far the publisher knows that it has got. It may lag, since the platform knows better.
 *
 * @param platform where the stream stood when the publisher last heard
 * @param version the stream's version then
 * @param settled the offset before which the spool holds nothing that is still to be sent
 * @param comparedThrough entries before this offset were made for a stream in another state, so
 *     those that repeat a row are sent too
 * @param mustCompare something is missing from the spool
 */
record Checkpoint(
    SpoolPosition platform, long version, long settled, long comparedThrough, boolean mustCompare) {
  static final Checkpoint NEW = new Checkpoint(SpoolPosition.getDefaultInstance(), 0, 0, 0, false);

  Checkpoint settledAt(long offset) {
    return new Checkpoint(platform, version, offset, comparedThrough, mustCompare);
  }

  Checkpoint storedAt(SpoolPosition position, long newVersion) {
    return new Checkpoint(position, newVersion, settled, comparedThrough, mustCompare);
  }

  Checkpoint damaged() {
    return new Checkpoint(platform, version, settled, comparedThrough, true);
  }

  Checkpoint comparedAt(long offset) {
    return new Checkpoint(platform, version, settled, offset, false);
  }
}
