package dev.culvert.store.transforms;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.Ascii;
import dev.culvert.store.json.Code;
import dev.culvert.store.json.CodeSyntax;
import dev.culvert.store.names.ApiNames;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A transform as its user writes it. Its dataset has the same apiName.
 *
 * @param inputs by the alias under which the SQL sees each
 * @param incremental null if every build computes everything
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TransformDefinition(
    String apiName,
    @Nullable String displayName,
    Map<String, Input> inputs,
    @Code(CodeSyntax.DUCKDB_SQL) String sql,
    @Nullable Incremental incremental) {
  private static final Pattern ALIAS = Pattern.compile("[\\p{L}_][\\p{L}\\p{M}\\p{N}_-]{0,99}");

  /**
   * A dataset that the SQL reads.
   *
   * @param key its columns that hold the merge key, if they are not named as in the output
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Input(String dataset, @Nullable List<String> key) {}

  public TransformDefinition {
    ApiNames.check(apiName);
    checkAliases(inputs.keySet());
    if (incremental != null) {
      incremental.check(inputs);
    }
  }

  /** Whether the input is read whole by every build, and triggers none. */
  public boolean isSnapshot(String alias) {
    return incremental != null && incremental.snapshots().contains(alias);
  }

  /** The inputs that are read in parts, each with its key, which is empty under {@code append}. */
  public Map<String, List<String>> inputKeys() {
    Map<String, List<String>> keys = new LinkedHashMap<>();
    for (Map.Entry<String, Input> input : inputs.entrySet()) {
      if (incremental != null && !isSnapshot(input.getKey())) {
        List<String> output = incremental.outputKey();
        keys.put(
            input.getKey(),
            output.isEmpty() ? output : requireNonNullElse(input.getValue().key(), output));
      }
    }
    return keys;
  }

  /** Refuses other SQL under the same semanticVersion. */
  public void checkFollows(TransformDefinition earlier) {
    if (incremental != null
        && earlier.incremental != null
        && incremental.version() == earlier.incremental.version()
        && !hasSql(earlier.sql)) {
      throw invalidDefinition(
          "the SQL of transform \""
              + apiName
              + "\" has changed, and its semanticVersion is still "
              + incremental.version(),
          "Raise incremental.semanticVersion. The next build then computes everything again.");
    }
  }

  /** Blank space around the SQL, and the kind of line end, are no difference. */
  public boolean hasSql(String other) {
    return sql.strip().lines().toList().equals(other.strip().lines().toList());
  }

  private static void checkAliases(Set<String> aliases) {
    Map<String, String> seen = new HashMap<>();
    for (String alias : aliases) {
      if (!ALIAS.matcher(alias).matches()) {
        throw invalidDefinition(
            "\"" + alias + "\" cannot be an input's alias",
            "Use up to 100 letters, digits, \"_\" and \"-\", starting with a letter.");
      }
      String other = seen.put(Ascii.toLowerCase(alias), alias);
      if (other != null) {
        throw invalidDefinition(
            "the aliases \"" + other + "\" and \"" + alias + "\" are one name in SQL",
            "Rename one of them.");
      }
    }
  }
}
