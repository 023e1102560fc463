package dev.culvert.packaging.limits;

import dev.culvert.store.limits.Limit;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks the test of some limits. {@link EveryLimitTest} fails for a limit that has none. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface Tries {
  Limit[] value();
}
