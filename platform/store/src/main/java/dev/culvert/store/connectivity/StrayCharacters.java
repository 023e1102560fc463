package dev.culvert.store.connectivity;

import java.util.Optional;

/** Finds in a password what is more often a slip of copying than a part of it. */
public final class StrayCharacters {
  private StrayCharacters() {}

  /** A sentence to add to the hint of a refused login, or nothing. */
  public static String hint(String password) {
    return in(password).map(found -> " The password " + found + ": is that meant?").orElse("");
  }

  /** Says what it is, and nothing else of the password. */
  public static Optional<String> in(String password) {
    if (password.matches("(?s).*[\\r\\n].*")) {
      return Optional.of("holds a line break");
    }
    if (password.matches("(?s).*[\\u00A0\\u202F\\u200B\\uFEFF].*")) {
      return Optional.of("holds a no-break or zero-width space");
    }
    if (password.matches("(?s)\\h.*|.*\\h")) {
      return Optional.of("begins or ends with a space or a tab");
    }
    return Optional.empty();
  }
}
