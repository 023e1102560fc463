package dev.culvert.server.automations.definition;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.culvert.objects.expressions.Expression;
import dev.culvert.objects.expressions.Expressions;
import dev.culvert.objects.types.ObjectTypeDefinition;
import dev.culvert.objects.types.Property;
import dev.culvert.objects.values.PropertyType;
import dev.culvert.store.errors.Spelling;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Compiles automations' CEL against a type, and remembers what it has compiled. */
public final class Programs {
  private record Source(Map<String, PropertyType> properties, String text, PropertyType result) {}

  private final Cache<Map<String, PropertyType>, Expressions> compilers =
      CacheBuilder.newBuilder().maximumSize(50).build();
  private final Cache<Source, Expression> compiled =
      CacheBuilder.newBuilder().maximumSize(5_000).build();

  /** Refuses a definition that does not fit its type. */
  public void check(ObjectTypeDefinition type, AutomationDefinition automation) {
    where(type, automation.condition());
    automation
        .effectsByPlace()
        .forEach(
            (place, effect) -> {
              if (effect instanceof Effect.Action action) {
                assignments(type, action, place);
              }
            });
  }

  public Expression where(ObjectTypeDefinition type, Condition condition) {
    return compile(
        type,
        "condition.where",
        requireNonNullElse(condition.where(), "true"),
        PropertyType.parse("boolean"));
  }

  /** An action's expressions, by the property that each sets. */
  public Map<String, Expression> assignments(
      ObjectTypeDefinition type, Effect.Action action, String place) {
    Map<String, Expression> all = new LinkedHashMap<>();
    for (Map.Entry<String, String> assignment : action.set().entrySet()) {
      String name = assignment.getKey();
      Property property = type.properties().get(name);
      if (property == null || !property.writeback()) {
        throw invalidDefinition(
            "%s.set: \"%s\" is not a writeback property of %s"
                .formatted(place, name, type.apiName()),
            (property == null ? Spelling.suggestion(name, type.properties().keySet()) : "")
                + "An action sets only properties that have \"writeback\": true.");
      }
      all.put(name, compile(type, place + ".set." + name, assignment.getValue(), property.type()));
    }
    return all;
  }

  private Expression compile(
      ObjectTypeDefinition type, String place, String text, PropertyType result) {
    Map<String, PropertyType> properties = new HashMap<>();
    type.properties().forEach((name, property) -> properties.put(name, property.type()));
    Expressions compiler = compilers.asMap().computeIfAbsent(properties, Expressions::new);
    Source source = new Source(properties, text, result);
    Expression expression = compiled.getIfPresent(source);
    if (expression == null) {
      expression = compiler.compile(place, text, result);
      compiled.put(source, expression);
    }
    return expression;
  }
}
