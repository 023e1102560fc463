package dev.culvert.store.names;

import dev.culvert.store.errors.CulvertException;
import java.util.regex.Pattern;

/** The names that users give to resources. */
public final class ApiNames {
  public static final int MAX_LENGTH = 100;

  private static final Pattern NAME =
      Pattern.compile("(?!ri\\.)[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}_.-]*");

  private ApiNames() {}

  public static String check(String name) {
    if (name.length() > MAX_LENGTH || !NAME.matcher(name).matches()) {
      throw CulvertException.invalidDefinition(
          "\"" + name + "\" cannot be an apiName",
          "Use up to 100 letters, digits, \"-\", \"_\" and \".\", starting with a letter or digit"
              + " and not with \"ri.\".");
    }
    return name;
  }
}
