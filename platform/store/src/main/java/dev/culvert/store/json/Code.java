package dev.culvert.store.json;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a field of a definition whose text, or each of whose values, is code. {@link Definitions}
 * refuses it where it would not mean what the file shows.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Code {
  CodeSyntax value();
}
