package dev.culvert.server.datasets;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Loss;
import dev.culvert.store.resources.Resource;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** What is lost when a dataset's producer leaves it, or another takes its place. */
public final class DatasetLosses {
  private DatasetLosses() {}

  /** The readers of a dataset that its producer no longer writes. */
  public static List<Loss> ofLeaving(Handle handle, Resource producer, Optional<Resource> dataset) {
    return dataset.stream()
        .flatMap(
            left ->
                Lineage.users(handle, left.rid()).stream()
                    .map(
                        reader ->
                            Loss.breaking(
                                producer,
                                reader,
                                "nothing would write its input, " + left.described())))
        .toList();
  }

  /** Frees the producer's dataset for another producer, and returns it, unless it is to stay. */
  public static Optional<Resource> release(
      Handle handle, Resource producer, @Nullable String next) {
    Optional<Resource> left =
        Lineage.output(handle, producer.rid()).filter(dataset -> !dataset.apiName().equals(next));
    left.ifPresent(dataset -> Lineage.clearOutput(handle, producer));
    return left;
  }

  /** The readers of a released dataset, unless another producer has taken it over. */
  public static List<Loss> ofReleasing(Handle handle, Resource producer, Optional<Resource> left) {
    return ofLeaving(
        handle,
        producer,
        left.filter(dataset -> Lineage.producer(handle, dataset.rid()).isEmpty()));
  }

  /** Notes that the dataset may hold rows that no source does. The note outlasts its producer. */
  public static void markIrreplaceable(Handle handle, Resource dataset) {
    handle.execute(
        "INSERT INTO irreplaceable_dataset VALUES (?) ON CONFLICT DO NOTHING", dataset.rid());
  }

  /** Of deleting the dataset, or giving it a producer that keeps only what its source holds. */
  public static List<Loss> ofReplacing(Handle handle, Resource changed, Resource dataset) {
    if (handle.execute("DELETE FROM irreplaceable_dataset WHERE rid = ?", dataset.rid()) == 0) {
      return List.of();
    }
    return Datasets.latest(handle, dataset.rid())
        .map(Transaction::rows)
        .filter(rows -> rows > 0)
        .stream()
        .map(
            rows ->
                new Loss(
                    changed,
                    "lose the rows of %s that no source holds any more (it has %s)"
                        .formatted(dataset.described(), Loss.count(rows, "row"))))
        .toList();
  }
}
