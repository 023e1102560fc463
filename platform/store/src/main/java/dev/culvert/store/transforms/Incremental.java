package dev.culvert.store.transforms;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import dev.culvert.store.errors.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a transform computes only what changed.
 *
 * @param semanticVersion 1 unless given. A change of it computes everything again.
 * @param requireIncremental whether to fail, rather than start over, when an {@code append} input
 *     changed or lost rows; and whether to go on incrementally when a snapshot input changed
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Incremental(
    @Nullable Long semanticVersion,
    @Nullable List<String> snapshotInputs,
    Output output,
    @Nullable List<String> key,
    boolean requireIncremental) {

  /** What becomes of the rows that an incremental build computes. */
  public enum Output {
    APPEND("append"),
    MERGE_AND_REPLACE("mergeAndReplace");

    private final String word;

    Output(String word) {
      this.word = word;
    }

    @JsonValue
    @Override
    public String toString() {
      return word;
    }
  }

  public Incremental {
    boolean keyed = key != null && !key.isEmpty();
    if (output == Output.MERGE_AND_REPLACE && !keyed) {
      throw invalidDefinition(
          "mergeAndReplace needs a key",
          "Name in incremental.key the columns by which rows are replaced.");
    }
    if (output == Output.APPEND && keyed) {
      throw invalidDefinition(
          "append replaces no rows, so it takes no key",
          "Remove incremental.key, or use mergeAndReplace.");
    }
  }

  public long version() {
    return requireNonNullElse(semanticVersion, 1L);
  }

  /** Empty under {@code append}. */
  public List<String> outputKey() {
    return requireNonNullElse(key, List.of());
  }

  List<String> snapshots() {
    return requireNonNullElse(snapshotInputs, List.of());
  }

  void check(Map<String, TransformDefinition.Input> inputs) {
    Set<String> aliases = inputs.keySet();
    for (String alias : snapshots()) {
      if (!aliases.contains(alias)) {
        throw invalidDefinition(
            "snapshotInputs names \"" + alias + "\", which is no input's alias",
            Spelling.suggestion(alias, aliases) + "The aliases are: " + String.join(", ", aliases));
      }
    }
    if (snapshots().containsAll(aliases)) {
      throw invalidDefinition(
          "an incremental transform needs an input that is not in snapshotInputs",
          "Take one out of that list, or remove \"incremental\".");
    }
    checkDistinct(outputKey(), "incremental.key");
    inputs.forEach(
        (alias, input) -> {
          if (input.key() != null
              && output == Output.MERGE_AND_REPLACE
              && !snapshots().contains(alias)) {
            checkDistinct(input.key(), "the key of the input \"" + alias + "\"");
            if (input.key().size() != outputKey().size()) {
              throw invalidDefinition(
                  "the key of the input \""
                      + alias
                      + "\", "
                      + input.key()
                      + ", is not as long as incremental.key, "
                      + key,
                  "Name one column for each of incremental.key, in the same order.");
            }
          }
        });
  }

  private static void checkDistinct(List<String> key, String what) {
    if (key.stream().map(Ascii::toLowerCase).distinct().count() < key.size()) {
      throw invalidDefinition(what + " names a column twice", "Name each once.");
    }
  }
}
