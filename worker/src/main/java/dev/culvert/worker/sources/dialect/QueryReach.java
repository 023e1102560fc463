package dev.culvert.worker.sources.dialect;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a query may read, for a database that does not say. Every word counts as a name, whatever
 * its place or schema, so this errs towards too much.
 *
 * @param names in lower case: those in the query, and in the definitions
 * @param definitions the SQL of each view that has one of the names
 */
public record QueryReach(Set<String> names, List<String> definitions) {
  /** Each is searched for by itself, so that a stray quote in a comment hides no plain name. */
  private static final List<Pattern> NAMES =
      List.of(
          Pattern.compile("([\\p{L}\\p{M}\\p{N}_@#$]++)"),
          Pattern.compile("\\[([^\\[\\]\\n]++)]"),
          Pattern.compile("\"(?=([^\"\\n]++)\")"),
          Pattern.compile("`(?=([^`\\n]++)`)"));

  /** No database has longer names. */
  private static final int LONGEST_NAME = 128;

  /** Finds the definitions of whatever has one of these names, in any letter case. */
  @FunctionalInterface
  public interface Lookup {
    List<String> definitions(Set<String> names) throws SQLException;
  }

  public static QueryReach of(String sql, Lookup lookup) throws SQLException {
    Set<String> names = new HashSet<>();
    List<String> texts = List.of(sql);
    while (names.addAll(namesIn(texts))) {
      texts = lookup.definitions(names);
    }
    return new QueryReach(names, texts);
  }

  public boolean includes(String name) {
    return names.contains(name.toLowerCase(Locale.ROOT));
  }

  private static List<String> namesIn(List<String> texts) {
    return texts.stream()
        .flatMap(text -> NAMES.stream().flatMap(pattern -> pattern.matcher(text).results()))
        .map(found -> found.group(1).toLowerCase(Locale.ROOT))
        .filter(name -> name.length() <= LONGEST_NAME)
        .toList();
  }
}
