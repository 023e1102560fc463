package dev.culvert.server.health;

import dev.culvert.store.errors.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * How a build ended.
 *
 * @param error null if it succeeded
 * @param failuresInARow up to and with this one
 */
record BuildOutcome(String buildRid, @Nullable ErrorCode error, int failuresInARow) {}
