package dev.culvert.cli;

import dev.culvert.cli.client.DefinitionFile;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * A line that can mean one thing only: the right number of words, and whole option names, each
 * once, with their values. Setting picocli up takes as long as all the rest of such a command, so
 * its method is called directly. Help, every mistake and every other form are left to picocli, and
 * a property test holds the two to the same reading.
 */
record PlainCall(Method method, List<@Nullable Object> values, @Nullable String ontology) {
  /** What picocli's annotations hold where no default is declared. */
  private static final String NO_DEFAULT = "__no_default_value__";

  /** Empty if the line is not plain. */
  static Optional<PlainCall> read(NamedCommand named) {
    if (!(named.command() instanceof Method method) || method.getReturnType() != void.class) {
      return Optional.empty();
    }
    Map<String, String> options = new HashMap<>();
    List<String> words = new ArrayList<>();
    for (Iterator<String> line = named.arguments().iterator(); line.hasNext(); ) {
      String word = line.next();
      if (looksLikeOption(word)) {
        String value = isFlag(word, method) ? "" : line.hasNext() ? line.next() : null;
        if (value == null || looksLikeOption(value) || options.put(word, value) != null) {
          return Optional.empty();
        }
      } else {
        words.add(word);
      }
    }
    options.remove("--json");
    String ontology = options.remove("--ontology");
    List<@Nullable Object> values = new ArrayList<>();
    for (Parameter parameter : method.getParameters()) {
      Option option = parameter.getAnnotation(Option.class);
      if (parameter.getType() == DefinitionFile.class && options.containsKey("--file")) {
        values.add(
            DefinitionFile.of(
                options.remove("--file"),
                options.remove("--dry-run") != null,
                options.remove("--force") != null));
      } else if (option == null && isOneWord(parameter) && !words.isEmpty()) {
        values.add(words.remove(0));
      } else if (option == null || !add(option, parameter, options, values)) {
        return Optional.empty();
      }
    }
    return options.isEmpty() && words.isEmpty()
        ? Optional.of(new PlainCall(method, values, ontology))
        : Optional.empty();
  }

  private static boolean isFlag(String word, Method method) {
    for (Parameter parameter : method.getParameters()) {
      Option option = parameter.getAnnotation(Option.class);
      if (option != null && option.names()[0].equals(word)) {
        return parameter.getType() == boolean.class;
      }
    }
    return word.equals("--json") || word.equals("--dry-run") || word.equals("--force");
  }

  private static boolean looksLikeOption(String word) {
    return word.startsWith("-") && word.length() > 1;
  }

  private static boolean isOneWord(Parameter parameter) {
    Parameters word = parameter.getAnnotation(Parameters.class);
    return word != null
        && parameter.getType() == String.class
        && word.index().isEmpty()
        && word.converter().length == 0;
  }

  /** Moves an option's value from those given to the method's values, if it is a plain one. */
  private static boolean add(
      Option option,
      Parameter parameter,
      Map<String, String> given,
      List<@Nullable Object> values) {
    String text = given.remove(option.names()[0]);
    Class<?> type = parameter.getType();
    if (!option.defaultValue().equals(NO_DEFAULT)
        || !(option.arity() + option.split()).isEmpty()
        || option.converter().length > 0) {
      return false;
    } else if (type == boolean.class) {
      return values.add(text != null);
    } else if (text == null) {
      return !option.required() && !type.isPrimitive() && values.add(null);
    } else if (type == Integer.class && text.matches("[0-9]{1,9}")) {
      return values.add(Integer.valueOf(text));
    } else if (type == String.class) {
      return values.add(text);
    }
    return parameter.getParameterizedType().getTypeName().equals("java.util.List<java.lang.String>")
        && values.add(new ArrayList<>(List.of(text)));
  }
}
