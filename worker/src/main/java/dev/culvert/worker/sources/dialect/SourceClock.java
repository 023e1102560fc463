package dev.culvert.worker.sources.dialect;

import java.time.Instant;
import java.time.LocalDateTime;
import java.util.OptionalLong;

/**
 * Where the source itself stands, which no watermark may pass.
 *
 * @param wallClock the same moment in the server's own zone
 * @param lowestOpenRowVersion rows with this {@code rowversion} or a higher one may yet commit
 */
public record SourceClock(
    Instant now, LocalDateTime wallClock, OptionalLong lowestOpenRowVersion) {}
