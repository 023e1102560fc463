package dev.culvert.server.automations.conditions;

import dev.culvert.objects.expressions.Expression;
import dev.culvert.objects.types.PropertyValues;
import dev.culvert.objects.values.ValueTokens;
import dev.culvert.server.automations.definition.Automation;
import dev.culvert.server.automations.definition.Automations;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Tells which objects are in an automation's set. One for which {@code where} has no value is not.
 */
final class SetMembership {
  /** An object whose values are each converted once, however many expressions read them. */
  static final class Candidate {
    private final PropertyValues properties;
    private final Map<String, Optional<Object>> values = new HashMap<>();

    Candidate(PropertyValues properties) {
      this.properties = properties;
    }

    private @Nullable Object value(String name) {
      return values
          .computeIfAbsent(name, any -> Optional.ofNullable(properties.value(name)))
          .orElse(null);
    }
  }

  private final Expression where;
  private long errors;
  private String latestError = "";

  SetMembership(Expression where) {
    this.where = where;
  }

  /** Of an object as it is now. A failure is counted. */
  boolean include(@Nullable Candidate object) {
    return test(object, true);
  }

  /** Of an object as it was, whose failure was counted then. */
  boolean included(@Nullable Candidate object) {
    return test(object, false);
  }

  boolean dependOn(List<String> properties) {
    return !Collections.disjoint(where.uses(), properties);
  }

  void saveErrors(Handle handle, Automation automation) {
    if (errors > 0) {
      Automations.addWhereErrors(handle, automation.rid(), errors, latestError);
    }
  }

  private boolean test(@Nullable Candidate object, boolean counted) {
    if (object == null) {
      return false;
    }
    try {
      return Boolean.TRUE.equals(where.evaluate(object::value));
    } catch (Expression.Failure e) {
      if (counted) {
        errors++;
        latestError = ValueTokens.shown(object.properties.key()) + ": " + e.getMessage();
      }
      return false;
    }
  }
}
