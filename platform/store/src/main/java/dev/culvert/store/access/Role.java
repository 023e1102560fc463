package dev.culvert.store.access;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a token may do. Each role may do all that those before it may. */
public enum Role {
  READER,
  EDITOR,
  DEVELOPER,
  ADMIN;

  public boolean includes(Role other) {
    return compareTo(other) >= 0;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
