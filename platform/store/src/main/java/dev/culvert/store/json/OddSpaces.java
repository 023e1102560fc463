package dev.culvert.store.json;

import com.google.common.base.CharMatcher;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Characters that look like a space or like nothing, and that parsers take for letters. */
final class OddSpaces {
  private static final String CHARACTERS = "\u00A0\u2002\u2003\u2007\u2009\u200B\u202F\u3000\uFEFF";

  /** Where a file's syntax has spaces: at either end of a line, and beside punctuation. */
  private static final Pattern IN_SYNTAX =
      Pattern.compile(
          "(?m)(?:^[ \\t]*+|[-:,\\[{] ?)([%1$s])|([%1$s])(?:[:,\\]}]| ?$)".formatted(CHARACTERS));

  static final CharMatcher ANY = CharMatcher.anyOf(CHARACTERS);
  static final String HINT =
      "Type a plain space in its place, or put the text in quotes if it belongs there. Such"
          + " characters come with text from a web page, a mail or a word processor.";

  private OddSpaces() {}

  static String name(char space) {
    String name = Character.getName(space).toLowerCase(Locale.ROOT);
    return "the character U+%04X (%s)".formatted((int) space, name);
  }

  /** Describes the first that may be why a file cannot be read. */
  static Optional<String> inSyntax(String file) {
    Matcher found = IN_SYNTAX.matcher(file);
    if (!found.find()) {
      return Optional.empty();
    }
    int at = Math.max(found.start(1), found.start(2));
    long line = file.substring(0, at + 1).lines().count();
    return Optional.of("line " + line + " has " + name(file.charAt(at)));
  }
}
