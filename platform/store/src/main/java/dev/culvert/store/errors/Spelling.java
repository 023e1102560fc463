package dev.culvert.store.errors;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the name that someone probably meant. */
public final class Spelling {
  private static final int COMPARED_LENGTH = 100;

  private Spelling() {}

  public static Optional<String> nearest(String typed, Collection<String> known) {
    return known.stream().min(Comparator.comparingInt(name -> distance(typed, name)));
  }

  /** "Did you mean "x"? " if a known name is close to the typed one, else nothing. */
  public static String suggestion(String typed, Collection<String> known) {
    return nearest(typed, known)
        .filter(name -> distance(typed, name) <= Math.max(2, name.length() / 3))
        .map(name -> "Did you mean \"" + name + "\"? ")
        .orElse("");
  }

  /** Levenshtein distance, without regard to letter case. */
  private static int distance(String left, String right) {
    String a = fold(left);
    String b = fold(right);
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }

  private static String fold(String name) {
    return name.substring(0, Math.min(name.length(), COMPARED_LENGTH)).toLowerCase(Locale.ROOT);
  }
}
