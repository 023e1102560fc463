package dev.culvert.store.transforms;

import static java.util.Objects.requireNonNull;

import dev.culvert.store.types.Column;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a transform's dataset was computed from.
 *
 * @param inputs by alias
 * @param readsClock whether the SQL does; null if that was not recorded
 */
public record Basis(
    TransformDefinition definition, Map<String, Read> inputs, @Nullable Boolean readsClock) {

  /**
   * How far an input has been read.
   *
   * @param sequence of its transaction that the last build read
   * @param sequenceAtFullBuild of the one that the last full build read
   */
  public record Read(
      String datasetRid, List<Column> columns, long sequence, long sequenceAtFullBuild) {}

  public Read read(String alias) {
    return requireNonNull(inputs.get(alias), alias);
  }

  /** Why a build on this basis cannot go on from one on an earlier basis, whatever rows changed. */
  public Optional<String> breakFrom(@Nullable Basis earlier) {
    Incremental now = definition.incremental();
    if (now == null) {
      return Optional.of("the transform is not incremental");
    }
    if (earlier == null) {
      return Optional.of("this is its first build");
    }
    Incremental then = earlier.definition.incremental();
    if (then != null && then.version() != now.version()) {
      return Optional.of("semanticVersion changed from " + then.version() + " to " + now.version());
    }
    if (then == null
        || !then.outputKey().equals(now.outputKey())
        || !definition.hasSql(earlier.definition.sql())
        || !definition.inputKeys().equals(earlier.definition.inputKeys())
        || !inputs.keySet().equals(earlier.inputs.keySet())) {
      return Optional.of("its definition changed");
    }
    for (String alias : inputs.keySet()) {
      if (!read(alias).datasetRid().equals(earlier.read(alias).datasetRid())) {
        return Optional.of("the input \"" + alias + "\" is another dataset");
      }
      if (!read(alias).columns().equals(earlier.read(alias).columns())) {
        return Optional.of("the columns of the input \"" + alias + "\" changed");
      }
    }
    return Optional.empty();
  }

  /** This basis, for a build that goes on from an earlier one. */
  public Basis continuing(Basis earlier) {
    Map<String, Read> reads = new LinkedHashMap<>();
    inputs.forEach(
        (alias, read) ->
            reads.put(
                alias,
                new Read(
                    read.datasetRid(),
                    read.columns(),
                    read.sequence(),
                    earlier.read(alias).sequenceAtFullBuild())));
    return new Basis(definition, reads, readsClock);
  }

  public Basis readingClock(boolean reads) {
    return new Basis(definition, inputs, reads);
  }

  /** Whether time alone may outdate the dataset. Incremental SQL is refused if it reads a clock. */
  public boolean ages() {
    return readsClock == null ? definition.incremental() == null : readsClock;
  }

  /**
   * The aliases of the snapshot inputs that have changed since the last full build.
   *
   * @param changedAfter whether the dataset of that rid has a change after that sequence number
   */
  public List<String> changedSnapshots(BiPredicate<String, Long> changedAfter) {
    return inputs.keySet().stream()
        .filter(definition::isSnapshot)
        .filter(
            alias -> changedAfter.test(read(alias).datasetRid(), read(alias).sequenceAtFullBuild()))
        .toList();
  }
}
