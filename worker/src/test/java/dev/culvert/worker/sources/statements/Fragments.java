package dev.culvert.worker.sources.statements;

import java.util.List;
import java.util.Random;

/** Makes texts out of the characters on which lexers disagree. */
final class Fragments {
  private static final List<String> PIECES =
      List.of(
          "'", "'", "''", "\"", "`", "[", "]", "\\", "\\'", "\\\\", "--", "-- ", "#", "/*", "*/",
          "/", "*", "-", "$$", "$a$", "\n", "\r", " ", "\t", ";", "?", "(", ")", "E'", "e", "1",
          ".", "a", "数", "{", "!", ",");
  private static final List<List<String>> WRAPPERS =
      List.of(
          List.of("'", "'"),
          List.of("E'", "'"),
          List.of("E'a'\n'", "'"),
          List.of("\"", "\""),
          List.of("$a$", "$a$"),
          List.of("1 AS \"c", "\""),
          List.of("1 AS `c", "`"),
          List.of("1 /*", "*/"),
          List.of("1 --", "\n"),
          List.of("1 -- ", "\r"),
          List.of("1 #", "\n"));

  private Fragments() {}

  static String noise(Random random, int most) {
    StringBuilder text = new StringBuilder();
    for (int count = random.nextInt(most + 1); count > 0; count--) {
      text.append(PIECES.get(random.nextInt(PIECES.size())));
    }
    return text.toString();
  }

  /** A select list of two items, with {@code middle} between them: inside quotes, or not. */
  static String around(Random random, String middle) {
    List<String> first = WRAPPERS.get(random.nextInt(WRAPPERS.size()));
    List<String> last =
        random.nextBoolean() ? first : WRAPPERS.get(random.nextInt(WRAPPERS.size()));
    String opened = "SELECT " + first.get(0) + noise(random, 3);
    String closed = noise(random, 3) + last.get(1);
    return random.nextBoolean()
        ? opened + middle + closed
        : opened + first.get(1) + middle + last.get(0) + closed;
  }
}
