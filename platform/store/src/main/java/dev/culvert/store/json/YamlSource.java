package dev.culvert.store.json;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Looks at how a YAML parser's present token was typed, which the parser does not tell. */
final class YamlSource {
  /** Any tag but those by which YAML names a value's type. */
  private static final Pattern OWN_TAG =
      Pattern.compile("(?!!!(?:str|int|float|bool|null|timestamp)\\s)!\\S*+");

  /** The parser counts these, and not chars. */
  private final int[] codePoints;

  YamlSource(String file) {
    codePoints = file.codePoints().toArray();
  }

  YamlText text(JsonParser parser) throws IOException {
    String source = source(parser);
    int line = parser.currentTokenLocation().getLineNr();
    if (!isPlain(source)) {
      return new YamlText(parser.getText(), source, "", line);
    }
    refuseOddEdges(source, line);
    int next = next(parser);
    String comment = is(next, '#') ? between(next, skip(next, c -> c != '\n' && c != '\r')) : "";
    return new YamlText(parser.getText(), source, comment, line);
  }

  /** A value's leading {@code !}, which in CEL negates, is to YAML a tag and no part of it. */
  void refuseTag(JsonParser parser) {
    Matcher tag = OWN_TAG.matcher(typed(parser));
    if (tag.lookingAt()) {
      throw invalidDefinition(
          "YAML takes \"%s\" at line %d for a tag and drops it, because the value is not in quotes"
              .formatted(
                  Ascii.truncate(tag.group(), 40, "..."),
                  parser.currentTokenLocation().getLineNr()),
          "Put a value that starts with ! in quotes, as in where: \"!has(total)\".");
    }
  }

  /** In braces a comma ends an unquoted value, whose rest then reads as a name without a colon. */
  void checkName(JsonParser parser) {
    String source = source(parser);
    int line = parser.currentTokenLocation().getLineNr();
    int next = next(parser);
    if (is(next, ',') || is(next, '}')) {
      throw invalidDefinition(
          "\"%s\" at line %d is a name without a value: between { and }, a comma ends a value that is not in quotes"
              .formatted(source, line),
          "Put a value that holds a comma in quotes, as in {amount: \"decimal(18,4)\"}.");
    }
    if (isPlain(source)) {
      refuseOddEdges(source, line);
    }
  }

  private static void refuseOddEdges(String source, int line) {
    for (char edge : new char[] {source.charAt(0), source.charAt(source.length() - 1)}) {
      if (OddSpaces.ANY.matches(edge)) {
        throw invalidDefinition("line " + line + " has " + OddSpaces.name(edge), OddSpaces.HINT);
      }
    }
  }

  private static boolean isPlain(String source) {
    return !source.isEmpty() && "'\">|".indexOf(source.charAt(0)) < 0;
  }

  /** Without its tag and its anchor. */
  private String source(JsonParser parser) {
    return typed(parser).replaceFirst("\\A(?:[!&]\\S*+(?:\\s++|(?<=\\s)#.*+)*+)++", "");
  }

  private String typed(JsonParser parser) {
    return between((int) parser.currentTokenLocation().getCharOffset(), end(parser));
  }

  private static int end(JsonParser parser) {
    return (int) parser.currentLocation().getCharOffset();
  }

  /** The place of what follows the token on its line. */
  private int next(JsonParser parser) {
    return skip(end(parser), c -> c == ' ' || c == '\t');
  }

  private int skip(int from, IntPredicate skipped) {
    int place = from;
    while (place < codePoints.length && skipped.test(codePoints[place])) {
      place++;
    }
    return place;
  }

  private boolean is(int place, char wanted) {
    return place < codePoints.length && codePoints[place] == wanted;
  }

  private String between(int start, int end) {
    return new String(codePoints, start, end - start);
  }
}
