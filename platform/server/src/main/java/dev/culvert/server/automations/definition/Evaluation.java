package dev.culvert.server.automations.definition;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How often, and in which hours, an automation has its type's imports run. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Evaluation(@Nullable Integer everyMinutes, @Nullable WorkHours workHours) {
  public Evaluation {
    everyMinutes = requireNonNullElse(everyMinutes, 10);
    if (everyMinutes < 5) {
      throw invalidDefinition(
          "everyMinutes cannot be " + everyMinutes,
          "Give 5 or more. What must be seen sooner belongs in a stream.");
    }
  }

  public Duration period() {
    return Duration.ofMinutes(requireNonNull(everyMinutes));
  }

  public boolean allows(Instant time) {
    return workHours == null || !workHours.shiftEndingAfter(time).start().isAfter(time);
  }

  /**
   * The first time after the given one. Times count from the start of the work hours, or else from
   * the epoch, so automations of one rate share their imports.
   */
  public Instant next(Instant after) {
    if (workHours == null) {
      return step(Instant.EPOCH, after);
    }
    WorkHours.Shift shift = workHours.shiftEndingAfter(after);
    Instant next = shift.start().isAfter(after) ? shift.start() : step(shift.start(), after);
    return next.isBefore(shift.end()) ? next : workHours.shiftEndingAfter(shift.end()).start();
  }

  private Instant step(Instant origin, Instant after) {
    return origin.plus(
        period().multipliedBy(Duration.between(origin, after).dividedBy(period()) + 1));
  }
}
