package dev.culvert.store.limits;

import com.google.common.collect.Maps;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Spelling;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;

/** The limits in force. */
public record Limits(Map<Limit, Long> changed) {
  public static final Limits DEFAULTS = new Limits(Map.of());

  public Limits {
    changed = Map.copyOf(changed);
  }

  /** Reads values given by their settings' names. */
  public static Limits of(Map<String, Long> settings) {
    Map<String, Limit> known = Maps.uniqueIndex(Arrays.asList(Limit.values()), Limit::setting);
    Set<String> names = known.keySet();
    Map<Limit, Long> changed = new EnumMap<>(Limit.class);
    settings.forEach(
        (name, value) -> {
          Limit limit = known.get(name);
          if (limit == null) {
            throw new CulvertException(
                ErrorCode.INVALID_ARGUMENT,
                "there is no limit named \"" + name + "\"",
                Spelling.suggestion(name, names) + "The limits are: " + String.join(", ", names));
          }
          if (value < limit.minimum()) {
            throw new CulvertException(
                ErrorCode.INVALID_ARGUMENT,
                "the limit " + name + " cannot be " + value,
                "Give " + limit.minimum() + " or more.");
          }
          changed.put(limit, value);
        });
    return new Limits(changed);
  }

  public long get(Limit limit) {
    return changed.getOrDefault(limit, limit.defaultValue());
  }

  /**
   * Refuses an amount past the limit.
   *
   * @param what the amount in words, such as "the number of rows read"
   */
  public void check(Limit limit, long amount, String what) {
    if (amount > get(limit)) {
      throw exceeded(limit, what);
    }
  }

  public CulvertException exceeded(Limit limit, String what) {
    return new CulvertException(
        ErrorCode.LIMIT_EXCEEDED,
        what + " is over the limit of " + get(limit) + " (" + limit.setting() + ")",
        "Stay below it, or raise it with culvert serve --limit " + limit.setting() + "=N.");
  }
}
