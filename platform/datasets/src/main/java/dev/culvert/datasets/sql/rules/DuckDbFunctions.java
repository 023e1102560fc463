package dev.culvert.datasets.sql.rules;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What DuckDB's catalog says of its functions, and what it leaves out. Names are in lower case. */
public final class DuckDbFunctions {
  /** They read or change the engine's state, or look up the names in a string of SQL. */
  private static final Set<String> OUTSIDE =
      Set.of(
          "current_setting",
          "getvariable",
          "current_query",
          "json_serialize_plan",
          "nextval",
          "currval",
          "setseed",
          "write_log",
          "stats");

  /** The catalog calls these consistent. */
  private static final Set<String> ALSO_VARYING =
      Set.of("current_localtime", "current_localtimestamp", "reservoir_quantile", "vector_type");

  /** These vary, but not with time. Any other that varies is taken for a clock. */
  private static final Set<String> TIMELESS =
      Set.of(
          "random",
          "uuid",
          "uuidv4",
          "gen_random_uuid",
          "reservoir_quantile",
          "vector_type",
          "current_database",
          "current_schema",
          "current_schemas",
          "in_search_path");

  private final Set<String> varying = new HashSet<>(ALSO_VARYING);
  private final Map<String, List<String>> macros = new HashMap<>();

  /**
   * One overload of a function.
   *
   * @param macro the expression that it stands for, if it is a macro
   */
  public record Entry(String name, boolean varies, @Nullable String macro) {}

  public DuckDbFunctions(List<Entry> entries) {
    for (Entry entry : entries) {
      String name = Ascii.toLowerCase(entry.name());
      if (entry.macro() != null) {
        macros.computeIfAbsent(name, key -> new ArrayList<>()).add(entry.macro());
      }
      // error() is volatile only so that the optimiser leaves it where it stands.
      if (entry.varies() && !name.equals("error")) {
        varying.add(name);
      }
    }
  }

  static boolean reachesOutside(String name) {
    return OUTSIDE.contains(name) || name.startsWith("__internal");
  }

  /**
   * Whether a call may give another value for the same arguments. {@code age(t)} reads the clock.
   */
  boolean varies(String name, int arguments) {
    return varying.contains(name) || (name.equals("age") && arguments < 2);
  }

  boolean readsClock(String name, int arguments) {
    return varies(name, arguments) && !TIMELESS.contains(name);
  }

  List<String> expansions(String name) {
    return macros.getOrDefault(name, List.of());
  }
}
