package dev.culvert.worker.sources.statements;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Functions that a query may not call, whatever schema they are in. */
public final class ForbiddenFunctions {
  private static final Pattern ACCENTS = Pattern.compile("\\p{M}");

  private final List<Family> families;

  public record Family(Refusal refusal, Pattern names) {}

  public ForbiddenFunctions(Family... families) {
    this.families = List.of(families);
  }

  /** Space separates the names, in which {@code *} stands for any text. */
  public static Family family(Refusal refusal, String names) {
    return new Family(
        refusal, Pattern.compile(names.strip().replace("*", ".*").replaceAll("\\s+", "|")));
  }

  /** Refuses the query if the token is one of these names and a parenthesis follows it. */
  public void forbidCall(SqlTokens tokens, int index) {
    if (tokens.get(index + 1).is('(')) {
      forbidName(tokens, index);
    }
  }

  public void forbidName(SqlTokens tokens, int index) {
    if (!tokens.get(index).canName()) {
      return;
    }
    String name = fold(tokens.get(index).value());
    for (Family family : families) {
      if (family.names().matcher(name).matches()) {
        throw tokens.refuse(family.refusal(), index);
      }
    }
  }

  /** A server may look a name up under a collation that ignores accents, width and padding. */
  private static String fold(String name) {
    String plain = ACCENTS.matcher(Normalizer.normalize(name, Normalizer.Form.NFKD)).replaceAll("");
    return plain.strip().toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
  }
}
