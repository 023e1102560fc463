package dev.culvert.agent.publisher;

import java.time.Clock;
import java.time.Duration;

/**
 * A publisher's sizes and timings.
 *
 * @param spoolLimit how many bytes may wait to be sent
 * @param firstDial how long reading waits for the first attempt to connect
 * @param grace how long an adapter must run on after an array, for the array to delete
 */
record PublisherSettings(
    long spoolLimit,
    long segmentBytes,
    Duration heartbeat,
    Duration longestRedial,
    Duration firstDial,
    Duration grace,
    Clock clock) {
  static PublisherSettings withSpoolLimit(long spoolLimit) {
    return new PublisherSettings(
        spoolLimit,
        2 << 20,
        Duration.ofSeconds(15),
        Duration.ofSeconds(5),
        Duration.ofSeconds(5),
        Duration.ofSeconds(2),
        Clock.systemUTC());
  }
}
