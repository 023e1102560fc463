package dev.culvert.server.health;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.culvert.store.connectivity.Lookback;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.time.Duration;
import java.time.Instant;

/** A length of time in a check. */
public record CheckDuration(@JsonValue Duration value) {
  /** Reads the spellings of an import's lookback: ISO 8601, {@code 26h} or {@code 5 minutes}. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static CheckDuration parse(String text) {
    String hint = "Write one from a second to ten years, with its unit: PT5M, PT26H, P2D or 90m.";
    Lookback parsed;
    try {
      parsed = Lookback.parse(text);
    } catch (CulvertException e) {
      throw new CulvertException(
          ErrorCode.INVALID_DEFINITION, "\"" + text + "\" is not a duration", hint, e);
    }
    if (parsed instanceof Lookback.Span span
        && span.value().toSeconds() >= 1
        && span.value().toDays() <= 3_660) {
      return new CheckDuration(span.value());
    }
    throw invalidDefinition("\"" + text + "\" is not a duration that a check can use", hint);
  }

  boolean covers(Instant from, Instant to) {
    return Duration.between(from, to).compareTo(value) <= 0;
  }
}
